#include "cli/job_open.h"

#include "api/private.h"
#include "cli/job_grids.h"
#include "cli/job_header.h"
#include "cli/job_points.h"
#include "cli/job_values.h"
#include "cli/picture_memory.h"
#include "cli/placement.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The program and its libraries, and HDF5's buffers for one file to read and one to write. */
static const int64_t program_bytes = INT64_C(19) << 20;

/* The first rank has the largest slab. A communicator without functions is enough for a plan. */
static rec_status create_for_planned_ranks(struct job *job, const char *text, const int64_t *shape,
                                           const double *box) {
  double ranks = 0;
  if (!parse_numbers(text, ',', &ranks, 1) || ranks < 1 || ranks > 1e7 || ranks != floor(ranks)) {
    return BAD_INPUT("--ranks cannot be '%s'; give a whole number from 1 to 1e7", text);
  }
  TRY(rec_create(&job->solver, job->ndim, shape, box));
  job->planned_ranks = (struct communicator){.ranks = (int)ranks, .ranks_on_node = 1};
  rec_private.attach(job->solver, &job->planned_ranks, NULL);
  return REC_OK;
}

static rec_status set_options(struct job *job, const struct arguments *arguments, bool of_set) {
  for (int i = 0; rec_option_at(i); i++) {
    const char *name = rec_option_at(i)->name;
    const char *value = arguments->option[i];
    const bool is_in_header = value && strcmp(name, "beam") == 0 && strcmp(value, "header") == 0;
    if (!is_in_header && of_set == !!rec_option_at(i)->is_of_set) { /* see job_read_header */
      TRY(rec_set(job->solver, name, value));
    }
  }
  return REC_OK;
}

/* Any grid will do until the points have chosen one. */
static rec_status create_solver(struct job *job) {
  const int64_t *shape = job->chose_shape ? (const int64_t[]){16, 16, 16} : job->shape;
  const double *box = job->chose_box ? (const double[]){1, 1, 1} : job->box;
  const char *ranks = job->arguments->flag[FLAG_RANKS];
  const rec_status status = ranks ? create_for_planned_ranks(job, ranks, shape, box)
                                  : processes_create_solver(&job->solver, job->ndim, shape, box);
  if (status != REC_OK && job->first_grid) {
    const struct layers *data = &job->sets[job->first_grid_set].data;
    set_error("%s: %s", data->count > 0 ? data->label : job->first_grid->label, rec_error());
  }
  TRY(status);
  TRY(set_options(job, job->arguments, false));
  job->fields = (int)strtod(rec_get(job->solver, "fields"), NULL);
  return REC_OK;
}

/* The truth or a start, which go with the first set. */
static rec_status open_fields(struct job *job, const struct grid_use *use, struct layers *layers) {
  static struct sources sources;
  const char *name = flags[use->flag].name;
  const char *text = job->arguments->flag[use->flag];
  const bool is_truth = use->flag == FLAG_TRUTH;
  if (text && !(is_truth && strcmp(text, "none") == 0)) {
    TRY(sources_parse(&sources, use->flag, text, is_truth ? name : "field"));
  } else if (!text && is_truth && find_beside(data_of(job->sets), name, &sources.each->location)) {
    sources.count = 1;
  } else {
    return REC_OK;
  }
  TRY(job_open_grids(job, job->sets, use, &sources, layers));
  return job_attach_grids(job, layers, name);
}

static rec_status check_raw_flags(const struct job *job, const struct data_set *set,
                                  int first_input) {
  const char *const *flag = set->arguments->flag;
  bool is_used = !flag[FLAG_DTYPE] && !flag[FLAG_ORDER];
  for (int i = first_input; i < job->inputs.count; i++) {
    is_used = is_used || job->inputs.each[i].dataset.format == &raw_format;
  }
  return is_used ? REC_OK
                 : BAD_INPUT("--%s describes a raw or Fortran file, and no grid here is one; "
                             "remove it%s",
                             flag[FLAG_DTYPE] ? "dtype" : "order",
                             flag[FLAG_DTYPE] ? ", or see --precision" : "");
}

/* What does not depend on the grid, and so may help to choose it. */
static rec_status begin_set(struct job *job, struct data_set *set) {
  TRY(rec_select_set(job->solver, set->index));
  TRY(set_options(job, set->arguments, true));
  TRY(job_open_points(job, set));
  set->components = set->data.count > 0 ? set->components : rec_components(job->solver);
  if (!is_measured_at_points(set->arguments)) {
    return REC_OK;
  }
  TRY(job_open_values(job, set));
  TRY(job_open_noise(job, set));
  return job_open_mask(job, set);
}

