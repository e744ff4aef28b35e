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
#include "solver/lbfgs_vectors.h"

#include "engine/vector_algebra.h"
#include "model/evaluator.h"
#include "model/simulate.h"
#include "solver/linearisation.h"
#include "solver/nonlinear_kernels.h"
#include "solver/tactics.h"

/* Nearly exact steps keep the directions conjugate, and are worth it while trials are cheap. With
 * them and the preconditioner, further pairs cost more than they gain. */
static const double slope_fraction_if_cheap = 0.1;
static const double slope_fraction_if_dear = 0.5;
enum { HISTORY_IF_CHEAP = 2 };

/* Of any cell in one step, over the field's size. A longer move could overflow an exponential. */
static const double longest_move = 2;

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
  struct minimiser minimiser;
  struct evaluator evaluator;
  struct lbfgs lbfgs;
  struct map_compare_sums here; /* at the iterate */
  double tolerance;
  int64_t stage_steps;
  bool awaits_perturbation;

  struct gauss_newton newton; /* its `inner` is NULL if it is not planned */
  struct tactics tactics;
  double last_step;
};

static struct nonlinear *own_of(struct minimiser *minimiser) {
  return (struct nonlinear *)minimiser;
}

static const double *tally_of(const struct nonlinear *own) {
  return own->minimiser.posterior->term.observation.tally;
}

static void precondition(void *context, struct vector *vector) {
  const struct nonlinear *own = context;
  const struct posterior *posterior = own->minimiser.posterior;
  const struct chain *chain = &posterior->term.chain;
  const struct vector *response = posterior->prior->tables.response;
  const struct vector *first = chain->first->table[0];
  const struct vector *second = chain->first->table[chain_components(chain) - 1];
  struct engine *engine = engine_of_posterior(posterior);
  const double cells = cells_of(posterior);
  const double of_prior = own->here.damping / cells;
  const struct symmetric of_likelihood = {own->here.damped_first / cells,
                                          own->here.damped_cross / cells,
                                          own->here.damped_second / cells};
  engine_modes(
      engine, SYNTHESISE,
      CALL(scale_modes_in, NULL, response, first, second, vector, of_prior, of_likelihood));
  engine_relay(engine, CALL(damp_cells, NULL, .damping = own->evaluator.damping));
  engine_modes(
      engine, ANALYSE,
      CALL(scale_modes_out, NULL, response, first, second, vector, of_prior, of_likelihood));
}

static void solve(void *context, struct vector *out) {
  struct nonlinear *own = context;
  gauss_newton_solve(&own->newton, own->lbfgs.position, own->tactics.accuracy, out);
}

static void limit_step(struct nonlinear *own) {
  const struct posterior *posterior = own->minimiser.posterior;
  const struct iterate *now = &own->minimiser.now;
  const double size = sqrt(posterior->prior->field_variance) + fabs(now->mean) +
                      now->field_norm / sqrt(cells_of(posterior));
  const double largest = own->evaluator.line.largest_cell;
  own->lbfgs.objective.line.longest =
      largest > 0 && !is_quadratic(posterior) ? longest_move * size / largest : 0;
}

static void set_direction(void *context, const struct vector *direction) {
  struct nonlinear *own = context;
  evaluator_set_direction(&own->evaluator, own->lbfgs.position, direction);
  limit_step(own);
}

static struct line_point try_step(void *context, double step) {
  struct nonlinear *own = context;
  if (step == 0) {
    return (struct line_point){.change = 0, .slope = own->lbfgs.slope};
  }
  evaluator_try(&own->evaluator, step);
  const struct line *line = &own->evaluator.line;
  const struct map_compare_sums *trial = &own->evaluator.trial;
  return (struct line_point){
      .change = step * (line->prior_slope + step * line->prior_curvature / 2) +
                (trial->deviance - own->here.deviance) / 2,
      .slope = line->prior_slope + step * line->prior_curvature + trial->slope};
}

/* Of the observed cells. */
static double mean_damping(const struct nonlinear *own) {
  const double observed = tally_of(own)[CELL_OBSERVED];
  const double unobserved = cells_of(own->minimiser.posterior) - observed;
  return (own->here.damping - unobserved) / observed;
}

static void choose_damping(struct nonlinear *own) {
  struct evaluator *evaluator = &own->evaluator;
  evaluator->damping_strength = is_nearly_local(evaluator)
                                    ? local_damping
                                    : fmin(fmax(2 * mean_damping(own), weakest_damping), 1);
}

