#include "cli/record_options.h"

#include <string.h>

/* Format version 1 has more than three numbers as text. */
static void record_value(struct output *output, hid_t group, const char *name, const char *text) {
  double numbers[REC_MOST_FIELDS];
  const int count =
      parse_numbers(text, ',', numbers, strcmp(name, "mix") == 0 ? COUNT_OF(numbers) : 3);
  if (count == 1 && !text[strspn(text, "0123456789")] && numbers[0] < 0x1p53) {
    output_integer(output, group, name, (int64_t)numbers[0]);
  } else if (count > 0) {
    output_numbers(output, group, name, numbers, count);
  } else {
    output_text(output, group, name, text);
  }
}

static const char *label_of(const struct dataset *dataset) { return dataset ? dataset->label : ""; }

/* What the flag, or the input file in its place, supplied; else empty. */
static const char *origin_of(const struct job *job, const struct data_set *set, enum flag flag) {
  const char *origins[FLAG_COUNT] = {[FLAG_INPUT] = set->points.rows ? "" : set->data.label,
                                     [FLAG_MASK] = set->mask.label,
                                     [FLAG_TRUTH] = job->truth.label,
                                     [FLAG_INITIAL] = job->initial.label,
                                     [FLAG_POWER] = label_of(job->power.origin),
                                     [FLAG_PSF] = label_of(set->psf),
                                     [FLAG_TRANSFER] = label_of(set->transfer.origin),
                                     [FLAG_NOISE_POWER] = label_of(set->noise_power.origin),
                                     [FLAG_OUTPUT] = job->output.name};
  if (set->noise.count > 0) {
    origins[set->noise_flag] = set->noise.label;
  }
  return origins[flag] ? origins[flag] : "";
}

static const char *value_that_ran(const struct job *job, const char *name) {
  const char *value = rec_get(job->solver, name);
  const bool is_chosen =
      strcmp(name, "pad") == 0 || strcmp(name, "anisotropy") == 0 || strcmp(name, "trend") == 0;
  return is_chosen && strcmp(value, "auto") == 0 ? rec_report_text(job->solver, name) : value;
}

/* A column's name or number, or a file's name, is text whatever it looks like. */
static bool is_text(const struct data_set *set, enum flag flag) {
  return (flag >= FLAG_POINTS && flag <= FLAG_PREDICT) ||
         (flag == FLAG_WEIGHT && is_catalogue(set->arguments));
}

static void record_set(struct job *job, const struct data_set *set) {
  struct output *output = &job->output;
  const hid_t group = output_group(output, numbered_name("options", set->index).text);
  for (enum flag flag = 0; flag < FLAG_HELP; flag++) {
    const char *given = set->arguments->flag[flag];
    if (flag == FLAG_AND || (set->index > 0 && !flags[flag].is_of_set)) {
      continue;
    }
    if (*origin_of(job, set, flag)) {
      output_text(output, group, flags[flag].name, origin_of(job, set, flag));
    } else if (flag == FLAG_BOX) {
      output_numbers(output, group, "box", job->box, job->ndim);
    } else if (flag == FLAG_SHAPE && job->chose_shape) {
      output_text(output, group, "shape", integers_text(job->shape, job->ndim, "x").text);
    } else if (given && is_text(set, flag)) {
      output_text(output, group, flags[flag].name, given);
    } else if (given || !flags[flag].argument) {
      record_value(output, group, flags[flag].name, given ? given : "false");
    }
  }
  for (int i = 0; rec_option_at(i); i++) {
    const rec_option *option = rec_option_at(i);
    if (set->index > 0 && !option->is_of_set) {
      continue;
    }
    if (option->argument && strcmp(option->argument, "FILE") == 0) {
      output_text(output, group, option->name, rec_get(job->solver, option->name));
    } else if (option->is_flag) {
      record_value(output, group, option->name, value_that_ran(job, option->name));
    }
  }
}

void record_options(struct job *job) {
  for (int i = 0; i < job->set_count; i++) {
    job_select(job, &job->sets[i]);
    record_set(job, &job->sets[i]);
  }
  job_select(job, job->sets);
}
