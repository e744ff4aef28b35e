/* Opening a grid, and giving it to the solver if it suits the data. */
#include "cli/job.h"

#include "io/alignment.h"

#include <string.h>

rec_status job_open_grid(struct job *job, enum role role, const struct location *location,
                         enum missing missing) {
  struct dataset *dataset = &job->dataset[role];
  const char *const *flag = job->arguments->flag;
  dataset->raw = (struct raw_layout){flag[FLAG_DTYPE], flag[FLAG_ORDER], job->given_shape};
  if (!flag[FLAG_SHAPE]) {
    dataset->raw.axes.ndim = job->ndim;
    memcpy(dataset->raw.axes.shape, job->shape, sizeof job->shape);
  }
  TRY(dataset_open(dataset, location, missing));
  const struct dataset *data = &job->dataset[ROLE_DATA];
  return dataset != data && data->format && dataset->cells > 1 ? follow_data(dataset, data)
                                                               : REC_OK;
}

/* To use the data again is the user's to ask: counts may well be their own variance. */
static rec_status check_is_not_data(struct job *job, enum role role, const char *name) {
  struct dataset *dataset = &job->dataset[role];
  const struct dataset *data = &job->dataset[ROLE_DATA];
  if (role == ROLE_INITIAL || !is_same_array(dataset, data)) {
    return REC_OK;
  }
  if (role != ROLE_TRUTH && dataset->location.is_default && dataset->format->find_beside) {
    return BAD_INPUT("%s has no %s of its own, only the data %s; name the array to use, as --%s "
                     "%s:NAME",
                     data->location.file, name, data->label, name, data->location.file);
  }
  dataset_add_note(dataset, "this is both the data and the %s", name);
  return REC_OK;
}

rec_status job_fit_grid(struct job *job, enum role role, const char *name) {
  struct dataset *dataset = &job->dataset[role];
  const struct dataset *data = &job->dataset[ROLE_DATA];
  if (!dataset_take_shape(dataset, job->ndim, job->shape, job->arguments->flag[FLAG_SHAPE])) {
    return BAD_INPUT(
        "%s has the shape (%s), but the data have (%s); give a grid of that shape with --%s%s",
        dataset->label, integers_text(dataset->seen.shape, dataset->seen.ndim, "x").text,
        integers_text(job->shape, job->ndim, "x").text, name,
        role == ROLE_MASK ? ", or leave it out with --mask none" : "");
  }
  if (dataset == data || !data->format) {
    return REC_OK;
  }
  TRY(check_aligned(dataset, data));
  return check_is_not_data(job, role, name);
}

rec_status job_attach_grid(struct job *job, enum role role, const char *name) {
  TRY(job_fit_grid(job, role, name));
  TRY(rec_set_label(job->solver, name, job->dataset[role].label));
  return rec_set_reader(job->solver, name, dataset_read, &job->dataset[role]);
}
