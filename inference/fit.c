/* Rounds of Fisher scoring. Far from the maximum they use few probes, rough solves and a cheap
 * Fisher matrix; near it, all the probes and the measured information. */
#include "inference/fit.h"

#include "engine/vector_algebra.h"

#include <string.h>

/* A trace's scatter falls with the cells that are probed in all, so a large grid needs few probes.
 */
enum { CELLS_TO_PROBE = 1 << 20, LEAST_PROBES = 3, MOST_PROBES = 128 };

/* ---- The unknowns ---- */

/* Noise that varies by less than the first factor is uniform; and unknowns whose squared
 * correlation passes the second cannot be told apart. */
static const double uniform_noise = 1.01;
static const double degenerate = 0.9999;

/* ---- The rounds. Sizes are in errors, and lengths in the unknowns' own units. ---- */

/* Rough rounds take this part of the probes, and solve to this share of the chi2 still to be
 * gained. */
enum { ROUGH_PROBE_DIVISOR = 8, USUAL_ROUGH_ROUNDS = 4, MOST_ROUGH_ROUNDS = 12 };
static const double rough_accuracy = 1e-3;
static const double near_accuracy = 0.03; /* in chi2: well within the 1 that is one error */

/* A slow solve stops further from its answer than it seems to. So where small steps no longer
 * shrink, later solves are closer by this factor, down to the finest. */
static const double stalled_size = 1.5;
static const double stalled_shrinkage = 0.35;
static const double tightening = 30;
static const double finest_accuracy = 1e-6;

/* The likelihood is about quadratic within the first two, and a step of the last size ends the fit.
 */
static const double near_size = 3;
static const double near_length = 0.05;
static const double late_near_length = 0.5; /* since rough rounds creep where bands are coupled */
static const double last_size = 0.1;

/* So does a larger one where steps shrink this fast, since it leaves less still to come. */
static const double fast_shrinkage = 0.2;
static const double last_size_if_fast = 0.3;

/* Where it costs more solves than the probes do, the information is kept over this length. */
static const double stale_length = 1.5;

/* Past this coupling of the bands, mocks replace the probes. The information then changes faster,
 * and the slopes of weak combinations need solves that are closer by the tightening. */
static const double coupling_for_mocks = 1.5;
static const double stale_length_with_mocks = 0.5;

int probes_for(const struct grid *grid) {
  return (int)greatest(LEAST_PROBES, least(CELLS_TO_PROBE / grid->cells, MOST_PROBES));
}

struct fitting {
  struct fit *fit;
  const struct fit_context *context;
  struct estimate *estimate;
  struct slopes slopes;
  struct scoring_step step;
};

static void choose_unknowns(const struct fitting *fitting) {
  const struct estimate *estimate = fitting->estimate;
  struct marginal *marginal = &fitting->fit->marginal;
  struct scoring *scoring = &fitting->fit->scoring;
  marginal->nodes = choose_nodes(fitting->context->posterior, MOST_NODES);
  for (int node = 0; node < MOST_NODES; node++) {
    marginal->unknown_of[node] = estimate->of_power ? node : estimate->of_bias ? 0 : NOT_FITTED;
  }
  marginal->unknowns = estimate->of_power ? marginal->nodes.count : estimate->of_bias;
  marginal->unknown_of_noise = estimate->of_noise ? marginal->unknowns++ : NOT_FITTED;
  marginal->shares_solves =
      estimate->of_power && marginal->vectors->probes < marginal->unknowns / 2;
  scoring->nodes = estimate->of_power ? marginal->nodes.count : 0;
  for (int node = 0; node < scoring->nodes; node++) {
    scoring->start[node] =
        spectrum_log_power(&fitting->context->problem->spectrum, marginal->nodes.log_k[node]);
  }
}

static rec_status apply_step(const struct fitting *fitting, const double *step) {
  const struct estimate *estimate = fitting->estimate;
  const struct marginal *marginal = &fitting->fit->marginal;
  struct scoring *scoring = &fitting->fit->scoring;
  struct model *model = &fitting->context->problem->model;
  double log_power[MOST_ROWS];
  for (int i = 0; i < marginal->unknowns; i++) {
    scoring->moved[i] += step[i];
    log_power[i] = scoring->start[i] + scoring->moved[i];
  }
  model->bias *= estimate->of_bias ? exp(step[0] / 2) : 1;
  model->noise_factor *= estimate->of_noise ? exp(step[marginal->unknown_of_noise] / 2) : 1;
  TRY(estimate->of_power ? set_fitted_spectrum(fitting->context, &marginal->nodes, log_power)
                         : REC_OK);
  return refresh_posterior(fitting->context);
}

static bool is_stale(const struct fit *fit) {
  const struct marginal *marginal = &fit->marginal;
  const double length = marginal->uses_mocks ? stale_length_with_mocks : stale_length;
  return fit->scoring.unmeasured > (marginal->vectors->probes >= marginal->unknowns ? 0 : length);
}

