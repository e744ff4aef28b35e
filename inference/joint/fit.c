#include "inference/joint/fit.h"

#include "inference/joint/average_information.h"
#include "inference/joint/fisher.h"
#include "inference/joint/scores.h"
#include "inference/joint/start.h"
#include "inference/joint/step.h"

/* With n mocks the variances grow by 1 + 1/n. A small grid has few modes, and is cheap. */
enum { CELLS_TO_MOCK = 1 << 19, LEAST_MOCKS = 3, MOST_MOCKS = 12 };

/* The chi2 that a solve leaves: at first this share of the data's count; then a share of the square
 * of the last step, in errors, down to the last. */
static const double first_accuracy = 1e-4;
static const double accuracy_of_step = 1e-3;
static const double finest_accuracy = 1e-2;

/* In errors: a smaller step ends the fit. With the measured information the next would be smaller
 * still, by more, so its steps count for this share. */
static const double last_size = 0.3;
static const double share_if_measured = 0.6;

/* The supposed information is tried before a fit ends on it; and once the first rough rounds are
 * over, whenever a step has not shrunk by this factor. It serves for only so many rounds. */
static const double least_shrinking = 2;
enum { ROUGH_ROUNDS = 2, MOST_SUPPOSED_ROUNDS = 12 };

void joint_fit_plan(struct joint_fit *fit, struct joint *joint) {
  static const char name[] = "band powers";
  struct arena *arena = &joint->workspace->arena;
  const int64_t size = sizeof(double);
  const int powers = most_nodes_for(joint->fields) * triangle_size(joint->fields);
  const int64_t mocks = CELLS_TO_MOCK / joint->workspace->grid.cells;
  *fit = (struct joint_fit){joint, .room = powers + 2 * joint->set_count,
                            .mocks = (int)greatest(LEAST_MOCKS, least(mocks, MOST_MOCKS))};
  arena_request(arena, name, size * FIT_ARRAYS * fit->room, (void **)&fit->arrays);
  arena_request(arena, name, size * triangle_size(joint->fields) * fit->room,
                (void **)&fit->jacobian);
  arena_request(arena, name, size * fit->room * fit->room, (void **)&fit->information);
  arena_request(arena, name, size * fit->room * fit->room, (void **)&fit->curvature);
  arena_request(arena, name, size * CELLS_SAMPLED * joint->channel_count,
                (void **)&fit->cell_weights);
  arena_request(arena, name, size * powers, (void **)&fit->power);
  arena_request(arena, name, size * powers, (void **)&fit->power_error);
  fit->of_data =
      (struct joint_solution){workspace_vector_like(joint->workspace, name, joint->x),
                              workspace_vector_like(joint->workspace, name, joint->data)};
}

/* Of a function with these slopes along the unknowns from `first` on. Mocks scatter as the data do,
 * which adds their share to each variance. */
static double error_along(const struct joint_fit *fit, int first, int count, const double *slopes) {
  double *weights = array_of(fit, SPARE);
  memset(weights, 0, sizeof(double) * (size_t)fit->count);
  memcpy(weights + first, slopes, sizeof(double) * (size_t)count);
  cholesky_solve(fit->curvature, fit->count, fit->count, weights);
  double variance = 0;
  for (int i = 0; i < count; i++) {
    variance += slopes[i] * weights[first + i];
  }
  return sqrt(variance * (1 + 1.0 / fit->mocks));
}

static double error_of_power(const struct joint_fit *fit, int place) {
  static const double nudge = 1e-6;
  const int spectra = triangle_size(fit->joint->fields);
  const int first = place - place % spectra;
  double slopes[MOST_SPECTRA];
  for (int i = 0; i < spectra; i++) {
    double unknowns[MOST_SPECTRA];
    double power[2][MOST_SPECTRA];
    memcpy(unknowns, array_of(fit, VALUES) + first, sizeof(double) * (size_t)spectra);
    spectra_of_node(fit->joint->fields, unknowns, power[0]);
    unknowns[i] += nudge;
    spectra_of_node(fit->joint->fields, unknowns, power[1]);
    slopes[i] = (power[1][place - first] - power[0][place - first]) / nudge;
  }
  return error_along(fit, first, spectra, slopes);
}

/* Of exp(power times an unknown). */
static double error_of_factor(const struct joint_fit *fit, int unknown, double power) {
  return unknown < 0 ? NAN
                     : error_along(fit, unknown, 1,
                                   &(double){power * exp(power * array_of(fit, VALUES)[unknown])});
}

static void find_errors(struct joint_fit *fit) {
  for (int i = 0; i < spectral_unknowns(fit); i++) {
    fit->power_error[i] = error_of_power(fit, i);
  }
  for (struct set_factors *set = fit->of_set; set < fit->of_set + fit->joint->set_count; set++) {
    set->bias_error = error_of_factor(fit, set->bias, 1);
    set->noise_error = error_of_factor(fit, set->noise, 0.5);
  }
}

/* Returns the size of the step, or NaN if the information does not hold. */
static double aim_by_supposed_information(struct joint_fit *fit, int round) {
  const double size = find_joint_step(fit);
  if (size < last_size) {
    return information_holds_for_errors(fit) ? find_joint_step(fit) : NAN;
  }
  const double size_before = last_size * fit->solver.progress.fit_distance;
  const bool is_slow = round > ROUGH_ROUNDS && least_shrinking * size > size_before;
  return !is_slow || information_holds_along(fit, array_of(fit, CHANGES)) ? size : NAN;
}

