#include "cli/picture.h"

#include "base/module.h"
#include "base/temporary.h"
#include "cli/findings.h"

#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

rec_status picture_prepare(struct picture *picture, const struct job *job) {
  const char *path = picture->path = job->arguments->flag[FLAG_PLOT];
  picture->stride = 1;
  if (!path || !is_first_process()) {
    return REC_OK;
  }
  if (strlen(path) < 4 || strcasecmp(path + strlen(path) - 4, ".png") != 0 ||
      strcmp(path, job->output.name) == 0) {
    return BAD_INPUT("--plot cannot be '%s'; give a name of its own that ends in .png", path);
  }
  TRY(job_spare_inputs(job, path, "--plot"));
  char text[PATH_BYTES] = "";
  append(text, sizeof text, "%s", path);
  if (access(dirname(text), W_OK) != 0) {
    return BAD_INPUT("cannot write %s: %s; give a --plot in a folder that you can write to", path,
                     strerror(errno));
  }
  find_module("reconstruct-plot.so", text, sizeof text);
  void *module = dlopen(text, RTLD_NOW);
  *(void **)&picture->draw = module ? dlsym(module, "reconstruct_plot") : NULL;
  return picture->draw
             ? REC_OK
             : FAIL(REC_SYSTEM_FAILURE,
                    "--plot needs a module that does not load (%s); install cairo, and build again",
                    dlerror());
}

void picture_add_iteration(struct picture *picture, const rec_progress *progress) {
  if (progress->iteration == 1) { /* the solve may have begun again, in double */
    picture->points = 0;
  }
  if (picture->points == MOST_POINTS) {
    picture->points /= 2;
    picture->stride *= 2;
    for (int64_t i = 0; i < picture->points; i++) {
      picture->iteration[i] = picture->iteration[2 * i];
      picture->error[i] = picture->error[2 * i];
      picture->gap[i] = picture->gap[2 * i];
    }
  }
  if ((progress->iteration - 1) % picture->stride == 0) {
    picture->iteration[picture->points] = (double)progress->iteration;
    picture->error[picture->points] = progress->estimated_error;
    picture->gap[picture->points++] = progress->gap / progress->chi2;
  }
}

/* The middle of a cube along one axis, or a whole map; thinned to fit an image. */
struct slice {
  struct job *job;
  int across; /* the axis that is cut, or -1 */
  int axes[2], sides[2];
  int64_t strides[2];
  struct image *image;
  bool shows_data; /* in place of the grid, except where that is NaN */
};

static struct slice slice_of(struct job *job, int across) {
  struct slice slice = {job, across, .axes = {across == 0, across == 0 || across == 1 ? 2 : 1}};
  for (int i = 0; i < 2; i++) {
    slice.strides[i] = divide_up(job->shape[slice.axes[i]], MOST_PIXELS);
    slice.sides[i] = (int)divide_up(job->shape[slice.axes[i]], slice.strides[i]);
  }
  return slice;
}

static rec_status take_block(void *context, const int64_t *start, const int64_t *count,
                             const double *values) {
  static double data[REC_BLOCK_CELLS];
  const struct slice *slice = context;
  int64_t at[3] = {0};
  if (slice->across >= 0) {
    at[slice->across] = slice->job->shape[slice->across] / 2 - start[slice->across];
    if (at[slice->across] < 0 || at[slice->across] >= count[slice->across]) {
      return REC_OK;
    }
  }
  TRY(slice->shows_data ? dataset_read(&slice->job->dataset[ROLE_DATA], start, count, data)
                        : REC_OK);
  const int down = slice->axes[0];
  const int along = slice->axes[1];
  for (int64_t row = divide_up(start[down], slice->strides[0]);
       (at[down] = row * slice->strides[0] - start[down]) < count[down]; row++) {
    for (int64_t column = divide_up(start[along], slice->strides[1]);
         (at[along] = column * slice->strides[1] - start[along]) < count[along]; column++) {
      const int64_t cell = slice->across < 0 ? at[0] * count[1] + at[1]
                                             : (at[0] * count[1] + at[1]) * count[2] + at[2];
      slice->image->values[row * slice->sides[1] + column] =
          slice->shows_data && !isnan(values[cell]) ? data[cell] : values[cell];
    }
  }
  return REC_OK;
}

static rec_status fill_image(struct slice slice, const char *grid, bool shows_data,
                             struct image *image) {
  slice.image = memset(image, 0, sizeof *image);
  slice.shows_data = shows_data;
  TRY(rec_stream_grid(slice.job->solver, grid, take_block, &slice));
  processes_sum(image->values, slice.sides[0] * slice.sides[1]);
  return REC_OK;
}

/* A survey may well miss the whole of one middle plane, so take the one that it covers best. */
static rec_status choose_slice(struct job *job, struct image *spare, struct slice *best) {
  *best = slice_of(job, -1);
  int most = -1;
  for (int axis = 0; job->ndim == 3 && axis < 3; axis++) {
    const struct slice slice = slice_of(job, axis);
    TRY(fill_image(slice, "residual", false, spare));
    int observed = 0;
    for (int i = 0; i < slice.sides[0] * slice.sides[1]; i++) {
      observed += !isnan(spare->values[i]);
    }
    *best = observed > most ? slice : *best;
    most = observed > most ? observed : most;
  }
  return REC_OK;
}

