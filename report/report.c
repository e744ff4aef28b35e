#include "report/report.h"

#include "model/joint/reading.h"
#include "model/observation.h"

#include <math.h>

void report_begin(struct report *report, const struct grid *grid) {
#define UNKNOWN(name, is_integer) .name = NAN,
  *report = (struct report){QUANTITIES(UNKNOWN).method = "none", .backend = "none", .fft = "none",
                            .precision = "none"};
#undef UNKNOWN
  for (int i = 0; i < MOST_SETS; i++) {
    report->model[i] = report->likelihood[i] = "none";
  }
  report->cells = (double)grid->inner_cells;
  report->k_min = grid->k_min;
  report->k_max = grid->k_max;
}

char *report_new_note(struct report *report) {
  report->note_count += report->note_count < MOST_NOTES;
  char *note = report->notes[report->note_count - 1];
  note[0] = '\0';
  return note;
}

struct phrase naming_set(const struct report *report, int set) {
  struct phrase phrase = {""};
  if (report->data_sets > 1) {
    append(phrase.text, sizeof phrase.text, " of data set %d", set + 1);
  }
  return phrase;
}

static void check_prior_size(struct report *report, const struct model *model,
                             const struct prior *prior) {
  const double widest = model->kind->widest_rms;
  const double rms = fabs(model->bias) * sqrt(prior->field_variance) * prior->field_unit;
  if (widest > 0 && rms > widest) {
    append(report_new_note(report), NOTE_BYTES,
           "the prior's rms times the bias is %.3g, and over %g the %s model hardly responds to a "
           "typical field; check that the spectrum describes s and not f, in the box's units",
           rms, widest, model->kind->name);
  }
}

/* The units of one set's data. */
static const struct prior *units_of_set(const struct posterior *posterior, int set) {
  return posterior->joint ? &posterior->joint->sets[set].units : posterior->prior;
}

/* Returns how many of its masked cells are not the caller's. */
static int64_t tally_of_set(const struct posterior *posterior, int set, double *tally) {
  if (posterior->joint) {
    return tally_set(&posterior->joint->sets[set], tally);
  }
  memcpy(tally, posterior->term.observation.tally, sizeof posterior->term.observation.tally);
  return padding_cells(&posterior->workspace->grid);
}

void report_inputs(struct report *report, const struct posterior *posterior) {
  const struct problem *problem = posterior->problem;
  const struct prior *prior = posterior->prior;
  const struct observation *seen = &posterior->term.observation;
  report->prior_rms = sqrt(prior->field_variance) * prior->field_unit;
  const struct prior *units = units_of_set(posterior, 0);
  report->signal_rms =
      is_linear(&problem->model) ? sqrt(units->signal_variance) * fabs(units->data_unit) : NAN;
  int sets = 0;
  int64_t unused_cells = 0;
  for (const struct problem *set = problem; set; set = set->next_set, sets++) {
    report->model[sets] = set->model.kind->name;
    report->likelihood[sets] = set->model.has_counts ? "poisson" : "gaussian";
    unused_cells += tally_of_set(posterior, sets, (double[TALLY_COUNT]){0});
    check_prior_size(report, &set->model, units_of_set(posterior, sets));
  }
  report->data_sets = sets;
  report->fields = parts_in(posterior->field);
  report->cells = (double)-unused_cells;
  for (int i = 0; i < parts_in(posterior->term.data); i++) {
    const struct point_extent *points = part_of(posterior->term.data, i)->points;
    report->cells += (double)(points ? points->whole : problem->grid.cells);
  }
  report->observed_cells = seen->tally[CELL_OBSERVED];
  report->observed_fraction = report->observed_cells / report->cells;
  report->removed_by_mask = seen->tally[CELL_MASKED] - (double)unused_cells;
  report->removed_by_data = seen->tally[CELL_NO_DATUM];
  report->removed_by_noise = seen->tally[CELL_NO_NOISE];
}

