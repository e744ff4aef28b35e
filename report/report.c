#include "report/report.h"

#include "model/observation.h"

#include <assert.h>
#include <math.h>

void report_begin(struct report *report, const struct grid *grid) {
#define UNKNOWN(name, is_integer) .name = NAN,
  *report = (struct report){QUANTITIES(UNKNOWN).model = "none",
                            .likelihood = "none",
                            .method = "none",
                            .backend = "none",
                            .fft = "none",
                            .precision = "none"};
#undef UNKNOWN
  report->cells = (double)grid->inner_cells;
  report->k_min = grid->k_min;
  report->k_max = grid->k_max;
}

char *report_new_note(struct report *report) {
  assert(report->note_count < MOST_NOTES);
  return report->notes[report->note_count++];
}

static void check_prior_size(struct report *report, const struct model *model) {
  const double widest = model->kind->widest_rms;
  const double rms = fabs(model->bias) * report->prior_rms;
  if (widest > 0 && rms > widest) {
    append(report_new_note(report), NOTE_BYTES,
           "the prior's rms times the bias is %.3g, and over %g the %s model hardly responds to a "
           "typical field; check that the spectrum describes s and not f, in the box's units",
           rms, widest, report->model);
  }
}

void report_inputs(struct report *report, const struct posterior *posterior) {
  const struct problem *problem = posterior->problem;
  const struct prior *prior = posterior->prior;
  const struct observation *seen = &posterior->term.observation;
  report->prior_rms = sqrt(prior->field_variance) * prior->field_unit;
  report->model = problem->model.kind->name;
  report->likelihood = problem->model.has_counts ? "poisson" : "gaussian";
  report->signal_rms =
      is_linear(&problem->model) ? sqrt(prior->signal_variance) * fabs(prior->data_unit) : NAN;
  report->observed_cells = seen->tally[CELL_OBSERVED];
  report->observed_fraction = report->observed_cells / report->cells;
  report->removed_by_mask =
      seen->tally[CELL_MASKED] - (double)(problem->grid.cells - problem->grid.inner_cells);
  report->removed_by_data = seen->tally[CELL_NO_DATUM];
  report->removed_by_noise = seen->tally[CELL_NO_NOISE];
  check_prior_size(report, &problem->model);
}

/* A chi2 is worth a note if it is off by this factor, and by this many standard deviations. */
static const double surprise_if_linear = 1.25;
static const double surprise = 2;
static const double surprising_sigmas = 6;

/* With consistent inputs, min chi2 has a degree of freedom for each observed cell, less one for a
 * free mean. It lies between chi2 - gap and chi2. For other models that holds only roughly. */
static void check_consistency(struct report *report, const struct model *model) {
  const double freedom = report->observed_cells - model->free_mean;
  const double factor = fmax(is_linear(model) ? surprise_if_linear : surprise,
                             1 + surprising_sigmas * sqrt(2 / fmax(freedom, 1)));
  const bool high = report->chi2 - report->gap > factor * freedom;
  if (freedom < 1 || !(high || (is_linear(model) && report->chi2 < freedom / factor))) {
    return;
  }
  append(report_new_note(report), NOTE_BYTES,
         "chi2 per observed cell is %.3g, where consistent inputs give about 1: the data vary %s "
         "than the spectrum and the noise predict. Likely causes: a noise that is too %s, or sigma "
         "and variance mixed up; a box or spectrum in other units (Mpc or Mpc/h, radians or "
         "degrees); %s%s",
         report->chi2_per_observed, high ? "more" : "less", high ? "small" : "large",
         high ? "too small a bias or too wide a beam; unobserved cells that are not masked; a "
                "wrong fixed mean; a cut-out that is not periodic"
              : "too large a bias; data smoothed by a beam that was not given; gaps marked by a "
                "large noise in place of a mask",
         is_convex(model) ? "" : "; wrong parameters of the model, or a poor local minimum");
}

void report_solution(struct report *report, const struct assembly *assembly,
                     const struct solution *solution) {
  const struct posterior *posterior = &assembly->posterior;
  const struct observation *seen = &posterior->term.observation;
  const struct model *model = &posterior->problem->model;
  report_inputs(report, posterior);
  const double count = report->observed_cells;
  const double unit = fabs(posterior->prior->data_unit);
  report->data_rms = sqrt(variance_of_data(seen->tally)) * unit;
  report->noise_rms = sqrt(seen->tally[model->has_counts ? SUM_GIVEN : SUM_NOISE] / count) * unit;

  report->stop = solution->stop;
  report->method = assembly->layout.method->name;
  report->converged = solution->stop == REC_STOP_CONVERGED;
  report->iterations = (double)solution->progress.iteration;
  report->ffts = (double)solution->progress.ffts;
  report->sent_bytes = (double)assembly->workspace.engine.sent_bytes;
  report->reductions = (double)assembly->workspace.engine.reductions;
  report->chi2 = solution->progress.chi2;
  report->chi2_per_observed = report->chi2 / count;
  report->gap = solution->progress.gap;
  report->estimated_error = solution->progress.estimated_error;
  report->seconds = solution->progress.seconds;
  report->iteration_seconds = solution->iteration_seconds;
  report->mean = solution->mean;
  report->field_rms = solution->field_rms;
  report->convex = is_convex(model);
  check_consistency(report, model);
}

static void check_measured(struct report *report, const char *name, double value, double error) {
  if (error > fabs(value) / 3) {
    append(report_new_note(report), NOTE_BYTES,
           "the data hardly measure the %s (%.2g +- %.2g), and allow 0; the field and its errors "
           "take it as known, so give it and drop it from --fit if you can",
           name, value, error);
  }
}

void report_fit(struct report *report, const struct fit *fit, const struct model *model) {
  report->fit_rounds = fit->rounds;
  report->bias = fit->of_bias ? model->bias : NAN;
  report->bias_error = fit->bias_error;
  report->noise_factor = fit->of_noise ? model->noise_factor : NAN;
  report->noise_factor_error = fit->noise_factor_error;
  check_measured(report, "bias", report->bias, report->bias_error);
  check_measured(report, "noise factor", report->noise_factor, report->noise_factor_error);
  report->stop = fit->stop == REC_STOP_CONVERGED ? report->stop : fit->stop;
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
