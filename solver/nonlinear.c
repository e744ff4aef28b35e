/* L-BFGS for a nonlinear model, over the whitened modes x, by model/evaluator.h.
 *
 * The initial inverse Hessian is A W A: W damps each cell by its signal to noise, and A each mode
 * by what remains of the mean curvature. That is cheap, but weak on deep or sparse data. So where
 * its pace is slow, solver/gauss_newton.h takes its place; the method "newton" has that from the
 * start.
 *
 * A model with a slack is solved by continuation. At first it costs little for f to lie above a
 * datum, and f >= d is a convex condition where f is log-concave; the slack then shrinks to
 * nothing. */
#include "solver/descent.h"

#include "engine/vector_algebra.h"
#include "model/simulate.h"
#include "solver/linearisation.h"
#include "solver/nonlinear_kernels.h"
#include "solver/tactics.h"

/* Nearly exact steps keep the directions conjugate, and are worth it while trials are cheap. With
 * them and the preconditioner, further pairs cost more than they gain. */
static const double slope_fraction_if_cheap = 0.1;
static const double slope_fraction_if_dear = 0.5;
enum { HISTORY_IF_CHEAP = 2 };

/* A spreads each cell's gradient over its neighbours, which strong damping amplifies in deep data.
 * So the strength follows the mean damping of the observed cells, down to this. */
static const double weakest_damping = 0.2;

/* Where each cell is damped as if it moved alone, this strength serves at any depth. */
static const double local_damping = 0.7;

/* A stage of the continuation ends when a step gains less chi2 than this for each datum, within
 * these counts of steps. The slack then falls by this factor. They are empirical: many small
 * changes lead to better minima than a few large ones, and let the history outlast them. */
static const double settled_gain = 3e-4;
enum { SHORTEST_STAGE = 2, LONGEST_STAGE = 100 };
static const double slack_factor = 1.4;

/* More data than this have no symmetry by chance. A perturbation must be too large to pass for
 * converged, as a multiple of the allowed error, and stay in the basin, as a share of the field. */
enum { FEW_DATA = 256, MOST_HALVINGS = 20 };
static const double perturbation_in_errors = 30;
static const double largest_perturbation = 0.3;

/* A step within this factor of 1 shows that chi2 is near the Gauss-Newton parabola. */
static const double most_trusted_step = 2;

struct nonlinear {
  struct descent descent;
  double tolerance;
  int64_t stage_steps;
  bool awaits_perturbation;

  struct gauss_newton newton; /* its `inner` is NULL if it is not planned */
  struct tactics tactics;
};

static struct nonlinear *own_of(struct minimiser *minimiser) {
  return (struct nonlinear *)minimiser;
}

static const double *tally_of(const struct nonlinear *own) {
  return own->descent.minimiser.posterior->term.observation.tally;
}

/* A slack below the typical noise changes little, and becomes 0. */
static void set_slack(struct nonlinear *own, double slack) {
  const double *tally = tally_of(own);
  own->descent.evaluator.slack = slack * tally[SUM_W] > tally[CELL_OBSERVED] ? slack : 0;
}

static void precondition(void *context, struct vector *vector) {
  const struct nonlinear *own = context;
  const struct posterior *posterior = own->descent.minimiser.posterior;
  const struct chain *chain = &posterior->term.chain;
  const struct vector *response = posterior->prior->tables.response;
  const struct vector *first = chain->first->table[0];
  const struct vector *second = chain->first->table[chain_components(chain) - 1];
  struct engine *engine = engine_of_posterior(posterior);
  const double cells = cells_of(posterior);
  const double of_prior = own->descent.here.damping / cells;
  const struct symmetric of_likelihood = {own->descent.here.damped_first / cells,
                                          own->descent.here.damped_cross / cells,
                                          own->descent.here.damped_second / cells};
  engine_modes(
      engine, SYNTHESISE,
      CALL(scale_modes_in, NULL, response, first, second, vector, of_prior, of_likelihood));
  engine_relay(engine, CALL(damp_cells, NULL, .damping = own->descent.evaluator.damping));
  engine_modes(
      engine, ANALYSE,
      CALL(scale_modes_out, NULL, response, first, second, vector, of_prior, of_likelihood));
}

static void solve(void *context, struct vector *out) {
  struct nonlinear *own = context;
  gauss_newton_solve(&own->newton, own->descent.lbfgs.position, own->tactics.accuracy, out);
}

/* Of the observed cells. */
static double mean_damping(const struct nonlinear *own) {
  const double observed = tally_of(own)[CELL_OBSERVED];
  const double unobserved = cells_of(own->descent.minimiser.posterior) - observed;
  return (own->descent.here.damping - unobserved) / observed;
}

static void choose_damping(struct nonlinear *own) {
  struct evaluator *evaluator = &own->descent.evaluator;
  evaluator->damping_strength = is_nearly_local(evaluator)
                                    ? local_damping
                                    : fmin(fmax(2 * mean_damping(own), weakest_damping), 1);
}

