#include "cli/job.h"

#include "api/private.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The program and its libraries, and HDF5's buffers for one file to read and one to write. */
static const int64_t program_bytes = INT64_C(21) << 20;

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

static rec_status attach_grid(struct job *job, enum role role, const char *name) {
  struct dataset *dataset = &job->dataset[role];
  if (!dataset_take_shape(dataset, job->ndim, job->shape, job->arguments->flag[FLAG_SHAPE])) {
    return BAD_INPUT(
        "%s has the shape (%s), but the data have (%s); give a grid of that shape with "
        "--%s",
        dataset->label, integers_text(dataset->seen.shape, dataset->seen.ndim, "x").text,
        integers_text(job->shape, job->ndim, "x").text, name);
  }
  const struct dataset *data = &job->dataset[ROLE_DATA];
  if (dataset != data && dataset->format == data->format && data->format->check_aligned) {
    TRY(data->format->check_aligned(data, dataset));
  }
  TRY(rec_set_label(job->solver, name, dataset->label));
  return rec_set_reader(job->solver, name, dataset_read, dataset);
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
  TRY(dataset_open(&job->dataset[role], &location, missing));
  return attach_grid(job, role, name);
}

/* Whether the likelihood, if one was named, takes this kind of noise. */
static bool suits_likelihood(const struct job *job, enum flag noise) {
  return strcmp(rec_get(job->solver, "likelihood"),
                noise == FLAG_EXPOSURE ? "gaussian" : "poisson") != 0;
}

/* Sets job->noise_name, and *location unless the flag gave a number. */
static rec_status find_noise(struct job *job, struct location *location) {
  for (enum flag noise = FLAG_SIGMA; noise <= FLAG_EXPOSURE; noise++) {
    const char *text = job->arguments->flag[noise];
    if (text) {
      job->noise_name = flags[job->noise_flag = noise].name;
      if (!parse_numbers(text, ',', &job->uniform_noise, 1)) {
        job->uniform_noise = 0;
        location_parse(location, text, job->noise_name);
      }
      return REC_OK;
    }
  }
  const char *file = input_file(job);
  for (enum flag noise = FLAG_SIGMA; noise <= FLAG_EXPOSURE; noise++) {
    const char *name = flags[noise].name;
    struct location found;
    if (suits_likelihood(job, noise) && job_find_in_input(job, name, &found)) {
      if (job->noise_name) {
        return BAD_INPUT("%s has both %s and %s; choose one with --%s %s or --%s %s", file,
                         job->noise_name, name, job->noise_name, file, name, file);
      }
      *location = found;
      job->noise_name = flags[job->noise_flag = noise].name;
    }
  }
  if (job->noise_name || job->arguments->command == PLAN) {
    return REC_OK;
  }
  const bool counts = !suits_likelihood(job, FLAG_SIGMA);
  return BAD_INPUT("%s has no %s%s", file[0] ? file : "the simulation",
                   counts ? "exposure; give --exposure"
                          : "noise; give --sigma or --variance (or for counts --exposure)",
                   file[0] ? ", or a dataset of that name" : "");
}

static rec_status open_noise(struct job *job) {
  struct location location = {0};
  TRY(find_noise(job, &location));
  const char *name = job->noise_name;
  if (!name) {
    return REC_OK;
  }
  struct dataset *dataset = &job->dataset[ROLE_NOISE];
  job->dataset[ROLE_DATA].gaps.is_never_negative = job->noise_flag == FLAG_EXPOSURE;
  dataset->gaps.is_never_negative = true;
  if (location.file[0]) {
    TRY(dataset_open(dataset, &location, MISSING_DECLARED));
    if (dataset->cells != 1) {
      return attach_grid(job, ROLE_NOISE, name);
    }
    TRY(dataset_read_all(dataset, &job->uniform_noise));
  }
  struct phrase flag = {""};
  append(flag.text, sizeof flag.text, "--%s", name);
  TRY(rec_set_label(job->solver, name, location.file[0] ? dataset->label : flag.text));
  return rec_set_uniform(job->solver, name, job->uniform_noise);
}

static rec_status open_grids(struct job *job) {
  if (input_file(job)[0]) {
    TRY(attach_grid(job, ROLE_DATA, "data"));
  }
  TRY(open_noise(job));
  TRY(open_optional_grid(job, ROLE_MASK, FLAG_MASK, MISSING_NONE));
  TRY(open_optional_grid(job, ROLE_TRUTH, FLAG_TRUTH, MISSING_OR_FILL));
  job->dataset[ROLE_INITIAL].gaps.is_never_nan = true;
  TRY(open_optional_grid(job, ROLE_INITIAL, FLAG_INITIAL, MISSING_DECLARED));
  const char *fraction = job->arguments->flag[FLAG_HOLES];
  if (fraction) {
    TRY(holes_init(&job->holes, job->ndim, job->shape, fraction, rec_get(job->solver, "seed")));
    TRY(rec_set_label(job->solver, "mask", "--holes"));
    TRY(rec_set_reader(job->solver, "mask", holes_read, &job->holes));
  }
  return REC_OK;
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
  TRY(ask_for_diagnostics(job));
  int64_t own_bytes =
      program_bytes + job->table_bytes + (arguments->flag[FLAG_PLOT] ? plot_bytes : 0);
  for (int role = 0; role < ROLE_POWER; role++) {
    own_bytes += job->dataset[role].reading_bytes;
  }
  return rec_set_number(job->solver, "reserved-memory", (double)own_bytes);
}

bool is_same_file(const char *path, const char *other_path) {
  struct stat one;
  struct stat other;
  return stat(path, &one) == 0 && stat(other_path, &other) == 0 && one.st_dev == other.st_dev &&
         one.st_ino == other.st_ino;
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
