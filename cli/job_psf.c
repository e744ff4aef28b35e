/* A set's point-spread function, which is read whole. */
#include "cli/job.h"

#include "io/alignment.h"
#include "io/box.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double most_difference = 0.01; /* between cells of one size */

/* An attribute of its file is the data's box, if anything, so only coordinates count. */
static rec_status check_cell_size(const struct job *job, struct dataset *psf) {
  struct stated_cells own;
  struct stated_cells of_data = {0};
  TRY(dataset_find_cells(psf, &own));
  if (!own.are_measured) {
    return REC_OK;
  }
  TRY(job->first_grid ? dataset_find_cells(job->first_grid, &of_data) : REC_OK);
  const bool has_one_unit = of_data.count > 0 && strcmp(own.unit.text, of_data.unit.text) == 0;
  for (int i = 0; i < job->ndim; i++) {
    const double wanted = has_one_unit ? of_data.sizes[i] : job->box[i] / (double)job->shape[i];
    if (own.sizes[i] > 0 && wanted > 0 && fabs(own.sizes[i] / wanted - 1) > most_difference) {
      if (has_one_unit) {
        return BAD_INPUT("%s has cells of %.4g %s, but the data's are %.4g; resample it to theirs, "
                         "or if they do match, save it without coordinates",
                         psf->label, own.sizes[i], own.unit.text, wanted);
      }
      dataset_add_note(psf,
                       "its coordinates give cells of %.4g %s, but it is used cell for cell "
                       "on a grid whose cells are %.4g; if those differ, resample it",
                       own.sizes[i], own.unit.text, wanted);
      break;
    }
  }
  return REC_OK;
}

/* Of equal cells, the centre counts. Nothing in the result shows that a PSF has shifted it. */
static void find_peak(struct data_set *set, const struct axes *axes, const double *values) {
  int64_t peak = 0;
  for (int i = 0; i < axes->ndim; i++) {
    peak = peak * axes->shape[i] + axes->shape[i] / 2;
  }
  for (int64_t cell = 0; cell < set->psf->cells; cell++) {
    peak = values[cell] > values[peak] ? cell : peak;
  }
  bool is_far = false;
  for (int64_t i = axes->ndim - 1, rest = peak; i >= 0; rest /= axes->shape[i--]) {
    set->psf_peak[i] = rest % axes->shape[i] - axes->shape[i] / 2;
    is_far |= set->psf_peak[i] < -1;
  }
  if (peak == 0 && is_far) {
    dataset_add_note(set->psf,
                     "it is brightest in its first cell, but its centre is taken at n // 2, which "
                     "shifts the result; if it is in an FFT's order, apply numpy.fft.fftshift");
  }
}

rec_status job_load_psf(struct job *job, struct data_set *set) {
  const char *text = set->arguments->flag[FLAG_PSF];
  if (!text) {
    return REC_OK;
  }
  struct location location;
  location_parse(&location, text, "psf");
  struct dataset *psf = set->psf = inputs_add(&job->inputs, false);
  psf->raw = (struct raw_layout){set->arguments->flag[FLAG_DTYPE],
                                 set->arguments->flag[FLAG_ORDER],
                                 {job->ndim, {job->shape[0], job->shape[1], job->shape[2]}}};
  TRY(dataset_open(psf, &location, MISSING_DECLARED));
  const struct axes axes = psf->seen.ndim == job->ndim ? psf->seen : without_singletons(&psf->seen);
  if (axes.ndim != job->ndim || psf->cells == 0) {
    return BAD_INPUT("%s has the shape (%s), but a PSF has the grid's %d axes; %s", psf->label,
                     integers_text(psf->seen.shape, psf->seen.ndim, "x").text, job->ndim,
                     axes.ndim > job->ndim ? "take a slice, as FILE[0]"
                     : job->ndim == 3 ? "save it with one cell along any that it does not blur, or "
                                        "for colours solve each apart, as --input 'FILE[...,0]'"
                                      : "save it with one cell along any that it does not blur");
  }
  if (psf->location.is_default && is_same_array(psf, data_of(set))) {
    return BAD_INPUT("%s has no PSF of its own, only the data; name it, as --psf %s:NAME",
                     location.file, location.file);
  }
  dataset_take_shape(psf, axes.ndim, axes.shape, false);
  TRY(check_cell_size(job, psf));
  if (job->chose_shape || job->chose_box) {
    dataset_add_note(psf,
                     "it is used cell for cell on a grid that was chosen from the points; give "
                     "--shape and --box to fix the cells' size");
  }
  TRY(rec_set_label(job->solver, "psf", psf->label));
  double *values = calloc((size_t)psf->cells, sizeof *values);
  rec_status status = values ? dataset_read_all(psf, values) : NO_MEMORY(psf->label);
  status = status ? status : rec_set_psf(job->solver, axes.shape, values);
  if (status == REC_OK) {
    find_peak(set, &axes, values);
  }
  free(values);
  TRY(status);
  job->table_bytes += psf->reading_bytes + 2 * psf->cells * (int64_t)sizeof *values;
  return REC_OK;
}
