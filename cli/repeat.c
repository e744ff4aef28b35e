#include "cli/repeat.h"

#include "cli/flag_line.h"
#include "cli/placement.h"
#include "cli/set_report.h"
#include "cli/simulated_points.h"
#include "io/tables/names.h"

#include <math.h>
#include <string.h>

static bool writes_npy(const struct job *job) {
  return output_format(job->output.name) == &npy_format;
}

static void add_output_dataset(struct flag_line *line, const struct job *job, const char *flag,
                               const char *dataset) {
  char path[PATH_BYTES + sizeof(struct phrase)];
  if (writes_npy(job)) {
    npy_sibling(job->output.name, dataset, path, sizeof path);
  } else {
    snprintf(path, sizeof path, "%s:%s", job->output.name, dataset);
  }
  add_flag(line, flag, path);
}

/* An input file says nothing of these. */
static bool is_of_model(const char *name, __attribute__((unused)) const char *value) {
  return is_among(
      name,
      " model param bias beam wedge remove-mean pad anisotropy extrapolate psf "
      "transfer noise-power response negate mix fields observer omega-m gravity growth-rate ");
}

/* A raw PSF is the only raw file that the solve reads. */
static void add_model_of_set(struct flag_line *line, const struct data_set *set) {
  add_given_flags(line, set->arguments, true, is_of_model);
  for (enum flag raw = FLAG_DTYPE; raw <= FLAG_ORDER; raw++) {
    if (set->psf && set->psf->format == &raw_format && set->arguments->flag[raw]) {
      add_flag(line, flags[raw].name, set->arguments->flag[raw]);
    }
  }
}

static void add_simulated_points(struct flag_line *line, const struct job *job,
                                 const struct data_set *set) {
  if (has_loose_columns(job)) {
    add_flag(line, "points", job->output.name);
  } else {
    add_output_dataset(line, job, "points", numbered_name("points", set->index).text);
  }
  add_simulated_columns(line, job, set);
}

/* Nothing lies beside the data in an .npy file, or beside points. */
static void add_simulated_inputs(struct flag_line *line, const struct job *job) {
  if (job->has_tables) {
    add_grid_flags(line, job, false);
  } else if (writes_npy(job)) {
    add_flag(line, "box", numbers_text(job->box, job->ndim).text);
  }
  if (writes_npy(job) || job->sets->points.rows) {
    add_output_dataset(line, job, "power", "power");
    if (writes_npy(job) && job->sets->points.rows) {
      add_flag(line, "truth", job->output.name);
    } else {
      add_output_dataset(line, job, "truth", "truth");
    }
  }
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    const char *noise = flags[set->noise_flag].name;
    if (set->index > 0) {
      add_flag(line, "and", NULL);
    }
    if (set->points.rows) {
      add_simulated_points(line, job, set);
    } else if (set->index == 0) {
      add_flag(line, "input", job->output.name);
    } else {
      add_output_dataset(line, job, "input", numbered_name("data", set->index).text);
    }
    if (writes_npy(job) && !set->points.rows) {
      add_output_dataset(line, job, noise, numbered_name(noise, set->index).text);
    }
    add_model_of_set(line, set);
  }
}

void print_flags_to_solve(const struct job *job) {
  const bool needs_only_model = job->set_count == 1 && !writes_npy(job) && !job->has_tables;
  struct flag_line line = {""};
  add_given_flags(&line, job->arguments, false, is_of_model);
  if (needs_only_model) {
    add_model_of_set(&line, job->sets);
  } else {
    add_simulated_inputs(&line, job);
  }
  if (line.text[0]) {
    fprintf(stderr, "          to solve it, give%s%s\n", line.text,
            needs_only_model ? " again" : "");
  }
}

static void add_fitted(struct flag_line *line, const struct job *job, const struct data_set *set,
                       const char *name) {
  struct phrase value = {""};
  append(value.text, sizeof value.text, "%.5g", set_number(job, set, name));
  if (!isnan(set_number(job, set, name))) {
    add_flag(line, name, value.text);
  }
}

static void add_common_choices(struct flag_line *line, const struct job *job) {
  static const char *const names[] = {"pad", "anisotropy", "trend"};
  add_grid_flags(line, job, true);
  if (job->has_unit_cells) {
    add_flag(line, "box", integers_text(job->shape, job->ndim, ",").text);
  }
  for (int i = 0; i < COUNT_OF(names); i++) {
    if (strcmp(rec_get(job->solver, names[i]), "auto") == 0) {
      add_flag(line, names[i], rec_report_text(job->solver, names[i]));
    }
  }
  if (is_automatic(job->arguments) && !given_option(job->arguments, "samples")) {
    add_flag(line, "samples", rec_get(job->solver, "samples"));
  }
}

static bool is_of_problem(const char *name, const char *value) {
  return strcmp(value, "auto") != 0 &&
         !is_among(name, " auto fit output plot json quiet checkpoint checkpoint-every resume ");
}

/* A set's choices must stand among its flags, so for several sets the line is the whole command. */
void print_choices(const struct job *job) {
  const bool is_whole = job->set_count > 1;
  struct flag_line line = {""};
  if (is_whole) {
    add_given_flags(&line, job->arguments, false, is_of_problem);
  }
  const size_t given = strlen(line.text);
  add_common_choices(&line, job);
  if (!line.text[given] && !any_set_has(job, "sigma")) {
    return;
  }
  if (rec_column(job->solver, "power", &(int64_t){0}) && writes_npy(job)) {
    add_output_dataset(&line, job, "power", "power");
  } else if (rec_column(job->solver, "power", &(int64_t){0})) {
    add_flag(&line, "power", job->output.name);
  }
  if (*rec_report_text(job->solver, "fitted")) {
    add_flag(&line, "fit", rec_get(job->solver, "fit"));
  } else if (any_set_has(job, "noise_factor")) {
    add_flag(&line, "fit", "noise"); /* no flag scales the noise */
  }
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    if (set->index > 0) {
      add_flag(&line, "and", NULL);
    }
    if (is_whole) {
      add_given_flags(&line, set->arguments, true, is_of_problem);
    }
    add_fitted(&line, job, set, "sigma");
    add_fitted(&line, job, set, "bias");
  }
  fprintf(stderr, "chose    %s\n", line.text);
}
