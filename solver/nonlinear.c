/* L-BFGS for a nonlinear model, over the whitened modes x, with s = sqrt(S) x:
 *
 *   chi2 = x' x + deviance(B f(s)).
 *
 * s and its change along a line are kept as cells, so without an instrument a trial needs no
 * transform. A free mean is the k = 0 mode of x, which has no prior.
 *
 * The initial inverse Hessian is A chi A: chi damps each cell by its signal to noise, and A each
 * mode by what remains of the mean curvature.
 *
 * A model with a slack is solved by continuation. At first it costs little for f to lie above a
 * datum, and f >= d is a convex condition where f is log-concave; the slack then shrinks to
 * nothing. */
#include "solver/method.h"

#include "solver/simulate.h"

#include <float.h>

/* These are empirical. */
enum { SHORTEST_STAGE = 6, LONGEST_STAGE = 100, FEW_DATA = 256, MOST_HALVINGS = 20 };
static const double settled_step = 5e-4;
static const double slack_factor = 4;
static const double longest_move = 2; /* of any cell in one step, over the field's size */

static void precondition(void *context, struct vector *vector) {
  struct state *state = context;
  struct workspace *workspace = &state->workspace;
  struct engine *engine = &workspace->engine;
  const struct agreement *here = &state->nonlinear.here;
  const double cells = (double)engine->grid->cells;
  struct call call = {KERNEL_balance_in,
                      .source = vector,
                      .target = vector,
                      .response = &workspace->response,
                      .root = workspace->layout.has_filter ? &workspace->filter : NULL,
                      .of_prior = here->chi / cells,
                      .of_ss = here->ss / cells,
                      .of_su = here->su / cells,
                      .of_uu = here->uu / cells};
  engine_modes(engine, SYNTHESISE, &call, NULL);
  engine_relay(engine, &(struct call){KERNEL_damp, .scales = &workspace->scales}, NULL);
  call.kernel = KERNEL_balance_out;
  engine_modes(engine, ANALYSE, &call, NULL);
}

static void aim(void *context, const struct vector *direction) {
  struct state *state = context;
  struct nonlinear *own = &state->nonlinear;
  struct workspace *workspace = &state->workspace;
  struct engine *engine = &workspace->engine;
  struct call call = {KERNEL_colour, .source = direction, .solution = &workspace->solution,
                      .response = &workspace->root};
  struct sums modes;
  engine_modes(engine, SYNTHESISE, &call, &modes);
  struct sums cells;
  engine_store(engine, &(struct call){KERNEL_store_direction, .direction = &workspace->direction},
               &cells);
  const double size = sqrt(state->prior.field_variance) + fabs(state->now.mean) +
                      state->now.field_norm / sqrt((double)engine->grid->cells);
  state->whitened.lbfgs.objective.line.longest =
      cells.of[0] > 0 ? longest_move * size / pow(cells.of[0], 1.0 / 16) : 0;
  if (workspace->layout.has_filter) {
    call.kernel = KERNEL_colour_filtered;
    call.root = &workspace->filter;
    engine_modes(engine, SYNTHESISE, &call, NULL);
    engine_store(engine, &(struct call){KERNEL_copy_out, .target = &workspace->filtered_direction},
                 NULL);
  }
  own->prior_curvature = modes.of[0];
  own->prior_slope = modes.of[1];
  own->direction_norm = sqrt(modes.of[2]);
}

static struct line_point along(void *context, double step) {
  struct state *state = context;
  struct nonlinear *own = &state->nonlinear;
  if (step == 0) {
    return (struct line_point){0, state->whitened.lbfgs.slope};
  }
  own->trial = forward_fit(&own->forward, step);
  return (struct line_point){step * (own->prior_slope + step * own->prior_curvature / 2) +
                                 (own->trial.deviance - own->here.deviance) / 2,
                             own->prior_slope + step * own->prior_curvature -
                                 own->trial.pull_along};
}