static void accept(struct nonlinear *own, struct evaluation evaluation, double field_step) {
  own->here = own->evaluator.trial;
  choose_damping(own);
  own->minimiser.now = (struct iterate){.chi2 = evaluation.chi2,
                                        .gap = evaluation.gradient_squares,
                                        .mean = evaluation.mean,
                                        .step = field_step,
                                        .field_norm = evaluation.field_norm,
                                        .rounding = evaluation.cell_gradient_norm / 2,
                                        .is_provisional = own->evaluator.slack > 0};
  own->lbfgs.objective.line.rounding =
      posterior_rounding(own->minimiser.posterior, evaluation.chi2);
}

static void take_step(void *context, double step, struct vector *gradient) {
  struct nonlinear *own = context;
  own->last_step = step;
  accept(own, evaluator_step(&own->evaluator, step, own->lbfgs.position, gradient),
         step * own->evaluator.line.field_norm);
}

static bool suits(const struct model *model) { return !is_linear(model); }

static struct minimiser *plan_for(const struct method *method, struct posterior *posterior,
                                  int history) {
  struct workspace *workspace = posterior->workspace;
  struct nonlinear *own = workspace_state(workspace, sizeof *own);
  evaluator_plan(&own->evaluator, posterior);
  const bool is_cheap = trials_are_one_pass(&own->evaluator);
  own->lbfgs.objective = (struct objective){
      set_direction, take_step,
      .line = {own, try_step, is_cheap ? slope_fraction_if_cheap : slope_fraction_if_dear, 0, 0}};
  own->lbfgs.objective.precondition = is_pointwise(&own->evaluator) ? precondition : NULL;
  own->lbfgs.spare = workspace_vector(workspace, "preconditioner", VECTOR_MODES);
  const bool has_one_component = chain_components(&posterior->term.chain) == 1;
  if (has_one_component || method == &gauss_newton_method) {
    linearisation_plan(&own->newton, &own->evaluator);
  }
  const int usual = is_cheap ? HISTORY_IF_CHEAP : USUAL_HISTORY;
  lbfgs_plan(&own->lbfgs, workspace, history > 0 ? history : usual);
  own->minimiser = (struct minimiser){method, posterior, .unknowns = own->lbfgs.position,
                                      .history = own->lbfgs.history};
  return &own->minimiser;
}

static struct minimiser *plan_lbfgs(struct posterior *posterior, int history) {
  return plan_for(&nonlinear_method, posterior, history);
}

static struct minimiser *plan_newton(struct posterior *posterior, int history) {
  return plan_for(&gauss_newton_method, posterior, history);
}

/* Evaluates afresh at x, and forgets the history. */
static void restart(struct nonlinear *own, bool is_zero) {
  own->stage_steps = 0;
  choose_damping(own);
  accept(own,
         evaluator_evaluate(&own->evaluator, own->lbfgs.position, is_zero, own->lbfgs.gradient), 0);
  lbfgs_start(&own->lbfgs);
  own->tactics.earlier_gap = own->minimiser.now.gap;
}

/* A slack below the typical noise changes little. */
static void set_slack(struct nonlinear *own, double slack) {
  own->evaluator.slack = slack * tally_of(own)[SUM_W] > tally_of(own)[CELL_OBSERVED] ? slack : 0;
}

/* A mirror or a shift of the grid can map a few data, or the few modes that an instrument passes,
 * onto themselves. Every iterate then keeps that symmetry, and may end on a saddle. So near the end
 * the field is pushed aside, once, and must settle again. */
static void perturb_near_the_end(struct nonlinear *own) {
  const struct posterior *posterior = own->minimiser.posterior;
  struct iterate *now = &own->minimiser.now;
  const double allowed_error = own->tolerance * now->field_norm;
  if (!own->awaits_perturbation || own->evaluator.slack > 0 || !(sqrt(now->gap) < allowed_error)) {
    return;
  }
  own->awaits_perturbation = false;
  struct vector *push = own->lbfgs.directions[0]; /* the history is about to be forgotten */
  draw_whitened_modes(posterior, 0, push);
  set_direction(own, push);
  double step =
      fmin(perturbation_in_errors * allowed_error, largest_perturbation * now->field_norm) /
      own->evaluator.line.field_norm;
  for (int i = 0; i < MOST_HALVINGS && !isfinite(try_step(own, step).change); i++) {
    step /= 2;
  }
  vector_add(engine_of_posterior(posterior), own->lbfgs.position, step, push, own->lbfgs.position);
  restart(own, false);
  now->is_provisional = true;
}