/* A round's solves. A resumed run passes over those that it has done. */
static void measure(struct fit *fit, const struct estimate *estimate, struct slopes *slopes) {
  struct marginal *marginal = &fit->marginal;
  struct scoring *scoring = &fit->scoring;
  const bool is_near = scoring->is_near;
  const int probes = (int)divide_up(marginal->vectors->probes, is_near ? 1 : ROUGH_PROBE_DIVISOR);
  const double accuracy = is_near ? fmin(scoring->accuracy, near_accuracy) : scoring->accuracy;
  const double of_mocks = accuracy / tightening;
  const bool informs = is_near && is_stale(fit);
  marginal_slopes(marginal, probes, marginal->uses_mocks ? of_mocks : accuracy, slopes);
  if (informs) {
    marginal_information(marginal, slopes, &scoring->information);
  }
  if (estimate->of_noise && !marginal->uses_mocks) {
    marginal_noise_slope(marginal, probes, accuracy, slopes);
  }
  if (!informs || marginal->solver.is_cancelled) {
    return;
  }
  if (estimate->of_power && !marginal->uses_mocks && scoring->unmeasured > stale_length &&
      scoring_coupling(scoring, slopes, marginal->unknowns) > coupling_for_mocks) {
    marginal_turn_to_mocks(marginal);
    marginal_slopes(marginal, probes, of_mocks, slopes);
    marginal_information(marginal, slopes, &scoring->information);
  }
  scoring->unmeasured = 0;
}

static bool is_last(const struct scoring_step *step) {
  return step->size < (isless(step->shrinkage, fast_shrinkage) ? last_size_if_fast : last_size);
}

static void plan_next_round(struct scoring *scoring, const struct scoring_step *step, int rounds) {
  scoring->unmeasured += step->length;
  if (scoring->is_near) {
    const bool has_stalled =
        step->size < stalled_size && isgreater(step->shrinkage, stalled_shrinkage);
    scoring->accuracy = fmax(
        fmin(scoring->accuracy, near_accuracy) / (has_stalled ? tightening : 1), finest_accuracy);
    return;
  }
  const double short_length = rounds < USUAL_ROUGH_ROUNDS ? near_length : late_near_length;
  scoring->is_near =
      step->size < near_size || step->length < short_length || rounds >= MOST_ROUGH_ROUNDS;
  scoring->accuracy =
      fmax(near_accuracy, fmin(scoring->accuracy, rough_accuracy * step->size * step->size));
}

static rec_stop run_rounds(struct fitting *fitting, rec_status *status) {
  struct fit *fit = fitting->fit;
  struct marginal *marginal = &fit->marginal;
  struct scoring *scoring = &fit->scoring;
  const struct scoring_step *step = &fitting->step;
  struct estimate *estimate = fitting->estimate;
  rec_progress *progress = &marginal->solver.progress;
  for (progress->fit_distance = INFINITY;; estimate->rounds++) {
    progress->fit_round = estimate->rounds;
    measure(fit, estimate, &fitting->slopes);
    const bool fell_short = marginal->round.fell_short;
    marginal->round = (struct round){0};
    if (marginal->solver.is_cancelled) {
      return REC_STOP_CANCELLED;
    }
    scoring_find_step(scoring, marginal, &fitting->slopes, &fitting->step);
    if (!isfinite(step->size)) {
      return REC_STOP_FAILED;
    }
    *status = apply_step(fitting, step->change);
    if (*status != REC_OK || (scoring->is_near && is_last(step))) {
      return fell_short ? REC_STOP_ITERATION_LIMIT : REC_STOP_CONVERGED;
    }
    if (estimate->rounds == MOST_ROUNDS) {
      return REC_STOP_ITERATION_LIMIT;
    }
    progress->fit_distance = fmax(step->size / last_size, 1);
    plan_next_round(scoring, step, estimate->rounds);
  }
}

/* Short of the maximum, the curvature says nothing of how far away that is. */
static double error_of(const struct fitting *fitting, int unknown) {
  const double variance = fitting->step.covariance.at[unknown][unknown];
  return fitting->estimate->stop == REC_STOP_CONVERGED && variance > 0
             ? sqrt(variance * (1 + fitting->slopes.probe_share[unknown]))
             : NAN;
}

static rec_status report_errors(struct fitting *fitting) {
  struct estimate *estimate = fitting->estimate;
  const struct model *model = &fitting->context->problem->model;
  for (int i = 0; i < estimate->rows; i++) {
    estimate->power_error[i] = estimate->power[i] * error_of(fitting, i);
  }
  estimate->bias_error = estimate->of_bias ? fabs(model->bias) * error_of(fitting, 0) / 2 : NAN;
  estimate->noise_factor_error =
      estimate->of_noise
          ? model->noise_factor * error_of(fitting, fitting->fit->marginal.unknown_of_noise) / 2
          : NAN;
  const struct matrix *information = &fitting->fit->scoring.information;
  if (estimate->of_bias && estimate->of_noise &&
      pow(information->at[0][1], 2) > degenerate * information->at[0][0] * information->at[1][1]) {
    return BAD_INPUT("the signal and the noise have the same spectrum, so the data cannot tell the "
                     "bias from the noise; give --fit only one");
  }
  return REC_OK;
}