static void report_shape_of_prior(struct report *report, const struct problem *problem) {
  const struct grid *grid = &problem->grid;
  const struct anisotropy *anisotropy = &problem->model.anisotropy;
  int64_t padding[3] = {0};
  for (int axis = 0; axis < grid->ndim; axis++) {
    padding[axis] = grid->shape[axis] - grid->inner[axis];
  }
  report->pad = integers_text(padding, grid->ndim, ",");
  report->trend = number_text(problem->trend.degree);
  append(report->anisotropy, sizeof report->anisotropy, "%s", anisotropy->is_set ? "" : "none");
  for (int i = 0; i < grid->ndim * grid->ndim && anisotropy->is_set; i++) {
    append(report->anisotropy, sizeof report->anisotropy, "%s%.5g", i ? "," : "",
           anisotropy->at[i / grid->ndim][i % grid->ndim]);
  }
}

void report_solution(struct report *report, const struct assembly *assembly,
                     const struct solution *solution) {
  const struct posterior *posterior = &assembly->posterior;
  const struct model *model = &posterior->problem->model;
  report_inputs(report, posterior);
  double tally[TALLY_COUNT];
  tally_of_set(posterior, 0, tally);
  const double unit = fabs(units_of_set(posterior, 0)->data_unit);
  report->data_rms = sqrt(variance_of_data(tally)) * unit;
  report->noise_rms =
      sqrt(tally[model->has_counts ? SUM_GIVEN : SUM_NOISE] / tally[CELL_OBSERVED]) * unit;

  report->stop = solution->stop;
  report->method = assembly->layout.method->name;
  report->converged = solution->stop == REC_STOP_CONVERGED;
  report->iterations = (double)solution->progress.iteration;
  report->ffts = (double)solution->progress.ffts;
  report->sent_bytes = (double)assembly->workspace.engine.sent_bytes;
  report->reductions = (double)assembly->workspace.engine.reductions;
  report->chi2 = solution->progress.chi2;
  report->chi2_per_observed = report->chi2 / report->observed_cells;
  report->gap = solution->progress.gap;
  report->estimated_error = solution->progress.estimated_error;
  report->seconds = solution->progress.seconds;
  report->iteration_seconds = solution->iteration_seconds;
  report->mean = report->field_means[0] = solution->mean;
  report->field_rms = solution->field_rms;
  report->convex = posterior->is_convex;
  report_shape_of_prior(report, posterior->problem);
}

void report_fit(struct report *report, const struct estimate *estimate, const struct model *model) {
  report->fit_rounds = estimate->rounds;
  if (estimate->of_bias) {
    report->bias = model->bias;
    report->bias_error = estimate->bias_error;
  }
  if (estimate->of_noise) {
    report->noise_factor = model->noise_factor;
    report->noise_factor_error = estimate->noise_factor_error;
  }
  if (estimate->of_sigma) {
    report->sigma = model->noise_factor;
    report->sigma_error = estimate->noise_factor_error;
    report->sigma_bound = estimate->sigma_bound;
  }
  report->stop = estimate->stop == REC_STOP_CONVERGED ? report->stop : estimate->stop;
  report->converged = report->stop == REC_STOP_CONVERGED;
}

void report_validation(struct report *report, const struct validation *validation) {
  report->validation_cells = validation->cells;
  report->validation_rmse = validation->rmse;
  report->validation_coverage = validation->coverage;
  report->stop = validation->stop == REC_STOP_CONVERGED ? report->stop : validation->stop;
  report->converged = report->stop == REC_STOP_CONVERGED;
}

void report_plan(struct report *report, const struct run_plan *plan,
                 const struct backend *backend) {
  const struct engine_settings *engine = &plan->layout.engine;
  report->planned_bytes = (double)plan->host.bytes;
  report->device_bytes = (double)plan->public.bytes;
  report->streamed_bytes = (double)plan->public.streamed_bytes;
  report->ranks = engine->communicator ? engine->communicator->ranks : 1;
  report->threads = engine->threads;
  report->backend = engine->gpu ? "cuda" : "cpu";
  report->fft = engine->gpu ? "cufft" : engine->fft == FFT_FFTW ? "fftw" : "simd";
  report->precision = precision_name(engine);
  append(report->backend_detail, sizeof report->backend_detail, "%s", backend->detail);
  if (backend->detail_is_warning) {
    append(report_new_note(report), NOTE_BYTES, "the CPU runs in place of the GPU, since %s",
           backend->detail);
  }
}
