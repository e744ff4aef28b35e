/* The job's noise: a number or a grid, from a flag or from beside the data. */
#include "cli/job.h"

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

rec_status job_open_noise(struct job *job) {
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
      return job_attach_grid(job, ROLE_NOISE, name);
    }
    TRY(dataset_read_all(dataset, &job->uniform_noise));
  }
  struct phrase flag = {""};
  append(flag.text, sizeof flag.text, "--%s", name);
  TRY(rec_set_label(job->solver, name, location.file[0] ? dataset->label : flag.text));
  return rec_set_uniform(job->solver, name, job->uniform_noise);
}
