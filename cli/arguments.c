#include "cli/arguments.h"

#include "base/grid.h"

#include <stdio.h>
#include <string.h>

/* clang-format off */
const struct flag_description flags[FLAG_COUNT] = {
  [FLAG_INPUT] = {"input", "GRID", "the data (/data), and beside them whatever no flag gives", SOLVE | PLAN},
  [FLAG_SHAPE] = {"shape", "N0xN1[xN2]", "the grid, for simulate, plan, a flat array or a raw file", ANY_JOB},
  [FLAG_DTYPE] = {"dtype", "TYPE", "of a raw or Fortran file's numbers, such as f4, float64 or '>i2'", ANY_JOB},
  [FLAG_ORDER] = {"order", "ORDER", "of its cells: C, or F as is the default for Fortran records", ANY_JOB},
  [FLAG_BOX] = {"box", "L[,...]", "the box's side: one length, or one per axis", ANY_JOB},
  [FLAG_MASK] = {"mask", "GRID|none", "1 where observed, 0 elsewhere (/mask)", ANY_JOB},
  [FLAG_INVERT_MASK] = {"invert-mask", NULL, "the mask marks the bad cells, and is 0 where observed", ANY_JOB},
  [FLAG_MASK_VALUES] = {"mask-values", "A[,...]", "the mask holds flags, of which these mean observed", ANY_JOB},
  [FLAG_HOLES] = {"holes", "FRACTION", "for simulate: hide about this share of the grid in round holes", SIMULATE},
  [FLAG_SIGMA] = {"sigma", "X|GRID|auto", "the noise's rms in each cell (/sigma); auto estimates one for all", ANY_JOB},
  [FLAG_VARIANCE] = {"variance", "X|GRID", "or its variance (/variance)", ANY_JOB},
  [FLAG_WEIGHT] = {"weight", "X|GRID", "or its inverse variance, with 0 where unobserved (/weight)", ANY_JOB},
  [FLAG_EXPOSURE] = {"exposure", "X|GRID", "or for counts, their mean where f is 0 (/exposure)", ANY_JOB},
  [FLAG_TRUTH] = {"truth", "GRID", "report the error against this field (/truth)", SOLVE | PLAN},
  [FLAG_INITIAL] = {"initial", "GRID", "start from this field (/field)", SOLVE | PLAN},
  [FLAG_POWER] = {"power", "FILE|auto", "the spectrum: a table of k and P (/power); with none, it is estimated", ANY_JOB},
  [FLAG_POWER_LAW] = {"power-law", "A,INDEX", "or P = A k^INDEX", ANY_JOB},
  [FLAG_POWER_COLUMNS] = {"power-columns", "K,P", "the table's columns or datasets of k and P, by name or counted from 1", ANY_JOB},
  [FLAG_POWER_FORM] = {"power-form", "FORM", "what they hold: linear, log10, delta2, log10-delta2, or dl for l(l+1)C/2pi", ANY_JOB},
  [FLAG_TRANSFER] = {"transfer", "FILE", "the instrument's response: a table of k and B (/transfer)", ANY_JOB},
  [FLAG_NOISE_POWER] = {"noise-power", "FILE", "correlated noise besides: a table of k and P (/noise_power)", ANY_JOB},
  [FLAG_OUTPUT] = {"output", "FILE", "HDF5, .nc, .npy, .npz or .fits; for noisy.h5, noisy.rec.h5 by default", ANY_JOB},
  [FLAG_KEEP_SAMPLES] = {"keep-samples", NULL, "write each of the --samples into /samples", SOLVE | PLAN},
  [FLAG_PLOT] = {"plot", "FILE.png", "draw the data, the result and the diagnostics on one sheet", SOLVE | PLAN},
  [FLAG_RANKS] = {"ranks", "N", "for plan: the memory of each of N ranks of reconstruct-mpi", PLAN},
  [FLAG_JSON] = {"json", NULL, "print the summary or the plan as JSON on stdout", ANY_JOB},
  [FLAG_QUIET] = {"quiet", NULL, "print only notes and errors on stderr", ANY_JOB},
  [FLAG_HELP] = {"help", NULL, "print this", ANY_JOB | SELFTEST},
  [FLAG_VERSION] = {"version", NULL, "print the version", ANY_JOB},
};
/* clang-format on */

static const enum flag rivals[][2] = {
    {FLAG_SIGMA, FLAG_VARIANCE},       {FLAG_SIGMA, FLAG_EXPOSURE},
    {FLAG_VARIANCE, FLAG_EXPOSURE},    {FLAG_SIGMA, FLAG_WEIGHT},
    {FLAG_VARIANCE, FLAG_WEIGHT},      {FLAG_WEIGHT, FLAG_EXPOSURE},
    {FLAG_POWER, FLAG_POWER_LAW},      {FLAG_POWER_COLUMNS, FLAG_POWER_LAW},
    {FLAG_POWER_FORM, FLAG_POWER_LAW}, {FLAG_MASK, FLAG_HOLES}};

static const char *const command_names[] = {
    [SOLVE] = "a solve", [SIMULATE] = "simulate", [PLAN] = "plan", [SELFTEST] = "selftest"};

static rec_status check_applies(const struct arguments *arguments, const char *name, int commands) {
  return commands & (int)arguments->command
             ? REC_OK
             : BAD_INPUT("--%s does not apply to %s; remove it, or see reconstruct --help", name,
                         command_names[arguments->command]);
}