static void take_step(void *context, double step, struct vector *gradient) {
  descent_take_step(context, step, gradient);
  choose_damping(context);
}

static bool suits(const struct model *model) { return !is_linear(model); }

static struct minimiser *plan_for(const struct method *method, struct posterior *posterior,
                                  int history) {
  struct workspace *workspace = posterior->workspace;
  struct nonlinear *own = workspace_state(workspace, sizeof *own);
  evaluator_plan(&own->descent.evaluator, posterior);
  const bool is_cheap = trials_are_one_pass(&own->descent.evaluator);
  own->descent.lbfgs.objective.line.slope_fraction =
      is_cheap ? slope_fraction_if_cheap : slope_fraction_if_dear;
  own->descent.lbfgs.objective.precondition =
      is_pointwise(&own->descent.evaluator) ? precondition : NULL;
  own->descent.lbfgs.spare = workspace_vector(workspace, "preconditioner", VECTOR_MODES);
  const bool has_one_component = chain_components(&posterior->term.chain) == 1;
  if (has_one_component || method == &gauss_newton_method) {
    linearisation_plan(&own->newton, &own->descent.evaluator);
  }
  const int usual = is_cheap ? HISTORY_IF_CHEAP : USUAL_HISTORY;
  descent_plan(&own->descent, method, history > 0 ? history : usual);
  own->descent.lbfgs.objective.take_step = take_step;
  return &own->descent.minimiser;
}

static struct minimiser *plan_lbfgs(struct posterior *posterior, int history) {
  return plan_for(&nonlinear_method, posterior, history);
}

static struct minimiser *plan_newton(struct posterior *posterior, int history) {
  return plan_for(&gauss_newton_method, posterior, history);
}

static void restart(struct nonlinear *own, bool is_zero) {
  own->stage_steps = 0;
  choose_damping(own);
  descent_restart(&own->descent, is_zero);
  choose_damping(own);
  own->tactics.earlier_gap = own->descent.minimiser.now.gap;
}

/* A mirror or a shift of the grid can map a few data, or the few modes that an instrument passes,
 * onto themselves. Every iterate then keeps that symmetry, and may end on a saddle. So near the end
 * the field is pushed aside, once, and must settle again. */
static void perturb_near_the_end(struct nonlinear *own) {
  const struct posterior *posterior = own->descent.minimiser.posterior;
  struct iterate *now = &own->descent.minimiser.now;
  const double allowed_error = own->tolerance * now->field_norm;
  if (!own->awaits_perturbation || own->descent.evaluator.slack > 0 ||
      !(sqrt(now->gap) < allowed_error)) {
    return;
  }
  own->awaits_perturbation = false;
  struct vector *push = own->descent.lbfgs.directions[0]; /* the history is about to be forgotten */
  draw_whitened_modes(posterior, 0, push);
  descent_set_direction(own, push);
  double step =
      fmin(perturbation_in_errors * allowed_error, largest_perturbation * now->field_norm) /
      own->descent.evaluator.line.field_norm;
  for (int i = 0; i < MOST_HALVINGS && !isfinite(descent_try_step(own, step).change); i++) {
    step /= 2;
  }
  vector_add(engine_of_posterior(posterior), own->descent.lbfgs.position, step, push,
             own->descent.lbfgs.position);
  restart(own, false);
  now->is_provisional = true;
}

static void start(struct minimiser *minimiser, bool resume, double tolerance) {
  struct nonlinear *own = own_of(minimiser);
  struct posterior *posterior = minimiser->posterior;
  evaluator_begin(&own->descent.evaluator, posterior);
  own->descent.here = (struct map_compare_sums){0};
  own->tolerance = tolerance;
  own->awaits_perturbation = !posterior->is_convex && tally_of(own)[CELL_OBSERVED] <= FEW_DATA;
  set_slack(own, resume ? 0 : posterior->first_slack);
  const bool is_warm =
      own->newton.inner && gauss_newton_start(&own->newton, posterior, resume, tolerance);
  const bool was_slow = is_warm && own->tactics.needs_newton;
  if (!resume) {
    vector_zero(engine_of_posterior(posterior), minimiser->unknowns);
  }
  restart(own, !resume);
  const bool knows_depth = own->newton.inner && is_pointwise(&own->descent.evaluator);
  own->tactics = tactics_at_start(minimiser, knows_depth ? mean_damping(own) : NAN);
  own->tactics.needs_newton |= was_slow || minimiser->method == &gauss_newton_method;
  perturb_near_the_end(own);
}

static void next_stage(struct nonlinear *own) {
  set_slack(own, own->descent.evaluator.slack / slack_factor);
  own->stage_steps = 0;
  evaluator_try(&own->descent.evaluator, 0);
  descent_revalue(&own->descent);
}

/* After a step; infinite if unknown. The solve's bound from before the step is safer, and even that
 * fails where a model mixes cells: the data can then hold the field to a curved valley, which is
 * far flatter than the Gauss-Newton parabola. */
