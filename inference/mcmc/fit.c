#include "inference/mcmc/fit.h"

#include "engine/vector_algebra.h"
#include "inference/mcmc/start.h"
#include "inference/mcmc/turns.h"
#include "solver/solve.h"

/* The chain starts from a rough maximum. */
static const double rough_tolerance = 0.1;
enum { MOST_ROUGH_ITERATIONS = 200 };

/* With this many effective samples, chance adds 1% to an error, and gives it to 9%. They are
 * counted every so many rows. */
static const double enough_effective = 64;
static const double fewest_effective = 10;
enum { ROWS_BETWEEN_COUNTS = 16 };

/* The first guess is a power law with this rms, which is mildly nonlinear. */
static const double guessed_rms = 0.5;

static rec_status prepare(const struct fit_context *context) {
  context->problem->revision++;
  TRY(posterior_prepare(context->posterior, context->problem));
  return posterior_read(context->posterior);
}

static rec_status guess_power_law(const struct fit_context *context) {
  struct problem *problem = context->problem;
  const struct grid *grid = &problem->grid;
  const struct prior *prior = context->posterior->prior;
  const double index = 1 - grid->ndim;
  const double amplitude = pow(grid->k_max, -index) * grid->cell_volume;
  field_spectra_free(&problem->field_spectra);
  TRY(spectrum_set_law(&problem->spectrum, amplitude, index));
  TRY(prepare(context));
  const double rms = fabs(problem->model.bias) * sqrt(prior->field_variance) * prior->field_unit;
  const struct bands nodes = bands_stretched(choose_nodes(context->posterior, MOST_NODES),
                                             &problem->model.anisotropy, grid->ndim);
  double log_power[MOST_NODES];
  for (int i = 0; i < nodes.count; i++) {
    log_power[i] = log(amplitude) + 2 * log(guessed_rms / rms) + index * nodes.log_k[i];
  }
  return set_fitted_spectrum(context, &nodes, log_power);
}

static rec_status start_chain(struct sampler *sampler, const struct fit_context *context) {
  struct posterior *posterior = context->posterior;
  struct controls controls = *context->controls;
  controls.tolerance = fmax(controls.tolerance, rough_tolerance);
  controls.max_iterations = least(controls.max_iterations, MOST_ROUGH_ITERATIONS);
  controls.phase = REC_PHASE_FIT;
  controls.checkpointer = NULL;
  controls.warm_start = controls.can_turn_to_double = false;
  struct run run;
  struct solution solution;
  TRY(solve_begin(&run, context->minimiser, posterior, &controls, false));
  run.progress.fit_round = 1;
  run.progress.fit_distance = INFINITY;
  TRY(solve_end(&run, solve_iterate(&run), &solution));
  context->estimate->stop = solution.stop == REC_STOP_CANCELLED ? solution.stop : REC_STOP_NONE;

  keep_maximum(sampler);
  vector_copy(engine_of_posterior(posterior), sampler->velocity, sampler->resting[0][AT_SAMPLE]);
  sampler_start_chain(sampler, 0, sampler->velocity);
  return REC_OK;
}

static rec_stop verdict_on(const struct trace *trace, bool is_rough) {
  if (trace->rows % ROWS_BETWEEN_COUNTS != 0) {
    return REC_STOP_NONE;
  }
  const double effective =
      trace_mixing(trace, FIRST_UNKNOWN, trace->first_wave, 0).mixing.effective_samples;
  const bool is_full = trace->rows + ROWS_BETWEEN_COUNTS > MOST_ROWS_OF_A_FIT;
  if (is_rough || effective >= (is_full ? fewest_effective : enough_effective)) {
    return REC_STOP_CONVERGED;
  }
  return is_full ? REC_STOP_ITERATION_LIMIT : REC_STOP_NONE;
}

static void forget_errors(struct estimate *estimate) {
  for (int i = 0; i < estimate->fitted.count; i++) {
    estimate->fitted.at[i].error = NAN;
  }
  for (int i = 0; i < estimate->rows; i++) {
    estimate->power_error[i] = NAN;
  }
}