/* The data that gave the grid are open already. */
static rec_status finish_set(struct job *job, struct data_set *set) {
  const bool gave_grid = job->first_grid && set->index == job->first_grid_set;
  const int first_input = gave_grid ? 0 : job->inputs.count;
  job_select(job, set);
  if (!set->points.rows) {
    TRY(gave_grid ? REC_OK : job_open_data(job, set));
    TRY(job_attach_data(job, set));
  }
  if (!is_measured_at_points(set->arguments)) {
    TRY(job_open_noise(job, set));
    TRY(job_open_mask(job, set));
  }
  if (set->index == 0) {
    TRY(open_fields(job, &(struct grid_use){.flag = FLAG_TRUTH, .missing = MISSING_OR_FILL},
                    &job->truth));
    TRY(open_fields(job, &(struct grid_use){FLAG_INITIAL, MISSING_DECLARED, .is_never_nan = true},
                    &job->initial));
  }
  TRY(job_load_psf(job, set));
  TRY(check_raw_flags(job, set, first_input));
  TRY(job_read_header(job, set));
  return job_load_tables(job, set);
}

/* A table's weights are seldom more than relative, so --auto finds their scale where it can. */
static rec_status ask_for_scale_of_weights(struct job *job) {
  const struct data_set *set = job->sets;
  const char *model = given_option(set->arguments, "model");
  const bool is_open = is_automatic(job->arguments) && !given_option(job->arguments, "fit") &&
                       job->set_count == 1 && (!model || is_among(model, " auto linear ")) &&
                       set->noise_flag == FLAG_WEIGHT && set->noise.column[0];
  return is_open ? rec_set(job->solver, "fit", "noise") : REC_OK;
}

/* A run that costs several solves anyway gets them unasked. */
static rec_status ask_for_diagnostics(struct job *job) {
  const char *const *flag = job->arguments->flag;
  const bool samples = job_samples(job) > 0;
  if (flag[FLAG_KEEP_SAMPLES] && !samples) {
    return BAD_INPUT("--keep-samples has none to keep; give --samples N too");
  }
  TRY(rec_set(job->solver, "keep-samples", flag[FLAG_KEEP_SAMPLES]));
  const bool estimates_power = job->power.values.rows == 0 && !flag[FLAG_POWER_LAW] &&
                               (flag[FLAG_POWER] || names_data(job->arguments));
  const bool fits = estimates_power || strcmp(rec_get(job->solver, "fit"), "none") != 0;
  return samples || fits || flag[FLAG_PLOT] ? rec_set(job->solver, "diagnostics", "true") : REC_OK;
}

static rec_status for_each_set(struct job *job,
                               rec_status (*step)(struct job *job, struct data_set *set)) {
  for (int i = 0; i < job->set_count; i++) {
    TRY(processes_agree(name_the_set(step(job, &job->sets[i]), i, job->set_count)));
  }
  job_select(job, job->sets);
  return REC_OK;
}

static rec_status load_prior(struct job *job) {
  TRY(processes_agree(job_load_prior(job)));
  if (job->has_unit_cells && (job->power.values.rows > 0 || job->arguments->flag[FLAG_POWER_LAW])) {
    return job_refuse_missing_box(job);
  }
  TRY(ask_for_scale_of_weights(job));
  TRY(ask_for_diagnostics(job));
  return processes_agree(job_plan_output(job, &job->output_bytes));
}

static rec_status reserve_memory(struct job *job) {
  const int64_t bytes = program_bytes + job->table_bytes + job->output_bytes +
                        inputs_reading_bytes(&job->inputs) + picture_bytes(job);
  return rec_set_number(job->solver, "reserved-memory", (double)bytes);
}

rec_status job_open(struct job *job, const struct command_line *line) {
  job->arguments = line->sets;
  job->set_count = line->set_count;
  for (int i = 0; i < job->set_count; i++) {
    struct data_set *set = &job->sets[i];
    set->index = i;
    set->arguments = &line->sets[i];
    TRY(name_the_set(find_position_columns(line, i, &set->positions), i, job->set_count));
    job->has_tables = job->has_tables || set->positions.count > 0;
  }
  TRY(processes_agree(job_find_geometry(job)));
  TRY(create_solver(job));
  TRY(for_each_set(job, begin_set));
  if (job->has_tables) { /* the grid is chosen for the memory that all the rest leaves */
    TRY(load_prior(job));
    TRY(reserve_memory(job));
  }
  TRY(job_place_grid(job));
  TRY(for_each_set(job, finish_set));
  TRY(job->has_tables ? REC_OK : load_prior(job));
  return reserve_memory(job);
}