/* Each cell's deviance is rounded at the size of its datum, or of its count. */
double rounding_of_chi2(const struct state *state) {
  const struct model *model = &state->problem->model;
  const bool by_differences = model->is_tangent && model->form == FORM_CALLBACKS;
  const bool single =
      by_differences || state->workspace.engine.settings.precision == PRECISION_SINGLE;
  const double *tally = state->observation.tally;
  const double data = model->has_counts ? tally[SUM_GIVEN_GIVEN] : tally[SUM_W_D_D];
  const double chi2 = fabs(state->now.chi2) + tally[CELL_OBSERVED];
  return 8 * (single ? FLT_EPSILON : DBL_EPSILON) * (chi2 + sqrt(chi2 * data));
}

/* A spreads each cell's pull over its neighbours, which strong damping amplifies in deep data.
 * During a continuation, any damping leads to poorer minima. */
static double choose_damping(const struct state *state) {
  const double observed = state->observation.tally[CELL_OBSERVED];
  const double unobserved = (double)state->workspace.engine.grid->cells - observed;
  return state->nonlinear.forward.slack > 0
             ? 0
             : fmin(fmax(2 * (state->nonlinear.here.chi - unobserved) / observed, 0.2), 1);
}

/* The last trial was at this step, and has left its pulls. */
static void arrive(void *context, double step, struct vector *gradient) {
  struct state *state = context;
  struct nonlinear *own = &state->nonlinear;
  struct workspace *workspace = &state->workspace;
  struct engine *engine = &workspace->engine;
  struct sums cells;
  struct sums modes;
  engine_load(engine,
              &(struct call){KERNEL_load_pull, .source = &workspace->pull,
                             .field = &workspace->field, .direction = &workspace->direction,
                             .step = step},
              &cells);
  struct call call = {KERNEL_gradient, .target = gradient, .solution = &workspace->solution,
                      .response = &workspace->root};
  engine_modes(engine, ANALYSE, &call, &modes);
  own->here = own->trial;
  own->forward.damping = choose_damping(state);
  state->now = (struct iterate){.chi2 = modes.of[0] + own->here.deviance +
                                        state->observation.tally[SUM_SATURATED],
                                .gap = modes.of[2],
                                .mean = modes.of[3] / sqrt((double)engine->grid->cells),
                                .step = step * own->direction_norm,
                                .field_norm = sqrt(modes.of[1]),
                                .rounding = sqrt(cells.of[0]) / 2,
                                .is_provisional = own->forward.slack > 0};
  if (workspace->layout.has_filter) {
    engine_load(engine,
                &(struct call){KERNEL_load_pull, .source = &workspace->filtered_pull,
                               .field = &workspace->filtered,
                               .direction = &workspace->filtered_direction, .step = step},
                NULL);
    call.kernel = KERNEL_pull_filtered;
    call.root = &workspace->filter;
    engine_modes(engine, ANALYSE, &call, &modes);
    state->now.gap = modes.of[0];
  }
  state->whitened.lbfgs.objective.line.rounding = rounding_of_chi2(state);
}

/* Evaluates afresh at the solution, as one step from zero, and forgets the history. */
static void restart(struct state *state, bool is_zero) {
  struct nonlinear *own = &state->nonlinear;
  struct workspace *workspace = &state->workspace;
  workspace_zero(workspace, &workspace->field);
  workspace_zero(workspace, &workspace->filtered);
  if (is_zero) {
    workspace_zero(workspace, &workspace->solution);
    workspace_zero(workspace, &workspace->direction);
    workspace_zero(workspace, &workspace->filtered_direction);
  } else {
    aim(state, &workspace->solution);
  }
  own->direction_norm = 0;
  own->stage_steps = 0;
  own->forward.damping = choose_damping(state);
  own->trial = forward_fit(&own->forward, 1);
  arrive(state, 1, state->whitened.lbfgs.gradient);
  lbfgs_start(&state->whitened.lbfgs);
}