/* A column that holds no number gives no curve. */
static struct curve curve_of(const rec_solver *solver, const char *x, const char *y,
                             const char *error) {
  int64_t rows = 0;
  struct curve curve = {0, rec_column(solver, x, &rows), rec_column(solver, y, &rows),
                        rec_column(solver, error, &rows)};
  for (int i = 0; curve.y && i < rows; i++) {
    curve.count = isnan(curve.y[i]) ? curve.count : (int)rows;
  }
  return curve.count > 0 ? curve : (struct curve){0};
}

static void describe(const struct job *job, const struct slice *slice, struct sheet *sheet) {
  const rec_solver *solver = job->solver;
  append(sheet->title, sizeof sheet->title, "%s", job->dataset[ROLE_DATA].label);
  append(sheet->subtitle, sizeof sheet->subtitle,
         "%s cells, %.0f%% observed; %s model; %s after %.0f iterations",
         integers_text(job->shape, job->ndim, " x ").text,
         100 * rec_report(solver, "observed_fraction"), rec_report_text(solver, "model"),
         rec_report_text(solver, "stop_reason"), rec_report(solver, "iterations"));
  if (!is_chi2_forced(solver)) {
    append(sheet->subtitle, sizeof sheet->subtitle, "; chi2 %.3f per observed cell",
           rec_report(solver, "chi2_per_observed"));
  }
  if (slice->across >= 0) {
    append(sheet->subtitle, sizeof sheet->subtitle, "; the maps are slice %lld of axis %d",
           (long long)(job->shape[slice->across] / 2), slice->across);
  }
  if (slice->strides[0] * slice->strides[1] > 1) {
    append(sheet->subtitle, sizeof sheet->subtitle, "; the maps show one cell in %s",
           integers_text(slice->strides, 2, " x ").text);
  }
  append(sheet->std_title, sizeof sheet->std_title, "Uncertainty (%.0f%s samples)",
         rec_report(solver, "samples"),
         rec_report(solver, "approximate") == 1 ? " approximate" : "");
  for (int i = 0; i < 2; i++) {
    sheet->sides[i] = slice->sides[i];
    sheet->axes[i] = slice->axes[i];
    sheet->lengths[i] = job->box[slice->axes[i]];
  }
}

static rec_status write_sheet(const struct picture *picture, const struct sheet *sheet,
                              const char *checkpoint) {
  char temporary[PATH_MAX];
  const int descriptor = temporary_create(picture->path, checkpoint, temporary);
  const char *reason =
      descriptor < 0 || close(descriptor) != 0 ? strerror(errno) : picture->draw(sheet, temporary);
  if (!reason && rename(temporary, picture->path) == 0) {
    return REC_OK;
  }
  set_error(
      "cannot write %s: %s; make room, or choose another --plot (the result itself is written)",
      picture->path, reason ? reason : strerror(errno));
  unlink(temporary);
  return REC_SYSTEM_FAILURE;
}

rec_status picture_draw(struct picture *picture, struct job *job) {
  static const char *const grids[] = {"residual", "field", "residual", "std"};
  if (!picture->path) {
    return REC_OK;
  }
  const rec_solver *solver = job->solver;
  struct sheet sheet = {
      .has_std = rec_report(solver, "samples") > 0,
      .has_counts = job->noise_flag == FLAG_EXPOSURE,
      .estimate = curve_of(solver, "power_k", "power", "power_error"),
      .truth = curve_of(solver, "band_k", "band_truth", NULL),
      .predicted = curve_of(solver, "band_k", "band_predicted", NULL),
      .result = curve_of(solver, "band_k", "band_result", NULL),
      .correlation = curve_of(solver, "band_k", "band_correlation", NULL),
      .estimated_error = {picture->points, picture->iteration, picture->error, NULL},
      .relative_gap = {picture->points, picture->iteration, picture->gap, NULL},
      .tolerance = strtod(rec_get(solver, "tolerance"), NULL)};
  sheet.prior = sheet.estimate.y ? sheet.prior : curve_of(solver, "band_k", "band_prior", NULL);
  struct slice slice;
  TRY(choose_slice(job, picture->images, &slice));
  for (int i = 0; i < IMAGE_COUNT - !sheet.has_std; i++) {
    TRY(fill_image(slice, grids[i], i == IMAGE_DATA, &picture->images[i]));
    sheet.images[i] = &picture->images[i];
  }
  describe(job, &slice, &sheet);
  TRY(processes_agree(is_first_process() ? write_sheet(picture, &sheet, job->output.checkpoint)
                                         : REC_OK));
  if (is_first_process() && !job->arguments->flag[FLAG_QUIET]) {
    fprintf(stderr, "wrote     %s\n", picture->path);
  }
  return REC_OK;
}