static rec_status begin(struct fitting *fitting, bool warm) {
  struct fit *fit = fitting->fit;
  struct estimate *estimate = fitting->estimate;
  const struct fit_context *context = fitting->context;
  const struct posterior *posterior = context->posterior;
  struct checkpointer *checkpointer = context->controls->checkpointer;
  TRY(estimate->of_power && !warm ? guess_spectrum(context, -2) : refresh_posterior(context));
  const double *tally = posterior->term.observation.tally;
  if (estimate->of_power && estimate->of_noise &&
      tally[MOST_NOISE] * tally[MOST_W] < uniform_noise) {
    return BAD_INPUT("noise that is the same in every cell has a flat spectrum, which --power auto "
                     "cannot tell from the field's; give --sigma auto in place of the noise and "
                     "--fit noise, or give --power");
  }
  fit->scoring =
      (struct scoring){.accuracy = fmax(near_accuracy, rough_accuracy * tally[CELL_OBSERVED]),
                       .share = 1,
                       .unmeasured = INFINITY};
  estimate->rounds = 1;
  choose_unknowns(fitting);
  const bool is_restored = restores(checkpointer, PART_FIT);
  TRY(checkpointer_status(checkpointer));
  return estimate->of_power || is_restored ? apply_step(fitting, (const double[MOST_ROWS]){0})
                                           : REC_OK;
}

static rec_status go_on(struct fitting *fitting) {
  struct fit *fit = fitting->fit;
  struct estimate *estimate = fitting->estimate;
  double so_far[MOST_ROWS];
  memcpy(so_far, fit->scoring.moved, sizeof so_far);
  memset(fit->scoring.moved, 0, sizeof so_far);
  memset(fit->scoring.previous, 0, sizeof so_far);
  estimate->stop = REC_STOP_NONE;
  estimate->rounds += estimate->rounds < MOST_ROUNDS;
  return apply_step(fitting, so_far);
}

static rec_status maximise(struct fit *fit, const struct fit_context *context, bool warm) {
  struct estimate *estimate = context->estimate;
  struct fitting fitting = {fit, context, .estimate = estimate};
  struct marginal *marginal = &fit->marginal;
  struct posterior *posterior = context->posterior;
  marginal->solver.minimiser = context->minimiser;
  marginal->solver.posterior = posterior;
  marginal->solver.controls = context->controls;
  marginal->seed = estimate->seed;
  TRY(estimate->stop == REC_STOP_CONVERGED ? go_on(&fitting) : begin(&fitting, warm));
  if (estimate->stop != REC_STOP_NONE) { /* the checkpoint is of the solve that follows */
    return REC_OK;
  }
  rec_status status = REC_OK;
  estimate->stop = run_rounds(&fitting, &status);
  TRY(status);
  vector_copy(engine_of_posterior(posterior), marginal->vectors->kept_solutions[0],
              marginal->solver.minimiser->unknowns);
  marginal->solved_before = 0; /* so no later checkpoint holds them */
  marginal->solver.minimiser->can_resume = estimate->stop != REC_STOP_FAILED;
  return report_errors(&fitting);
}

rec_status fit_run(struct fit *fit, const struct fit_context *context, bool warm) {
  context->problem->is_fitting_noise = context->estimate->of_noise;
  const rec_status status = maximise(fit, context, warm);
  context->problem->is_fitting_noise = false;
  return status;
}

void fit_snapshot(struct fit *fit, struct estimate *estimate, struct model *model,
                  const struct snapshot *snapshot) {
  struct scoring *scoring = &fit->scoring;
  struct marginal *marginal = &fit->marginal;
  estimate->stop = (rec_stop)snapshot_count(snapshot, "verdict", estimate->stop, REC_STOP_FAILED);
  estimate->rounds = (int)snapshot_count(snapshot, "rounds", estimate->rounds, MOST_ROUNDS);
  SNAPSHOT_NUMBERS(snapshot, "model", &model->bias, &model->noise_factor, &estimate->bias_error,
                   &estimate->noise_factor_error);
  snapshot_array(snapshot, "start", scoring->start, marginal->unknowns);
  snapshot_array(snapshot, "moved", scoring->moved, marginal->unknowns);
  snapshot_array(snapshot, "power_error", estimate->power_error, marginal->nodes.count);
  if (estimate->stop != REC_STOP_NONE && !snapshot_has(snapshot, "round")) {
    return;
  }
  SNAPSHOT_NUMBERS(snapshot, "round", &scoring->accuracy, &scoring->share, &scoring->unmeasured,
                   &marginal->round.y_n_y);
  scoring->is_near = snapshot_count(snapshot, "near", scoring->is_near, 1);
  snapshot_array(snapshot, "previous", scoring->previous, marginal->unknowns);
  snapshot_array(snapshot, "information", (double *)scoring->information.at,
                 (int64_t)marginal->unknowns * MOST_ROWS);
  marginal_snapshot(marginal, snapshot);
}