static double gap_by_newton(const struct nonlinear *own) {
  const struct gauss_newton *newton = &own->newton;
  if (!(fabs(log(own->descent.last_step)) < log(most_trusted_step))) {
    return INFINITY;
  }
  if (tactics_show_parabola(&own->tactics)) {
    return newton->gap + own->tactics.accuracy * newton->gain;
  }
  const bool may_have_valleys = newton->tangent && !own->descent.minimiser.posterior->is_convex;
  return may_have_valleys ? INFINITY : newton->gap + newton->gain;
}

static enum step_result take_newton_step(struct nonlinear *own) {
  const double chi2 = own->descent.minimiser.now.chi2;
  const enum step_result result = lbfgs_iterate(&own->descent.lbfgs);
  if (!has_moved(result)) {
    restart(own, false);
    return lbfgs_iterate_unaided(&own->descent.lbfgs);
  }
  tactics_after_newton_step(&own->tactics, own->newton.gain, chi2 - own->descent.minimiser.now.chi2,
                            own->descent.lbfgs.objective.line.rounding);
  tighten_gap(&own->descent.minimiser.now, gap_by_newton(own));
  return result;
}

static enum step_result take_cheap_step(struct nonlinear *own) {
  const enum step_result result = lbfgs_iterate(&own->descent.lbfgs);
  if (own->newton.inner) {
    tactics_after_cheap_step(&own->tactics, &own->descent.minimiser.now, own->stage_steps,
                             own->tolerance);
  }
  if (own->tactics.needs_newton) {
    lbfgs_start(&own->descent.lbfgs);
  }
  return result;
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct nonlinear *own = own_of(minimiser);
  const double chi2 = minimiser->now.chi2;
  own->stage_steps++;
  own->descent.lbfgs.objective.solve = own->tactics.needs_newton ? solve : NULL;
  const enum step_result result =
      own->tactics.needs_newton ? take_newton_step(own) : take_cheap_step(own);
  if (result == STEP_TAKEN) {
    perturb_near_the_end(own);
  }
  if (own->descent.evaluator.slack == 0 || result == STEP_NOT_FINITE) {
    return result;
  }
  const double gain = (chi2 - minimiser->now.chi2) / tally_of(own)[CELL_OBSERVED];
  const bool has_settled = own->stage_steps >= SHORTEST_STAGE && gain < settled_gain;
  if (result == STEP_NO_DESCENT || has_settled || own->stage_steps == LONGEST_STAGE) {
    next_stage(own);
  }
  return STEP_TAKEN;
}

static void finish(struct minimiser *minimiser) {
  struct nonlinear *own = own_of(minimiser);
  if (own->descent.evaluator.slack > 0) { /* stopped early; chi2 must be the real one */
    own->descent.evaluator.slack = 0;
    restart(own, false);
  }
  posterior_keep_point(minimiser->posterior);
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  static const char *const component_names[MOST_COMPONENTS] = {"field", "filtered"};
  struct nonlinear *own = own_of(minimiser);
  struct evaluator *evaluator = &own->descent.evaluator;
  const struct chain *chain = &minimiser->posterior->term.chain;
  lbfgs_snapshot(&own->descent.lbfgs, file, goes_on);
  SNAPSHOT_NUMBERS(file, "model", &evaluator->slack, &evaluator->damping_strength,
                   &own->descent.here.deviance, &own->descent.here.damping,
                   &own->descent.here.damped_first, &own->descent.here.damped_cross,
                   &own->descent.here.damped_second);
  own->stage_steps = snapshot_count(file, "stage_steps", own->stage_steps, ANY_COUNT);
  if (snapshot_has(file, "awaits_nudge")) {
    own->awaits_perturbation = snapshot_count(file, "awaits_nudge", own->awaits_perturbation, 1);
  }
  if (goes_on && own->newton.inner) {
    tactics_snapshot(&own->tactics, file);
    gauss_newton_snapshot(&own->newton, file);
  }
  for (int i = 0; i < MOST_COMPONENTS && chain->point[i]; i++) {
    snapshot_vector(file, component_names[i], chain->point[i]);
  }
  if (goes_on && evaluator->damping) {
    snapshot_vector(file, "damping", evaluator->damping);
  }
  if (goes_on && !lbfgs_snapshot_has_history(file)) { /* nor is its slack the same as ours */
    restart(own, false);
  }
}

const struct method nonlinear_method = {.name = "lbfgs",
                                        .suits = suits,
                                        .plan = plan_lbfgs,
                                        .start = start,
                                        .iterate = iterate,
                                        .finish = finish,
                                        .snapshot = snapshot,
                                        .lend = descent_lend,
                                        .doubts_saved_verdict = true,
                                        .share_of_bound = 1};

const struct method gauss_newton_method = {.name = "newton",
                                           .suits = suits,
                                           .plan = plan_newton,
                                           .start = start,
                                           .iterate = iterate,
                                           .finish = finish,
                                           .snapshot = snapshot,
                                           .doubts_saved_verdict = true,
                                           .share_of_bound = 1};
