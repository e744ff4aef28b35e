#include "cli/job.h"

#include "api/private.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The program and its libraries, and HDF5's buffers for one file to read and one to write. */
static const int64_t program_bytes = INT64_C(41) << 19;

/* The slices, the sheet, and cairo with its fonts. */
static const int64_t plot_bytes = INT64_C(40) << 20;

static const char *input_file(const struct job *job) {
  return job->dataset[ROLE_DATA].location.file;
}

bool job_find_in_input(const struct job *job, const char *name, struct location *location) {
  const struct dataset *data = &job->dataset[ROLE_DATA];
  return data->format && data->format->find_beside &&
         data->format->find_beside(data, name, location);
}

/* The first rank has the largest slab. A communicator without functions is enough for a plan. */
static rec_status create_for_planned_ranks(struct job *job, const char *text) {
  double ranks = 0;
  if (!parse_numbers(text, ',', &ranks, 1) || ranks < 1 || ranks > 1e7 || ranks != floor(ranks)) {
    return BAD_INPUT("--ranks cannot be '%s'; give a whole number from 1 to 1e7", text);
  }
  TRY(rec_create(&job->solver, job->ndim, job->shape, job->box));
  job->planned_ranks = (struct communicator){.ranks = (int)ranks, .ranks_on_node = 1};
  rec_private.attach(job->solver, &job->planned_ranks, NULL);
  return REC_OK;
}

static rec_status create_solver(struct job *job) {
  const char *ranks = job->arguments->flag[FLAG_RANKS];
  const rec_status status =
      ranks ? create_for_planned_ranks(job, ranks)
            : processes_create_solver(&job->solver, job->ndim, job->shape, job->box);
  if (status != REC_OK && input_file(job)[0]) {
    set_error("%s: %s", job->dataset[ROLE_DATA].label, rec_error());
  }
  TRY(status);
  for (int i = 0; rec_option_at(i); i++) {
    const char *name = rec_option_at(i)->name;
    const char *value = job->arguments->option[i];
    const bool is_in_header = value && strcmp(name, "beam") == 0 && strcmp(value, "header") == 0;
    TRY(is_in_header ? REC_OK : rec_set(job->solver, name, value)); /* see job_read_header */
  }
  return REC_OK;
}

static rec_status open_optional_grid(struct job *job, enum role role, enum flag flag,
                                     enum missing missing) {
  const char *name = flags[flag].name;
  struct location location;
  if (job->arguments->flag[flag]) {
    location_parse(&location, job->arguments->flag[flag], role == ROLE_INITIAL ? "field" : name);
  } else if (role == ROLE_INITIAL || !job_find_in_input(job, name, &location)) {
    return REC_OK;
  }
  TRY(job_open_grid(job, role, &location, missing));
  return job_attach_grid(job, role, name);
}

static rec_status check_raw_flags(const struct job *job) {
  const char *const *flag = job->arguments->flag;
  bool is_used = !flag[FLAG_DTYPE] && !flag[FLAG_ORDER];
  for (int role = 0; role < ROLE_POWER; role++) {
    is_used = is_used || job->dataset[role].format == &raw_format;
  }
  return is_used ? REC_OK
                 : BAD_INPUT("--%s describes a raw or Fortran file, and no grid here is one; "
                             "remove it%s",
                             flag[FLAG_DTYPE] ? "dtype" : "order",
                             flag[FLAG_DTYPE] ? ", or see --precision" : "");
}

static rec_status open_grids(struct job *job) {
  if (input_file(job)[0]) {
    TRY(job_attach_grid(job, ROLE_DATA, "data"));
  }
  TRY(job_open_noise(job));
  TRY(job_open_mask(job));
  TRY(open_optional_grid(job, ROLE_TRUTH, FLAG_TRUTH, MISSING_OR_FILL));
  job->dataset[ROLE_INITIAL].gaps.is_never_nan = true;
  TRY(open_optional_grid(job, ROLE_INITIAL, FLAG_INITIAL, MISSING_DECLARED));
  const char *fraction = job->arguments->flag[FLAG_HOLES];
  if (fraction) {
    TRY(holes_init(&job->holes, job->ndim, job->shape, fraction, rec_get(job->solver, "seed")));
    TRY(rec_set_label(job->solver, "mask", "--holes"));
    TRY(rec_set_reader(job->solver, "mask", holes_read, &job->holes));
  }
  return check_raw_flags(job);
}

/* A run that costs several solves anyway gets them unasked. */
static rec_status ask_for_diagnostics(struct job *job) {
  const char *const *flag = job->arguments->flag;
  const bool samples = job_samples(job) > 0;
  if (flag[FLAG_KEEP_SAMPLES] && !samples) {
    return BAD_INPUT("--keep-samples has none to keep; give --samples N too");
  }
  TRY(rec_set(job->solver, "keep-samples", flag[FLAG_KEEP_SAMPLES]));
  const bool estimates_power =
      job->power.rows == 0 && !flag[FLAG_POWER_LAW] && (flag[FLAG_POWER] || flag[FLAG_INPUT]);
  const bool fits = estimates_power || strcmp(rec_get(job->solver, "fit"), "none") != 0;
  return samples || fits || flag[FLAG_PLOT] ? rec_set(job->solver, "diagnostics", "true") : REC_OK;
}

int64_t job_samples(const struct job *job) {
  return (int64_t)strtod(rec_get(job->solver, "samples"), NULL);
}

rec_status job_open(struct job *job, const struct arguments *arguments) {
  job->arguments = arguments;
  TRY(processes_agree(job_find_geometry(job)));
  TRY(create_solver(job));
  TRY(processes_agree(open_grids(job)));
  TRY(processes_agree(job_load_tables(job)));
  if (job->has_unit_cells && (job->power.rows > 0 || arguments->flag[FLAG_POWER_LAW])) {
    return job_refuse_missing_box(job);
  }
  TRY(ask_for_diagnostics(job));
  int64_t own_bytes =
      program_bytes + job->table_bytes + (arguments->flag[FLAG_PLOT] ? plot_bytes : 0);
  TRY(processes_agree(job_plan_output(job, &own_bytes)));
  for (int role = 0; role < ROLE_POWER; role++) {
    own_bytes += job->dataset[role].reading_bytes;
  }
  return rec_set_number(job->solver, "reserved-memory", (double)own_bytes);
}

const char *job_input_at(const struct job *job, const char *path) {
  for (int role = 0; role < ROLE_COUNT; role++) {
    if (is_same_file(path, job->dataset[role].location.file)) {
      return job->dataset[role].location.file;
    }
  }
  return NULL;
}

rec_status job_spare_inputs(const struct job *job, const char *name, const char *flag) {
  const char *input = job_input_at(job, name);
  return input ? BAD_INPUT("the output %s would replace the input %s; give another %s", name, input,
                           flag)
               : REC_OK;
}

void job_close(struct job *job) {
  output_discard(&job->output);
  rec_destroy(job->solver);
  power_free(&job->power);
  power_free(&job->transfer);
  power_free(&job->noise_power);
  for (int role = 0; role < ROLE_COUNT; role++) {
    dataset_close(&job->dataset[role]);
  }
}
