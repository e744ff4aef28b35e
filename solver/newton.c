/* Newton's method for lognormal counts, in data space. With s = S y,
 *
 *   chi2 = y' s + deviance(s),
 *
 * which is least where y equals the likelihood's pull. A step solves (S + N) dy = N (pull - y) by a
 * few iterations of data_space.c, with 1 / N the curvature in each cell, and searches along S dy.
 */
#include "solver/method.h"

/* These are empirical. */
enum { MOST_INNER_STEPS = 50 };
static const double inner_accuracy = 0.1;

bool newton_applies(const struct model *model) {
  return model->row && model->row->first_kernel == KERNEL_lognormal_signal && model->has_counts &&
         !has_instrument(&model->instrument) && !model->free_mean;
}

/* Conjugate gradients work in `residual` and `noise`, so the counts and the exposure lie elsewhere.
 */
static struct call call_for(struct state *state, enum kernel kernel, double step) {
  struct workspace *workspace = &state->workspace;
  struct call call = workspace_call(workspace, kernel);
  call.source = &workspace->counts;
  call.signal = &workspace->exposure;
  call.target = &workspace->dual;
  call.constant0 = state->prior.constants.of[0];
  call.constant1 = state->prior.constants.of[1];
  call.step = step;
  return call;
}

/* Makes `noise` and `residual` the system for the next step; with `secant` 0, the tangent's. */
static void pose_system(struct state *state, double secant) {
  struct call call = call_for(state, KERNEL_newton_system, 0);
  call.shift = secant;
  struct sums sums;
  engine_sweep(&state->workspace.engine, &call, &sums);
  state->observation.tally[MOST_W] = sums.of[1] / sums.of[0]; /* a low estimate will do */
  state->observation.tally[MOST_NOISE] = INFINITY;
  state->data_space.is_built = false;
}

/* The gap is (pull - y)' S (pull - y), the squared whitened gradient. */
static void arrive(struct state *state, double step, double direction_norm) {
  struct engine *engine = &state->workspace.engine;
  struct call call = call_for(state, KERNEL_newton_arrive, step);
  struct sums cells;
  struct sums modes;
  engine_load(engine, &call, &cells);
  call.kernel = KERNEL_covariance;
  engine_modes(engine, ANALYSE, &call, &modes);
  state->newton.deviance = cells.of[0];
  state->now =
      (struct iterate){.chi2 = cells.of[0] + cells.of[1] + state->observation.tally[SUM_SATURATED],
                       .gap = modes.of[0],
                       .step = step * direction_norm,
                       .field_norm = sqrt(cells.of[2]),
                       .rounding = 2 * sqrt(cells.of[3])};
}

static struct line_point along(void *context, double step) {
  struct state *state = context;
  const struct newton *own = &state->newton;
  const struct call call = call_for(state, KERNEL_newton_trial, step);
  struct sums sums;
  engine_sweep(&state->workspace.engine, &call, &sums);
  return (struct line_point){step * (sums.of[2] + step * sums.of[3] / 2) +
                                 (sums.of[0] - own->deviance) / 2,
                             sums.of[2] + step * sums.of[3] - sums.of[1]};
}

/* From the iterate `here`, along the workspace's `solution`. */
static enum step_result search(struct state *state, struct iterate here) {
  state->data_space.field_in_buffer = false;
  data_space_method.finish(state);
  const double direction_norm = state->now.field_norm;
  state->now = here;
  const struct line_search line = {state, along, 0.1, rounding_of_chi2(state), 0};
  double step = 1;
  const enum step_result result = line_search(&line, &step);
  if (result == STEP_TAKEN || result == STEP_BLOCKED) {
    arrive(state, step, direction_norm);
  }
  return result;
}

/* An earlier y is a first direction, as in data_space.c. */
static void start(struct state *state, bool resume) {
  struct workspace *workspace = &state->workspace;
  state->nonlinear = (struct nonlinear){
      .forward = {.model = &state->problem->model, .prior = &state->prior, .workspace = workspace}};
  workspace_copy(workspace, &workspace->residual, &workspace->counts);
  workspace_copy(workspace, &workspace->noise, &workspace->exposure);
  if (resume) {
    engine_sweep(&workspace->engine,
                 &(struct call){KERNEL_resume, .solution = &workspace->dual,
                                .noise = &workspace->exposure, .direction = &workspace->solution},
                 NULL);
  } else {
    workspace_zero(workspace, &workspace->solution);
  }
  workspace_zero(workspace, &workspace->direction);
  workspace_zero(workspace, &workspace->field);
  workspace_zero(workspace, &workspace->dual);
  arrive(state, 0, 0);
  if (resume && isfinite(state->now.chi2)) {
    search(state, state->now);
  }
}

/* The gap of the inner solve bounds what is left of its gain, which is the fall of its chi2. */
static enum step_result iterate(struct state *state) {
  const struct iterate here = state->now;
  pose_system(state, 1);
  data_space_method.start(state, false);
  const double first_chi2 = state->now.chi2;
  for (int step = 0; step < MOST_INNER_STEPS &&
                     !(state->now.gap < inner_accuracy * (first_chi2 - state->now.chi2));
       step++) {
    if (data_space_method.iterate(state) != STEP_TAKEN) {
      break;
    }
  }
  return search(state, here);
}

static void finish(struct state *state) {
  struct workspace *workspace = &state->workspace;
  workspace_copy(workspace, &workspace->counts, &workspace->residual);
  workspace_copy(workspace, &workspace->exposure, &workspace->noise);
  workspace_copy(workspace, &workspace->field, &workspace->direction);
  forward_signal(&state->nonlinear.forward, &workspace->field, 0);
}

void newton_linearise(struct state *state) { pose_system(state, 0); }

const struct method newton_method = {start, iterate, NULL, finish, .share_of_bound = 0.05};
