#include "cli/picture.h"

#include "base/module.h"
#include "base/temporary.h"
#include "cli/findings.h"
#include "cli/json.h"
#include "cli/picture_maps.h"
#include "cli/picture_memory.h"
#include "cli/picture_traces.h"
#include "cli/placement.h"
#include "cli/point_report.h"
#include "cli/record_tables.h"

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

/* A column that holds no number gives no curve. */
static struct curve band_curve(const struct job *job, const char *name, int field) {
  int64_t rows = 0;
  struct curve curve = {0, band_column(job, "k", field, &rows),
                        band_column(job, name, field, &rows), NULL};
  for (int i = 0; curve.y && i < rows; i++) {
    curve.count = isnan(curve.y[i]) ? curve.count : (int)rows;
  }
  return curve.count > 0 ? curve : (struct curve){0};
}

/* The field's own spectrum, from among the cross spectra. */
static struct curve estimated_curve(const struct job *job, int field) {
  static double own[REC_MOST_FIELDS][2][MOST_POINTS];
  int64_t rows = 0;
  const double *columns[] = {rec_column(job->solver, "power", &rows),
                             rec_column(job->solver, "power_error", &rows)};
  const double *k = rec_column(job->solver, "power_k", &rows);
  if (!k || !columns[0] || !columns[1]) {
    return (struct curve){0};
  }
  rows = least(rows, MOST_POINTS);
  for (int i = 0; i < 2; i++) {
    for (int64_t row = 0; row < rows; row++) {
      own[field][i][row] =
          columns[i][row * spectra_of(job->fields) + own_spectrum_at(job->fields, field)];
    }
  }
  return (struct curve){(int)rows, k, own[field][0], own[field][1]};
}

/* A Wiener filter's result has r^2 of the prior's power. Under gravity, where the initial field is
 * never known, that r is what tells how far the result can be trusted. */
static struct curve expected_correlation(const struct spectra *spectra, int field) {
  static double values[REC_MOST_FIELDS][MOST_POINTS];
  const int count = (int)least(least(spectra->predicted.count, spectra->prior.count), MOST_POINTS);
  for (int i = 0; i < count; i++) {
    values[field][i] = fmin(sqrt(spectra->predicted.y[i] / spectra->prior.y[i]), 1);
  }
  return count > 0 ? (struct curve){count, spectra->prior.x, values[field], NULL}
                   : (struct curve){0};
}

static struct spectra spectra_of_field(const struct job *job, int field) {
  struct spectra spectra = {.estimate = estimated_curve(job, field),
                            .truth = band_curve(job, "truth", field),
                            .predicted = band_curve(job, "predicted", field),
                            .result = band_curve(job, "result", field),
                            .correlation = band_curve(job, "correlation", field)};
  spectra.prior = spectra.estimate.y ? spectra.prior : band_curve(job, "prior", field);
  if (is_under_gravity(job)) {
    spectra.expected_correlation = expected_correlation(&spectra, field);
  }
  return spectra;
}

static struct phrase models_text(const struct job *job) {
  struct phrase text = {""};
  if (job->set_count > 1) {
    append(text.text, sizeof text.text, "%d data sets", job->set_count);
  } else {
    append(text.text, sizeof text.text, "%s model", rec_report_text(job->solver, "model"));
  }
  if (is_under_gravity(job)) {
    append(text.text, sizeof text.text, " under %s", rec_get(job->solver, "gravity"));
  }
  if (job->set_count == 1 && job->sets->components > 1) {
    append(text.text, sizeof text.text, ", %s response", rec_get(job->solver, "response"));
  }
  return text;
}

/* Cairo draws nothing after a text that is not UTF-8. */
static void replace_stray_bytes(char *text) {
  while (*text) {
    if (utf8_length((const unsigned char *)text) == 0) {
      *text = '?';
    }
    text += utf8_length((const unsigned char *)text);
  }
}

