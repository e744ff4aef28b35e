#include "checkpoint/identity.h"

#include <string.h>

enum { OF_POWER = INPUT_COUNT, OF_NOISE_POWER, OF_TRANSFER };

/* These change how much is done, or on what, and not the path of the work. */
static const char *const free_options[] = {
    "max-iterations", "backend",     "threads",         "max-memory", "max-device-memory",
    "samples",        "diagnostics", "validate",        "checkpoint", "checkpoint-every",
    "resume",         "warm-start",  "reserved-memory", "fft",        "wisdom"};

static rec_status sum_grid(struct workspace *workspace, const struct source *source,
                           uint64_t *sum) {
  double *values = workspace->blocks[0];
  const int64_t size = sizeof *values;
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    TRY(engine_read_source(&workspace->engine, source, &block, values));
    *sum += checksum_of(values, block.first * size, block.cells * size);
  }
  return REC_OK;
}

/* As floats, since the last bits of a logarithm differ from one C library to another. */
static uint64_t sum_table(const double *numbers, int64_t count) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < count; i++) {
    sum += checksum_of(&(float){(float)numbers[i]}, i * (int64_t)sizeof(float), sizeof(float));
  }
  return sum;
}

/* A function is known by the variance that it gives. */
static uint64_t sum_power(const struct request *request, const struct prior *prior) {
  const struct problem *problem = &request->problem;
  if (problem->power_function) {
    return sum_table(&(double){log(prior->field_variance) + 2 * log(prior->field_unit)}, 1);
  }
  return request->has_own_power
             ? sum_table((const double *)problem->spectrum.nodes, 2 * problem->spectrum.rows)
             : 0;
}

rec_status identity_take(struct identity *identity, const struct request *request,
                         struct assembly *assembly) {
  const struct problem *problem = &request->problem;
  struct engine *engine = &assembly->workspace.engine;
  *identity = (struct identity){request, .layout = &assembly->layout};
  for (int input = 0; input < INPUT_TRUTH; input++) {
    uint64_t own = 0;
    if (problem->input[input].kind != SOURCE_NONE) {
      TRY(engine_agree(engine, sum_grid(&assembly->workspace, &problem->input[input], &own)));
    }
    identity->checksum[input] = checksum_over_ranks(engine->settings.communicator, own);
  }
  identity->checksum[INPUT_NOISE] += problem->noise_kind;
  identity->checksum[OF_POWER] = sum_power(request, assembly->posterior.prior);
  identity->checksum[OF_NOISE_POWER] =
      sum_table((const double *)problem->noise_spectrum.nodes, 2 * problem->noise_spectrum.rows);
  identity->checksum[OF_TRANSFER] =
      sum_table((const double *)request->transfer.row, 2 * request->transfer.rows);
  return REC_OK;
}

/* Something that a message can spell out. */
struct trait {
  char name[32];
  char text[OPTION_BYTES];
};

/* Equal numbers get the same spelling. */
static void spell(char *text, const double *numbers, int count) {
  for (int i = 0; i < count; i++) {
    append(text, OPTION_BYTES, "%s%s", i ? "," : "", number_text(numbers[i]).text);
  }
}

static void spell_option(const char *name, const char *value, struct trait *trait) {
  *trait = (struct trait){"--", ""};
  append(trait->name, sizeof trait->name, "%s", name);
  double numbers[3];
  const int count = parse_numbers(value, ',', numbers, 3);
  spell(trait->text, numbers, count);
  append(trait->text, sizeof trait->text, "%s", count ? "" : value);
}

enum {
  TRAIT_SHAPE,
  TRAIT_BOX,
  TRAIT_MODEL,
  TRAIT_OPTIONS,
  TRAIT_MODES = TRAIT_OPTIONS + OPTION_COUNT,
  TRAIT_COUNT
};

