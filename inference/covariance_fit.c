#include "inference/covariance_fit.h"

#include "engine/vector_algebra.h"
#include "model/observation.h"
#include "model/simulate.h"

#include <stdio.h>
#include <stdlib.h>
#define TUNE(name, value) (getenv(name) ? atof(getenv(name)) : value)

/* With n mocks the variances grow by 1 + 1/n. A small grid has few modes, and is cheap. */
enum { CELLS_TO_MOCK = 1 << 19, LEAST_MOCKS = 3, MOST_MOCKS = 16 };

/* Of the data's rms: where sigma starts, and the least that it can be. */
#define first_sigma TUNE("FIRST", 0.1)
#define least_sigma TUNE("LEAST", 1e-4)

/* The share of chi2 that a solve leaves. Mocks take as many steps as the data did, so that what
 * they lack cancels. */
#define unsolved_share TUNE("SHARE", 1e-4)
#define MOST_STEPS TUNE("STEPS", 200)

/* A step of this many errors ends the fit; and no logarithm counts as better known than this. */
static const double last_size = 0.5;
static const double finest_error = 0.01;

int mocks_for(const struct grid *grid) {
  return (int)greatest(LEAST_MOCKS, least(CELLS_TO_MOCK / grid->cells, MOST_MOCKS));
}

void covariance_fit_plan(struct covariance_fit *fit, struct mode_pair modes) {
  struct arena *arena = &modes.workspace->arena;
  periodogram_plan(&fit->periodogram, modes);
  arena_request(arena, "band powers", PERIODOGRAM_BINS * sizeof *fit->whittle.bins,
                (void **)&fit->whittle.bins);
  arena_request(arena, "band powers", PERIODOGRAM_BINS * sizeof *fit->bin_factors,
                (void **)&fit->bin_factors);
  fit->mocks = mocks_for(&modes.workspace->grid);
}

static rec_status apply_unknowns(const struct covariance_fit *fit,
                                 const struct fit_context *context) {
  const struct covariance_model *model = &fit->model;
  struct model *of_problem = &context->problem->model;
  of_problem->anisotropy = anisotropy_at(model, fit->unknowns);
  if (model->fits_noise) {
    of_problem->noise_factor = exp(fit->unknowns[unknown_count(model) - 1] / 2);
  }
  TRY(model->nodes.count > 0 ? set_fitted_spectrum(context, &model->nodes, fit->unknowns) : REC_OK);
  return refresh_posterior(context);
}

static void solve_and_add(struct covariance_fit *fit, enum sample_kind kind,
                          struct inner_goal goal) {
  const struct inner_solver *solver = &fit->solver;
  inner_solve(&fit->solver, false, goal);
  periodogram_add(&fit->periodogram, kind, solver->minimiser->unknowns,
                  solver->posterior->prior->tables.response);
}

/* Where the noise is uneven, this is right for modes that it drowns. */
static double typical_noise(const struct posterior *posterior) {
  const double *tally = posterior->term.observation.tally;
  return tally[SUM_W] / tally[SUM_W_W];
}

/* A round's solves. */
static void measure(struct covariance_fit *fit, const struct fit_context *context) {
  const struct posterior *posterior = context->posterior;
  periodogram_clear(&fit->periodogram);
  solve_and_add(fit, OF_THE_DATA, (struct inner_goal){0, unsolved_share, MOST_STEPS});
  const struct inner_goal as_the_data = {0, 0, greatest(fit->solver.steps - 1, 1)};
  if (getenv("TRACE"))
    fprintf(stderr, "steps %ld ", as_the_data.most_steps);
  for (int mock = 1; mock <= fit->mocks && !fit->solver.is_cancelled; mock++) {
    draw_mock(context->posterior, (struct draw){context->estimate->seed, DRAW_PROBE, mock},
              posterior->term.data);
    solve_and_add(fit, OF_THE_MOCKS, as_the_data);
  }
  periodogram_join_ranks(&fit->periodogram);
  whittle_begin(&fit->whittle, &fit->model, fit->unknowns, &fit->periodogram, fit->mocks,
                typical_noise(posterior));
}