static struct map_axis map_axis_of(const struct job *job, int axis) {
  struct map_axis own = {"", job->origin[axis], job->box[axis]};
  const struct row_column *column = job->sets->points.positions[axis].column;
  double centre[2];
  if (tangent_point(job, centre)) {
    own.start *= 180 / M_PI;
    own.length *= 180 / M_PI;
    append(own.label, sizeof own.label, "degrees %s %.6g", axis ? "east of RA" : "north of Dec",
           centre[1 - axis]);
  } else if (placement_of(job) == PLACED_IN_COMOVING_SPACE) {
    append(own.label, sizeof own.label, "%c (Mpc/h)", 'z' - axis);
  } else if (column && *row_column_name(column)) {
    append(own.label, sizeof own.label, *row_column_unit(column) ? "%s (%s)" : "%s",
           row_column_name(column), row_column_unit(column));
    replace_stray_bytes(own.label);
  } else {
    append(own.label, sizeof own.label, "axis %d", axis);
  }
  return own;
}

static struct phrase coverage_text(const struct job *job) {
  struct phrase text = {""};
  if (strcmp(place_of_all_data(job), "cell") == 0) {
    append(text.text, sizeof text.text, ", %.0f%% observed",
           100 * rec_report(job->solver, "observed_fraction"));
  }
  if (rec_report(job->solver, "points") > 0) {
    append(text.text, sizeof text.text, ", %.0f points", rec_report(job->solver, "points_used"));
  }
  return text;
}

static void describe(const struct job *job, const struct slice *slice, struct sheet *sheet) {
  const rec_solver *solver = job->solver;
  for (int i = 0; i < job->set_count; i++) {
    append(sheet->title, sizeof sheet->title, "%s%s", i ? " and " : "", job->sets[i].data.label);
  }
  append(sheet->subtitle, sizeof sheet->subtitle, "%s cells%s; %s; %s after %.0f iterations",
         integers_text(job->shape, job->ndim, " x ").text, coverage_text(job).text,
         models_text(job).text, rec_report_text(solver, "stop_reason"),
         rec_report(solver, "iterations"));
  if (!is_chi2_forced(job)) {
    append(sheet->subtitle, sizeof sheet->subtitle, "; chi2 %.3f per observed %s",
           rec_report(solver, "chi2_per_observed"), place_of_all_data(job));
  }
  if (slice->across >= 0) {
    append(sheet->subtitle, sizeof sheet->subtitle, "; the maps are slice %lld of axis %d",
           (long long)(job->shape[slice->across] / 2), slice->across);
  }
  if (slice->strides[0] * slice->strides[1] > 1) {
    append(sheet->subtitle, sizeof sheet->subtitle, "; the maps show one cell in %s",
           integers_text(slice->strides, 2, " x ").text);
  }
  for (int i = 0; i < 2; i++) {
    sheet->axes[i] = map_axis_of(job, slice->axes[i]);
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

static rec_status gather_and_write(const struct picture *picture, struct job *job,
                                   struct map *maps) {
  struct sheet sheet = {
      .map_count = picture_map_count(job),
      .fields = job->fields,
      .maps = maps,
      .estimated_error = {picture->points, picture->iteration, picture->error, NULL},
      .relative_gap = {picture->points, picture->iteration, picture->gap, NULL},
      .tolerance = strtod(rec_get(job->solver, "tolerance"), NULL)};
  for (int field = 0; field < job->fields; field++) {
    sheet.spectra[field] = spectra_of_field(job, field);
  }
  gather_traces(job, &sheet);
  struct slice slice;
  TRY(gather_maps(job, maps, &slice));
  describe(job, &slice, &sheet);
  /* A missing uncertainty is not worth a row of its own. */
  sheet.map_count -= sheet.map_count % MAPS_IN_ROW == 1 && !maps[sheet.map_count - 1].is_computed;
  return processes_agree(is_first_process() ? write_sheet(picture, &sheet, job->output.checkpoint)
                                            : REC_OK);
}

rec_status picture_draw(struct picture *picture, struct job *job) {
  if (!picture->path) {
    return REC_OK;
  }
  struct map *maps = calloc((size_t)picture_map_count(job), sizeof *maps);
  rec_status status = processes_agree(maps ? REC_OK : NO_MEMORY("--plot"));
  status = status || !maps ? status : gather_and_write(picture, job, maps);
  free(maps);
  if (status == REC_OK && is_first_process() && !job->arguments->flag[FLAG_QUIET]) {
    fprintf(stderr, "wrote     %s\n", picture->path);
  }
  return status;
}