static void run_chain(struct sampler *sampler, const struct fit_context *context, bool is_rough) {
  struct estimate *estimate = context->estimate;
  struct controls controls = *context->controls;
  controls.phase = REC_PHASE_FIT;
  controls.ends_work = false;
  while (estimate->stop == REC_STOP_NONE) {
    struct trajectory trajectory;
    estimate->stop = take_turn(sampler, &controls, &trajectory);
    if (estimate->stop == REC_STOP_NONE) {
      sampler_rest(sampler, &trajectory);
      estimate->stop = verdict_on(&sampler->trace, is_rough);
    }
  }
  estimate->rounds = sampler->window + 1;
  estimate->gradients = sampler->gradients;
  estimate_from_trace(estimate, &sampler->trace);
  if (estimate->stop != REC_STOP_CONVERGED) {
    forget_errors(estimate);
  }
}

static rec_status adopt_estimate(const struct fit_context *context) {
  const struct estimate *estimate = context->estimate;
  for (int i = 0; i < estimate->fitted.count; i++) {
    const struct fitted *fitted = &estimate->fitted.at[i];
    *place_in_model(fitted, &problem_of_set(context->problem, fitted->set)->model) = fitted->value;
  }
  TRY(estimate->of_power ? spectrum_set_table(&context->problem->spectrum, "the fitted spectrum",
                                              estimate->rows, estimate->k, estimate->power)
                         : REC_OK);
  return prepare(context);
}

static rec_status fit(struct sampler *sampler, const struct fit_context *context, double step_error,
                      bool is_rough) {
  struct estimate *estimate = context->estimate;
  struct checkpointer *checkpointer = context->controls->checkpointer;
  TRY(estimate->of_power ? guess_power_law(context) : REC_OK);
  TRY(prepare(context));
  sampler->gradients = 0;
  sampler_begin(sampler, estimate, context->problem, 1,
                (struct draw){estimate->seed, .kind = DRAW_PROBE}, step_error);
  estimate->rounds = 1;
  TRY(restores(checkpointer, PART_CHAIN_FIT) ? checkpointer_status(checkpointer)
                                             : start_chain(sampler, context));
  if (estimate->stop == REC_STOP_NONE) {
    run_chain(sampler, context, is_rough);
  }
  return failure_status(&context->posterior->workspace->callers_failure);
}

/* The solve is to find the minimum that the chain has been near, unless its method cannot start
 * from a field. */
static void hand_over_last_sample(const struct sampler *sampler, struct minimiser *minimiser) {
  minimiser->can_resume = !minimiser->method->in_data_space;
  if (minimiser->can_resume) {
    vector_copy(engine_of_posterior(sampler->potential.posterior), sampler->resting[0][AT_SAMPLE],
                minimiser->unknowns);
  }
}

/* A run that has turned to double finds its fit done. */
rec_status chain_fit_run(struct sampler *sampler, const struct fit_context *context,
                         double step_error, bool is_rough) {
  if (context->estimate->stop == REC_STOP_CONVERGED) {
    return adopt_estimate(context);
  }
  mark_fits_of_noise(context->problem, context->estimate->of_noise);
  const rec_status status = fit(sampler, context, step_error, is_rough);
  mark_fits_of_noise(context->problem, false);
  TRY(status);
  hand_over_last_sample(sampler, context->minimiser);
  return adopt_estimate(context);
}

void chain_fit_snapshot(struct sampler *sampler, struct estimate *estimate,
                        const struct snapshot *snapshot) {
  estimate->stop = (rec_stop)snapshot_count(snapshot, "verdict", estimate->stop, REC_STOP_FAILED);
  if (estimate->stop == REC_STOP_NONE) {
    sampler_snapshot(sampler, snapshot);
    return;
  }
  estimate->rounds = (int)snapshot_count(snapshot, "rounds", estimate->rounds, INT16_MAX);
  estimate->gradients = snapshot_count(snapshot, "gradients", estimate->gradients, ANY_COUNT);
  for (int i = 0; i < estimate->fitted.count; i++) {
    snapshot_numbered_array(snapshot, "value", i, &estimate->fitted.at[i].value, 1);
    snapshot_numbered_array(snapshot, "error", i, &estimate->fitted.at[i].error, 1);
  }
  if (estimate->of_power) {
    snapshot_array(snapshot, "power", estimate->power, estimate->rows);
    snapshot_array(snapshot, "power_error", estimate->power_error, estimate->rows);
  }
}