/* Returns the size of the step. A checkpoint holds the start of a round, so the fit turns to the
 * measured information only after the round's last solve. */
static double aim(struct joint_fit *fit, int round) {
  estimate_information(fit);
  const double size = fit->measures_information || round > MOST_SUPPOSED_ROUNDS
                          ? NAN
                          : aim_by_supposed_information(fit, round);
  if (!isnan(size) || !measure_information(fit)) {
    return size;
  }
  if (!fit->measures_information && !fit->solver.is_cancelled) {
    fit->measures_information = true;
    memset(array_of(fit, LAST_CHANGES), 0, sizeof(double) * (size_t)fit->count);
  }
  return share_if_measured * find_joint_step(fit);
}

/* Sets the estimate's stop, if this round is the last. */
static void run_round(struct joint_fit *fit, struct estimate *estimate) {
  fit->solver.progress.fit_round = estimate->rounds;
  const bool is_solved = measure_scores(fit, estimate->seed);
  const double size = fit->solver.is_cancelled ? NAN : aim(fit, estimate->rounds);
  if (fit->solver.is_cancelled) {
    estimate->stop = REC_STOP_CANCELLED;
    return;
  }
  if (isnan(size)) {
    estimate->stop = REC_STOP_FAILED;
    return;
  }
  take_joint_step(fit);
  fit->solver.progress.fit_distance = fmax(size / last_size, 1);
  fit->accuracy = fmax(finest_accuracy, fmin(fit->accuracy, accuracy_of_step * size * size));
  if (size < last_size && is_solved) {
    find_errors(fit);
    estimate->stop = REC_STOP_CONVERGED;
  } else if (size < last_size || estimate->rounds == MOST_ROUNDS) {
    estimate->stop = REC_STOP_ITERATION_LIMIT;
  } else {
    estimate->rounds++;
  }
}

static rec_status maximise(struct joint_fit *fit, const struct fit_context *context) {
  struct estimate *estimate = context->estimate;
  fit->solver = (struct inner_solver){context->minimiser, context->posterior, context->controls,
                                      .progress.fit_distance = INFINITY};
  TRY(choose_joint_unknowns(fit, context));
  for (int i = 0; i < spectral_unknowns(fit); i++) {
    fit->power_error[i] = NAN;
  }
  fit->step_share = 1;
  fit->measures_information = false;
  fit->accuracy = fmax(finest_accuracy,
                       first_accuracy * context->posterior->term.observation.tally[CELL_OBSERVED]);
  estimate->rounds = 1;
  restores(context->controls->checkpointer, PART_JOINT_FIT);
  TRY(checkpointer_status(context->controls->checkpointer));
  TRY(apply_joint_unknowns(fit, context));
  while (estimate->stop == REC_STOP_NONE) {
    run_round(fit, estimate);
    TRY(failure_status(&fit->joint->workspace->callers_failure));
    TRY(apply_joint_unknowns(fit, context));
  }
  context->minimiser->can_resume = false;
  return REC_OK;
}

rec_status joint_fit_run(struct joint_fit *fit, const struct fit_context *context) {
  mark_fits_of_noise(context->problem, context->estimate->of_noise);
  const rec_status status = maximise(fit, context);
  mark_fits_of_noise(context->problem, false);
  return status;
}

/* A checkpoint without this mark has its nodes in |k| under an anisotropy too. */
static void snapshot_stretch_of_nodes(struct joint_fit *fit, const struct snapshot *snapshot) {
  if (fit->nodes.anisotropy.is_set &&
      !(snapshot_has(snapshot, "stretched") && snapshot_count(snapshot, "stretched", 1, 1))) {
    fit->nodes = choose_nodes(fit->solver.posterior, most_nodes_for(fit->joint->fields));
  }
}

void joint_fit_snapshot(struct joint_fit *fit, struct estimate *estimate,
                        const struct snapshot *snapshot) {
  estimate->stop = (rec_stop)snapshot_count(snapshot, "verdict", estimate->stop, REC_STOP_FAILED);
  estimate->rounds = (int)snapshot_count(snapshot, "rounds", estimate->rounds, MOST_ROUNDS);
  fit->earlier_ffts = snapshot_count(snapshot, "ffts", fit->earlier_ffts, ANY_COUNT);
  fit->measures_information = snapshot_has(snapshot, "measures") &&
                              snapshot_count(snapshot, "measures", fit->measures_information, 1);
  if (snapshot->loads) {
    snapshot->workspace->engine.ffts = fit->earlier_ffts;
  }
  SNAPSHOT_NUMBERS(snapshot, "numbers", &fit->step_share, &fit->accuracy,
                   &fit->solver.progress.fit_distance);
  snapshot_stretch_of_nodes(fit, snapshot);
  snapshot_array(snapshot, "unknowns", array_of(fit, VALUES), fit->count);
  snapshot_array(snapshot, "last_step", array_of(fit, LAST_CHANGES), fit->count);
  snapshot_array(snapshot, "power_error", fit->power_error, spectral_unknowns(fit));
  for (int i = 0; i < fit->joint->set_count; i++) {
    struct phrase name = {""};
    append(name.text, sizeof name.text, "errors%d", i);
    SNAPSHOT_NUMBERS(snapshot, name.text, &fit->of_set[i].bias_error, &fit->of_set[i].noise_error);
  }
}