/* Of its largest part, in errors. */
static double size_of_step(const struct covariance_fit *fit, const struct matrix *covariance) {
  double size = 0;
  for (int i = 0; i < unknown_count(&fit->model); i++) {
    const double step = fit->unknowns[i] - fit->whittle.measured_at[i];
    size = fmax(size, fabs(step) / fmax(sqrt(covariance->at[i][i]), finest_error));
  }
  return size;
}

static double error_along(const struct covariance_fit *fit, const struct matrix *covariance,
                          const double *gradient) {
  const double variance = matrix_quadratic(covariance, unknown_count(&fit->model), gradient);
  return sqrt(variance * (1 + 1.0 / fit->mocks));
}

static void find_anisotropy_errors(const struct covariance_fit *fit,
                                   const struct matrix *covariance, double *errors) {
  static const double nudge = 1e-6;
  const struct covariance_model *model = &fit->model;
  const int ndim = model->ndim;
  const struct anisotropy fitted = anisotropy_at(model, fit->unknowns);
  double gradients[9][MOST_ROWS] = {{0}};
  for (int shear = model->nodes.count; shear < model->nodes.count + model->shears; shear++) {
    double moved[MOST_ROWS];
    memcpy(moved, fit->unknowns, sizeof moved);
    moved[shear] += nudge;
    const struct anisotropy nudged = anisotropy_at(model, moved);
    for (int i = 0; i < ndim * ndim; i++) {
      gradients[i][shear] = (nudged.at[i / ndim][i % ndim] - fitted.at[i / ndim][i % ndim]) / nudge;
    }
  }
  for (int i = 0; i < ndim * ndim; i++) {
    errors[i] = error_along(fit, covariance, gradients[i]);
  }
}

/* The least T, over rings of bins with enough modes to measure it, as a multiple of the noise. */
static double least_total_power(const struct whittle *whittle) {
  enum { LEAST_MODES = 50 };
  double least_total = INFINITY;
  double modes = 0;
  double noise_shares = 0;
  for (int i = whittle->count - 1; i >= 0; i--) {
    const struct whittle_bin *bin = &whittle->bins[i];
    modes += bin->of_mocks;
    noise_shares += bin->of_mocks * bin->noise_share;
    if (i == 0 || (modes >= LEAST_MODES && bin->place / DIRECTIONS != bin[-1].place / DIRECTIONS)) {
      least_total = fmin(least_total, modes / noise_shares * (1 + 2 * sqrt(2 / modes)));
      modes = noise_shares = 0;
    }
  }
  return least_total;
}

static void set_errors(const struct covariance_fit *fit, const struct matrix *covariance,
                       struct estimate *estimate) {
  const struct covariance_model *model = &fit->model;
  const int last = unknown_count(model) - 1;
  for (int i = 0; i <= last; i++) {
    double gradient[MOST_ROWS] = {0};
    gradient[i] = 1;
    const double error = error_along(fit, covariance, gradient);
    if (i < model->nodes.count) {
      estimate->power_error[i] = exp(fit->unknowns[i]) * error;
    } else if (i == last && model->fits_noise) {
      estimate->noise_factor_error = exp(fit->unknowns[i] / 2) * error / 2;
      estimate->sigma_bound =
          sqrt(exp(fit->whittle.measured_at[i]) * least_total_power(&fit->whittle));
    }
  }
  find_anisotropy_errors(fit, covariance, estimate->anisotropy_error);
}

/* Sets the estimate's stop, if this round is the last. */
static void run_round(struct covariance_fit *fit, const struct fit_context *context) {
  struct estimate *estimate = context->estimate;
  fit->solver.progress.fit_round = estimate->rounds;
  measure(fit, context);
  if (fit->solver.is_cancelled) {
    estimate->stop = REC_STOP_CANCELLED;
    return;
  }
  struct curvatures curvatures;
  struct matrix covariance;
  const bool is_finite = whittle_maximise(&fit->whittle, fit->unknowns, &curvatures);
  const struct matrix curvature = matrix_sum(&curvatures.fisher, &curvatures.prior);
  if (!is_finite || !matrix_invert(&curvature, unknown_count(&fit->model), &covariance)) {
    estimate->stop = REC_STOP_FAILED;
    return;
  }
  const double size = size_of_step(fit, &covariance);
  if (getenv("TRACE")) {
    fprintf(stderr, "round %d size %.2f:", estimate->rounds, size);
    for (int i = 0; i < unknown_count(&fit->model); i++)
      fprintf(stderr, " %.2f", fit->unknowns[i]);
    fputc('\n', stderr);
  }
  fit->solver.progress.fit_distance = size / last_size;
  if (size < last_size) {
    estimate->stop = REC_STOP_CONVERGED;
    set_errors(fit, &covariance, estimate);
  } else if (estimate->rounds == MOST_ROUNDS) {
    estimate->stop = REC_STOP_ITERATION_LIMIT;
  } else {
    estimate->rounds++;
  }
}