/* A slack below the typical noise changes little. */
static void set_slack(struct state *state, double slack) {
  const double *tally = state->observation.tally;
  state->nonlinear.forward.slack = slack * tally[SUM_W] > tally[CELL_OBSERVED] ? slack : 0;
}

/* A mirror or a shift of the grid can map a few data, or the few modes that an instrument passes,
 * onto themselves. Every iterate then keeps that symmetry, and may end on a saddle. So near the end
 * the field is pushed aside, once, and must settle again. */
static void nudge_near_the_end(struct state *state) {
  struct nonlinear *own = &state->nonlinear;
  struct workspace *workspace = &state->workspace;
  const double allowed_error = state->tolerance * state->now.field_norm;
  if (!own->awaits_nudge || own->forward.slack > 0 || !(sqrt(state->now.gap) < allowed_error)) {
    return;
  }
  own->awaits_nudge = false;
  struct vector *push = &workspace->directions[0];
  draw_whitened_modes(workspace, 0, push);
  aim(state, push);
  double step = fmin(30 * allowed_error, 0.3 * state->now.field_norm) / own->direction_norm;
  for (int i = 0; i < MOST_HALVINGS && !isfinite(along(state, step).change); i++) {
    step /= 2;
  }
  engine_combine(&workspace->engine, &workspace->solution, 2, (const double[]){1, step},
                 (struct vector *[]){&workspace->solution, push});
  restart(state, false);
  state->now.is_provisional = true;
}

static void start(struct state *state, bool resume) {
  struct workspace *workspace = &state->workspace;
  const struct model *model = &state->problem->model;
  /* Nearly exact steps keep the directions conjugate, and are worth it while trials are cheap. */
  const bool trials_are_cheap = !workspace->layout.has_instrument && model->form != FORM_CALLBACKS;
  attach_lbfgs(state, &(struct objective){aim,
                                          arrive,
                                          {state, along, trials_are_cheap ? 0.1 : 0.5, 0, 0},
                                          model->form == FORM_CALLBACKS ? NULL : precondition});
  state->nonlinear = (struct nonlinear){
      .forward = {.model = model, .prior = &state->prior, .workspace = workspace},
      .awaits_nudge = !is_convex(model) && state->observation.tally[CELL_OBSERVED] <= FEW_DATA};
  set_slack(state, resume || model->has_counts || model->is_tangent
                       ? 0
                       : state->prior.constants.first_slack);
  restart(state, !resume);
  nudge_near_the_end(state);
}

static void next_stage(struct state *state) {
  set_slack(state, state->nonlinear.forward.slack / slack_factor);
  restart(state, false);
  state->now.is_provisional = true;
}

static enum step_result iterate(struct state *state) {
  struct nonlinear *own = &state->nonlinear;
  const enum step_result result = lbfgs_iterate(&state->whitened.lbfgs);
  if (result == STEP_TAKEN) {
    nudge_near_the_end(state);
  }
  if (own->forward.slack == 0 || result == STEP_NOT_FINITE) {
    return result;
  }
  const bool has_settled = ++own->stage_steps >= SHORTEST_STAGE &&
                           state->now.step < settled_step * state->now.field_norm;
  if (result == STEP_NO_DESCENT || has_settled || own->stage_steps == LONGEST_STAGE) {
    next_stage(state);
  }
  return STEP_TAKEN;
}

static void finish(struct state *state) {
  struct nonlinear *own = &state->nonlinear;
  struct workspace *workspace = &state->workspace;
  if (own->forward.slack > 0) { /* stopped early; chi2 must be the real one */
    own->forward.slack = 0;
    restart(state, false);
  }
  workspace_copy(workspace, &workspace->field, &workspace->direction);
  forward_signal(&own->forward, &workspace->field, 0);
}

const struct method nonlinear_method = {start, iterate, NULL, finish, .share_of_bound = 1};
