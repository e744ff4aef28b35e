/* The job's noise: a number or a grid, from a flag or from beside the data. */
#include "cli/job.h"

#include <math.h>
#include <string.h>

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
  const char *file = job->dataset[ROLE_DATA].location.file;
  for (enum flag noise = FLAG_SIGMA; noise <= FLAG_EXPOSURE; noise++) {
    const char *name = flags[noise].name;
    struct location found;
    const bool is_tried = noise != FLAG_WEIGHT && suits_likelihood(job, noise);
    if (is_tried && job_find_in_input(job, name, &found)) {
      if (job->noise_name) {
        return BAD_INPUT("%s has both %s and %s; choose one with --%s %s or --%s %s", file,
                         job->noise_name, name, job->noise_name, file, name, file);
      }
      *location = found;
      job->noise_name = flags[job->noise_flag = noise].name;
    }
  }
  /* Files hold weights of many kinds, so these are the last resort. */
  if (!job->noise_name && suits_likelihood(job, FLAG_WEIGHT) &&
      job_find_in_input(job, "weight", location)) {
    job->noise_name = flags[job->noise_flag = FLAG_WEIGHT].name;
    dataset_add_note(&job->dataset[ROLE_NOISE], "it is taken as inverse variances");
  }
  if (job->noise_name || job->arguments->command == PLAN ||
      (is_automatic(job->arguments) && suits_likelihood(job, FLAG_SIGMA))) {
    return REC_OK;
  }
  const bool counts = !suits_likelihood(job, FLAG_SIGMA);
  return BAD_INPUT("%s has no %s%s", file[0] ? file : "the simulation",
                   counts ? "exposure; give --exposure"
                          : "noise; give --sigma or --variance (or for counts --exposure)",
                   !file[0] ? ""
                   : counts ? ", or a dataset of that name"
                            : ", or a dataset of that name, or --auto to estimate it");
}

/* As variances. A weight of 0 gives an infinite one, which is unobserved. */
static rec_status read_weights(void *context, const int64_t *start, const int64_t *count,
                               double *values) {
  struct dataset *weights = context;
  TRY(dataset_read(weights, start, count, values));
  const int64_t cells = flatten_block(&weights->seen, start, count, &(int64_t){0});
  for (int64_t i = 0; i < cells; i++) {
    /* The solver refuses a negative one as it stands, unless its cell is masked. */
    values[i] = values[i] < 0 ? values[i] : 1 / fabs(values[i]);
  }
  return REC_OK;
}

static rec_status attach_weights(struct job *job) {
  struct dataset *weights = &job->dataset[ROLE_NOISE];
  TRY(job_fit_grid(job, ROLE_NOISE, "weight"));
  TRY(rec_set_label(job->solver, "variance", weights->label));
  return rec_set_reader(job->solver, "variance", read_weights, weights);
}

static rec_status set_uniform(struct job *job, const char *label) {
  const double given = job->uniform_noise;
  const bool is_weight = job->noise_flag == FLAG_WEIGHT;
  if (is_weight && !(given > 0 && isfinite(given))) {
    return BAD_INPUT("%s is %g; give a positive inverse variance", label, given);
  }
  const char *name = is_weight ? "variance" : job->noise_name;
  TRY(rec_set_label(job->solver, name, label));
  return rec_set_uniform(job->solver, name, is_weight ? 1 / given : given);
}

rec_status job_open_noise(struct job *job) {
  const char *sigma = job->arguments->flag[FLAG_SIGMA];
  if (sigma && strcmp(sigma, "auto") == 0) {
    return job->arguments->command == SIMULATE
               ? BAD_INPUT("simulate has no data to estimate the noise from; give --sigma a number")
               : rec_set_sigma_auto(job->solver);
  }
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
    TRY(job_open_grid(job, ROLE_NOISE, &location, MISSING_DECLARED));
    if (dataset->cells != 1) {
      return job->noise_flag == FLAG_WEIGHT ? attach_weights(job)
                                            : job_attach_grid(job, ROLE_NOISE, name);
    }
    TRY(dataset_read_all(dataset, &job->uniform_noise));
  }
  struct phrase flag = {""};
  append(flag.text, sizeof flag.text, "--%s", name);
  return set_uniform(job, location.file[0] ? dataset->label : flag.text);
}