bool any_flag_at(int index, rec_option *flag) {
  if (index < FLAG_COUNT) {
    *flag = (rec_option){flags[index].name, flags[index].argument, "", flags[index].help, 1};
    return true;
  }
  for (int i = 0, left = index - FLAG_COUNT; rec_option_at(i); i++) {
    if (rec_option_at(i)->is_flag && left-- == 0) {
      *flag = *rec_option_at(i);
      return true;
    }
  }
  return false;
}

static bool is_named(const char *word, const char *name) {
  return strcspn(word, "=") == strlen(name) && strncmp(word, name, strlen(name)) == 0;
}

/* Letters inserted, dropped or changed; or 1 for an abbreviation. */
static int64_t edit_distance(const char *word, int64_t length, const char *name) {
  int64_t row[64];
  for (int64_t i = 0; i <= length; i++) {
    row[i] = i;
  }
  for (const char *letter = name; *letter; letter++) {
    int64_t diagonal = row[0]++;
    for (int64_t i = 1; i <= length; i++) {
      const int64_t changed = diagonal + (word[i - 1] != *letter);
      diagonal = row[i];
      row[i] = least(changed, least(row[i], row[i - 1]) + 1);
    }
  }
  return length >= 3 && strncmp(word, name, (size_t)length) == 0 ? 1 : row[length];
}

static const char *nearest_flag(const char *word) {
  const int64_t length = least((int64_t)strcspn(word, "="), 63);
  const char *nearest = NULL;
  int64_t best = least(3, length / 2) + 1;
  rec_option flag;
  for (int i = 0; any_flag_at(i, &flag); i++) {
    if (edit_distance(word, length, flag.name) < best) {
      best = edit_distance(word, length, flag.name);
      nearest = flag.name;
    }
  }
  return nearest;
}

/* Abbreviations are not taken, since a later flag could make one ambiguous. */
static rec_status find_flag(struct arguments *arguments, const char *word, const char ***value,
                            const char **argument) {
  for (int i = 0; i < FLAG_COUNT; i++) {
    if (is_named(word, flags[i].name)) {
      *value = &arguments->flag[i];
      *argument = flags[i].argument;
      return check_applies(arguments, flags[i].name, flags[i].commands);
    }
  }
  for (int i = 0; rec_option_at(i); i++) {
    if (rec_option_at(i)->is_flag && is_named(word, rec_option_at(i)->name)) {
      *value = &arguments->option[i];
      *argument = rec_option_at(i)->argument;
      return check_applies(arguments, rec_option_at(i)->name,
                           is_named(word, "backend") ? ANY_JOB | SELFTEST : ANY_JOB);
    }
  }
  const char *nearest = nearest_flag(word);
  return BAD_INPUT("unknown flag --%.*s; %s%s%sreconstruct --help lists the flags",
                   (int)strcspn(word, "="), word, nearest ? "did you mean --" : "",
                   nearest ? nearest : "", nearest ? "? " : "");
}

/* Reads the flag at words[*at], and moves past it and its value. */
static rec_status read_flag(struct arguments *arguments, int count, char *const *words, int *at) {
  const char *word = strcmp(words[*at], "-h") == 0 ? "--help" : words[*at];
  if (strncmp(word, "--", 2) != 0) {
    return BAD_INPUT("'%s' is neither a flag nor a command; try reconstruct --input FILE, or "
                     "reconstruct --help",
                     word);
  }
  const char **value = NULL;
  const char *argument = NULL;
  TRY(find_flag(arguments, word + 2, &value, &argument));
  const char *equals = strchr(word, '=');
  ++*at;
  if (!argument) {
    *value = "true";
    return equals ? BAD_INPUT("%s: this flag takes no value; give it alone", word) : REC_OK;
  }
  if (equals) {
    *value = equals + 1;
  } else {
    *value = *at < count && strncmp(words[*at], "--", 2) != 0 ? words[(*at)++] : "";
  }
  if (**value && is_named(word + 2, "param")) {
    append(arguments->parameters, sizeof arguments->parameters, "%s%s",
           arguments->parameters[0] ? "," : "", *value);
    *value = arguments->parameters;
  }
  return **value ? REC_OK : BAD_INPUT("%s lacks its value; give %s", word, argument);
}

rec_status arguments_parse(struct arguments *arguments, int count, char *const *words) {
  *arguments = (struct arguments){.command = SOLVE};
  for (int command = SIMULATE; command <= SELFTEST && count > 1; command *= 2) {
    arguments->command =
        strcmp(words[1], command_names[command]) == 0 ? (enum command)command : arguments->command;
  }
  for (int at = arguments->command == SOLVE ? 1 : 2; at < count;) {
    TRY(read_flag(arguments, count, words, &at));
  }
  for (int i = 0; i < COUNT_OF(rivals); i++) {
    if (arguments->flag[rivals[i][0]] && arguments->flag[rivals[i][1]]) {
      return BAD_INPUT("--%s and --%s exclude each other; give one", flags[rivals[i][0]].name,
                       flags[rivals[i][1]].name);
    }
  }
  return REC_OK;
}

const char *given_option(const struct arguments *arguments, const char *name) {
  for (int i = 0; rec_option_at(i); i++) {
    if (strcmp(rec_option_at(i)->name, name) == 0) {
      return arguments->option[i];
    }
  }
  return NULL;
}