static void start(struct minimiser *minimiser, bool resume, double tolerance) {
  struct nonlinear *own = own_of(minimiser);
  struct posterior *posterior = minimiser->posterior;
  evaluator_begin(&own->evaluator, posterior);
  own->here = (struct map_compare_sums){0};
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
  const bool knows_depth = own->newton.inner && is_pointwise(&own->evaluator);
  own->tactics = tactics_at_start(minimiser, knows_depth ? mean_damping(own) : NAN);
  own->tactics.needs_newton |= was_slow || minimiser->method == &gauss_newton_method;
  perturb_near_the_end(own);
}

static void next_stage(struct nonlinear *own) {
  set_slack(own, own->evaluator.slack / slack_factor);
  own->stage_steps = 0;
  evaluator_try(&own->evaluator, 0);
  take_step(own, 0, own->lbfgs.gradient);
  lbfgs_take_up_gradient(&own->lbfgs);
  own->minimiser.now.is_provisional = true;
}

/* After a step; infinite if unknown. The solve's bound from before the step is safer, and even that
 * fails where a model mixes cells: the data can then hold the field to a curved valley, which is
 * far flatter than the Gauss-Newton parabola. */
static double gap_by_newton(const struct nonlinear *own) {
  const struct gauss_newton *newton = &own->newton;
  if (!(fabs(log(own->last_step)) < log(most_trusted_step))) {
    return INFINITY;
  }
  if (tactics_show_parabola(&own->tactics)) {
    return newton->gap + own->tactics.accuracy * newton->gain;
  }
  const bool may_have_valleys = newton->tangent && !own->minimiser.posterior->is_convex;
  return may_have_valleys ? INFINITY : newton->gap + newton->gain;
}

static enum step_result take_newton_step(struct nonlinear *own) {
  const double chi2 = own->minimiser.now.chi2;
  const enum step_result result = lbfgs_iterate(&own->lbfgs);
  if (!has_moved(result)) {
    restart(own, false);
    return lbfgs_iterate_unaided(&own->lbfgs);
  }
  tactics_after_newton_step(&own->tactics, own->newton.gain, chi2 - own->minimiser.now.chi2,
                            own->lbfgs.objective.line.rounding);
  tighten_gap(&own->minimiser.now, gap_by_newton(own));
  return result;
}

static enum step_result take_cheap_step(struct nonlinear *own) {
  const enum step_result result = lbfgs_iterate(&own->lbfgs);
  if (own->newton.inner) {
    tactics_after_cheap_step(&own->tactics, &own->minimiser.now, own->stage_steps, own->tolerance);
  }
  if (own->tactics.needs_newton) {
    lbfgs_start(&own->lbfgs);
  }
  return result;
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct nonlinear *own = own_of(minimiser);
  const double chi2 = minimiser->now.chi2;
  own->stage_steps++;
  own->lbfgs.objective.solve = own->tactics.needs_newton ? solve : NULL;
  const enum step_result result =
      own->tactics.needs_newton ? take_newton_step(own) : take_cheap_step(own);
  if (result == STEP_TAKEN) {
    perturb_near_the_end(own);
  }
  if (own->evaluator.slack == 0 || result == STEP_NOT_FINITE) {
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
  if (own->evaluator.slack > 0) { /* stopped early; chi2 must be the real one */
    own->evaluator.slack = 0;
    restart(own, false);
  }
  posterior_keep_point(minimiser->posterior);
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  static const char *const component_names[MOST_COMPONENTS] = {"field", "filtered"};
  struct nonlinear *own = own_of(minimiser);
  struct evaluator *evaluator = &own->evaluator;
  const struct chain *chain = &minimiser->posterior->term.chain;
  lbfgs_snapshot(&own->lbfgs, file, goes_on);
  SNAPSHOT_NUMBERS(file, "model", &evaluator->slack, &evaluator->damping_strength,
                   &own->here.deviance, &own->here.damping, &own->here.damped_first,
                   &own->here.damped_cross, &own->here.damped_second);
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

static struct loan lend(struct minimiser *minimiser) {
  return lbfgs_loan(&own_of(minimiser)->lbfgs);
}

const struct method nonlinear_method = {.name = "lbfgs",
                                        .suits = suits,
                                        .plan = plan_lbfgs,
                                        .start = start,
                                        .iterate = iterate,
                                        .finish = finish,
                                        .snapshot = snapshot,
                                        .lend = lend,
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
