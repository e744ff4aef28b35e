/* A set's noise: numbers, grids or columns, from a flag or from beside the data. */
#include "cli/job_grids.h"

#include <math.h>
#include <string.h>

/* Whether the likelihood, if one was named, takes this kind of noise. */
static bool suits_likelihood(const struct job *job, enum flag noise) {
  return strcmp(rec_get(job->solver, "likelihood"),
                noise == FLAG_EXPOSURE ? "gaussian" : "poisson") != 0;
}

/* Sets set->noise_flag if it finds any. `is_numbered` seeks sigma_2 for data_2. */
static rec_status find_beside_data(const struct job *job, struct data_set *set, bool is_numbered,
                                   struct sources *sources) {
  /* Files hold weights of many kinds, so these are the last resort. */
  static const enum flag order[] = {FLAG_SIGMA, FLAG_VARIANCE, FLAG_EXPOSURE, FLAG_WEIGHT};
  static struct sources found;
  const char *file = data_of(set)->location.file;
  for (int i = 0; i < COUNT_OF(order); i++) {
    const char *name = flags[order[i]].name;
    if (!suits_likelihood(job, order[i]) || (order[i] == FLAG_WEIGHT && sources->count > 0)) {
      continue;
    }
    TRY(sources_find_beside(&found, set,
                            is_numbered ? name_numbered_as_data(set, name).text : name));
    if (found.count > 0 && sources->count > 0) {
      const char *earlier = flags[set->noise_flag].name;
      return BAD_INPUT("%s has both %s and %s; choose one with --%s %s or --%s %s", file, earlier,
                       name, earlier, file, name, file);
    }
    if (found.count > 0) {
      *sources = found;
      set->noise_flag = order[i];
    }
  }
  return REC_OK;
}

static rec_status find_noise(const struct job *job, struct data_set *set, struct sources *sources) {
  for (enum flag noise = FLAG_SIGMA; noise <= FLAG_EXPOSURE; noise++) {
    if (set->arguments->flag[noise] && !(noise == FLAG_WEIGHT && is_catalogue(set->arguments))) {
      set->noise_flag = noise;
      return sources_parse(sources, noise, set->arguments->flag[noise], flags[noise].name);
    }
  }
  sources->count = 0;
  if (!set->points.rows) {
    TRY(find_beside_data(job, set, true, sources));
    TRY(sources->count > 0 ? REC_OK : find_beside_data(job, set, false, sources));
  }
  if (sources->count > 0 || job->arguments->command == PLAN ||
      (is_automatic(job->arguments) && suits_likelihood(job, FLAG_SIGMA))) {
    return REC_OK;
  }
  const char *file = job->arguments->command == SIMULATE ? "" : data_file_of(set);
  const bool counts = !suits_likelihood(job, FLAG_SIGMA);
  return BAD_INPUT("%s has no %s%s", file[0] ? file : "the simulation",
                   counts ? "exposure; give --exposure"
                          : "noise; give --sigma or --variance (or for counts --exposure)",
                   !file[0]           ? ""
                   : set->points.rows ? counts
                                            ? ", as a number or a column"
                                            : ", as a number or a column, or --auto to estimate it"
                   : counts           ? ", or a dataset of that name"
                                      : ", or a dataset of that name, or --auto to estimate it");
}

/* To variances. A weight of 0 gives an infinite one, which is unobserved. */
static void invert_weights(double *values, int64_t count) {
  for (int64_t i = 0; i < count; i++) {
    /* The solver refuses a negative one as it stands, unless its cell is masked. */
    values[i] = values[i] < 0 ? values[i] : 1 / fabs(values[i]);
  }
}

static rec_status read_weight_column(void *column, const int64_t *start, const int64_t *count,
                                     double *values) {
  TRY(row_column_read(column, start, count, values));
  invert_weights(values, *count);
  return REC_OK;
}

static rec_status read_weights(void *context, const int64_t *start, const int64_t *count,
                               double *values) {
  struct dataset *weights = context;
  TRY(dataset_read(weights, start, count, values));
  invert_weights(values, flatten_block(&weights->seen, start, count, &(int64_t){0}));
  return REC_OK;
}

static rec_status attach_noise(struct job *job, const struct data_set *set) {
  const struct layers *noise = &set->noise;
  const bool is_weight = set->noise_flag == FLAG_WEIGHT;
  const char *kind = flags[is_weight ? FLAG_VARIANCE : set->noise_flag].name;
  struct phrase flag = {""};
  append(flag.text, sizeof flag.text, "--%s", flags[set->noise_flag].name);
  const char *label = noise->label[0] ? noise->label : flag.text;
  TRY(rec_set_label(job->solver, kind, label));
  for (int i = 0; i < noise->count; i++) {
    const struct phrase name = layer_name(kind, i, noise->count);
    const double given = noise->number[i];
    if (noise->grid[i]) {
      TRY(rec_set_reader(job->solver, name.text, is_weight ? read_weights : dataset_read,
                         noise->grid[i]));
    } else if (noise->column[i]) {
      TRY(rec_set_reader(job->solver, name.text, is_weight ? read_weight_column : row_column_read,
                         noise->column[i]));
    } else if (is_weight && !(given > 0 && isfinite(given))) {
      return BAD_INPUT("%s is %g; give a positive inverse variance", label, given);
    } else {
      TRY(rec_set_uniform(job->solver, name.text, is_weight ? 1 / given : given));
    }
  }
  return REC_OK;
}

rec_status job_open_noise(struct job *job, struct data_set *set) {
  static struct sources sources;
  const char *sigma = set->arguments->flag[FLAG_SIGMA];
  if (sigma && strcmp(sigma, "auto") == 0) {
    return job->arguments->command == SIMULATE
               ? BAD_INPUT("simulate has no data to estimate the noise from; give --sigma a number")
               : rec_set_sigma_auto(job->solver);
  }
  if (set->noise.count > 0 || set->randoms.rows) {
    return set->randoms.rows ? REC_OK : attach_noise(job, set);
  }
  TRY(find_noise(job, set, &sources));
  if (sources.count == 0) {
    return REC_OK;
  }
  for (int i = 0; i < set->data.count; i++) {
    set->data.grid[i]->gaps.is_never_negative = set->noise_flag == FLAG_EXPOSURE;
  }
  struct dataset *first = &job->inputs.each[job->inputs.count].dataset;
  TRY(job_open_grids(
      job, set, &(struct grid_use){set->noise_flag, MISSING_DECLARED, .is_never_negative = true},
      &sources, &set->noise));
  if (set->noise_flag == FLAG_WEIGHT && !set->arguments->flag[FLAG_WEIGHT]) {
    dataset_add_note(first, "it is taken as inverse variances");
  }
  return attach_noise(job, set);
}