static rec_status begin(struct covariance_fit *fit, const struct fit_context *context, bool warm) {
  struct estimate *estimate = context->estimate;
  struct problem *problem = context->problem;
  const struct posterior *posterior = context->posterior;
  const int ndim = problem->grid.ndim;
  TRY(estimate->of_power && !warm ? guess_spectrum(context, TUNE("INDEX", -1) - ndim) : REC_OK);
  TRY(refresh_posterior(context));
  struct covariance_model *model = &fit->model;
  *model = (struct covariance_model){.ndim = ndim,
                                     .shears = estimate->of_anisotropy ? shear_count(ndim) : 0,
                                     .fits_noise = estimate->of_sigma,
                                     .spectrum = &problem->spectrum,
                                     .anisotropy = problem->model.anisotropy};
  if (estimate->of_power) {
    model->nodes = choose_nodes(posterior, MOST_ROWS - MOST_SHEARS - 1);
  }
  for (int i = 0; i < model->nodes.count; i++) {
    model->start[i] = spectrum_log_power(&problem->spectrum, model->nodes.log_k[i]);
  }
  if (model->fits_noise) {
    const double rms = sqrt(variance_of_data(posterior->term.observation.tally)) *
                       fabs(posterior->prior->data_unit);
    const double size = fmax(rms, problem->model.noise_factor);
    model->start[unknown_count(model) - 1] = 2 * log(first_sigma * size);
    model->least_noise = 2 * log(least_sigma * size);
  }
  memcpy(fit->unknowns, model->start, sizeof fit->unknowns);
  estimate->rounds = 1;
  restores(context->controls->checkpointer, PART_COVARIANCE);
  return checkpointer_status(context->controls->checkpointer);
}

rec_status covariance_fit_run(struct covariance_fit *fit, const struct fit_context *context,
                              bool warm) {
  struct estimate *estimate = context->estimate;
  fit->solver = (struct inner_solver){context->minimiser, context->posterior, context->controls,
                                      .progress.fit_distance = INFINITY};
  TRY(begin(fit, context, warm));
  TRY(apply_unknowns(fit, context));
  while (estimate->stop == REC_STOP_NONE) {
    run_round(fit, context);
    TRY(apply_unknowns(fit, context));
  }
  const int ndim = fit->model.ndim;
  for (int i = 0; i < ndim * ndim; i++) {
    estimate->anisotropy[i] = context->problem->model.anisotropy.at[i / ndim][i % ndim];
  }
  context->minimiser->can_resume = false;
  return REC_OK;
}

void covariance_fit_snapshot(struct covariance_fit *fit, struct estimate *estimate,
                             const struct snapshot *snapshot) {
  rec_progress *progress = &fit->solver.progress;
  estimate->stop = (rec_stop)snapshot_count(snapshot, "verdict", estimate->stop, REC_STOP_FAILED);
  estimate->rounds = (int)snapshot_count(snapshot, "rounds", estimate->rounds, MOST_ROUNDS);
  SNAPSHOT_NUMBERS(snapshot, "numbers", &estimate->noise_factor_error, &estimate->sigma_bound,
                   &progress->fit_distance);
  snapshot_array(snapshot, "start", fit->model.start, unknown_count(&fit->model));
  snapshot_array(snapshot, "unknowns", fit->unknowns, unknown_count(&fit->model));
  snapshot_array(snapshot, "power_error", estimate->power_error, MOST_NODES);
  snapshot_array(snapshot, "anisotropy_error", estimate->anisotropy_error,
                 COUNT_OF(estimate->anisotropy_error));
}