/* False for one that does not matter. */
static bool describe(const struct identity *identity, int index, struct trait *trait) {
  const struct request *request = identity->request;
  const struct grid *grid = &request->window;
  const struct layout *layout = identity->layout;
  switch (index) {
  case TRAIT_SHAPE:
    *trait = (struct trait){"the shape", ""};
    append(trait->text, OPTION_BYTES, "%s", integers_text(grid->shape, grid->ndim, "x").text);
    return true;
  case TRAIT_BOX:
    *trait = (struct trait){"the box", ""};
    spell(trait->text, grid->box, grid->ndim);
    return true;
  case TRAIT_MODEL:
    *trait = (struct trait){"the model", ""};
    append(trait->text, OPTION_BYTES, "%s", request->problem.model.kind->name);
    return true;
  case TRAIT_MODES: /* each back end keeps them in its own order */
    *trait = (struct trait){"L-BFGS on --backend", ""};
    append(trait->text, OPTION_BYTES, "%s", layout->engine.gpu ? "cuda" : "cpu");
    return !layout->method->in_data_space;
  default:
    break;
  }
  const char *name = rec_option_at(index - TRAIT_OPTIONS)->name;
  spell_option(name, options_get(&request->options, name), trait);
  if (strcmp(name, "precision") == 0 && request->options.precision != PRECISION_CHOICE_SINGLE) {
    spell_option(name, "double", trait); /* the others all give its result */
  }
  for (int i = 0; i < COUNT_OF(free_options); i++) {
    if (strcmp(name, free_options[i]) == 0) {
      return false;
    }
  }
  return true;
}

void identity_save(const struct identity *identity, struct archive *archive) {
  archive_put(archive, "inputs", sizeof identity->checksum, identity->checksum);
  archive_put(archive, "revision", sizeof(double), &(double){1});
  if (identity->layout->engine.is_mixed) {
    archive_put(archive, "mixed", sizeof(double), &(double){1});
  }
  struct trait trait;
  for (int i = 0; i < TRAIT_COUNT; i++) {
    if (describe(identity, i, &trait)) {
      archive_put(archive, trait.name, round_up((int64_t)strlen(trait.text), 4), trait.text);
    }
  }
}

bool was_mixed(const struct archive *archive) { return archive_find(archive, "mixed"); }

bool identity_is_obsolete(const struct identity *identity, const struct archive *archive) {
  const struct posterior_layout *layout = &identity->layout->posterior;
  return layout->has_noise_power && !layout->has_instrument && !archive_find(archive, "revision");
}

static const char remedy[] =
    "run as before to resume it, or give another --checkpoint to start afresh";

/* An option that the checkpoint's release did not have was at its default. */
static rec_status check_trait(struct archive *archive, int index, const struct trait *trait) {
  const rec_option *option = rec_option_at(index - TRAIT_OPTIONS);
  const struct entry *entry = archive_find(archive, trait->name);
  struct trait saved = {"", ""};
  if (entry) {
    archive_read(archive, entry, 0, least(entry->bytes, OPTION_BYTES - 1), saved.text);
  } else if (option) {
    spell_option(option->name, option->default_value, &saved);
  }
  TRY(failure_status(&archive->failure));
  return strcmp(saved.text, trait->text) == 0
             ? REC_OK
             : BAD_INPUT("the checkpoint %s was made with %s '%s', but this run has '%s'; %s",
                         archive->path, trait->name, saved.text, trait->text, remedy);
}

static rec_status check_inputs(const struct identity *identity, struct archive *archive) {
  static const char *const kinds[] = {"other data",          "another sigma, variance or exposure",
                                      "another mask",        "another initial field",
                                      "another truth",       "another power spectrum",
                                      "another noise power", "another transfer function"};
  const struct entry *entry = archive_expect(archive, "inputs", sizeof identity->checksum);
  struct identity saved = {0};
  if (entry) {
    archive_read(archive, entry, 0, entry->bytes, saved.checksum);
  }
  TRY(failure_status(&archive->failure));
  for (int i = 0; i < COUNT_OF(kinds); i++) {
    if (saved.checksum[i] != identity->checksum[i]) {
      const char *label = identity->request->labels[i];
      return BAD_INPUT("the checkpoint %s was made from %s than %s; %s", archive->path, kinds[i],
                       label ? label : "this run's", remedy);
    }
  }
  return REC_OK;
}

/* What implies the rest comes first: the order of modes follows from the method, and so from any
 * initial field. */
rec_status identity_check(const struct identity *identity, struct archive *archive) {
  struct trait trait;
  for (int i = 0; i < TRAIT_COUNT; i++) {
    TRY(i == TRAIT_MODES ? check_inputs(identity, archive) : REC_OK);
    TRY(describe(identity, i, &trait) ? check_trait(archive, i, &trait) : REC_OK);
  }
  return REC_OK;
}
