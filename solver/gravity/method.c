/* L-BFGS for a model under gravity. Its initial inverse Hessian is V H^-1 V', where H is that of
 * solver/gravity/wiener.h, and V is solver/gravity/advection.h.
 *
 * A particle feels only the cells around it, so from zero the short waves would lock the long ones
 * into a poor minimum. The large scales are therefore fitted first. The deviance starts with so
 * little weight that only they rise above the noise, and gains more each time the field has
 * settled. */
#include "engine/vector_algebra.h"
#include "solver/descent.h"
#include "solver/gravity/advection.h"
#include "solver/gravity/wiener.h"

/* All of these are empirical. The first weight gives a cell this signal to noise. A stage ends with
 * a step that changes the field by less than this share of it, or after this many. */
static const double first_depth = 0.3;
static const double weight_factor = 1.5;
static const double settled_change = 0.03;
enum { LONGEST_STAGE = 20 };

/* A trial costs as much as an iteration, so the first is nearly always taken. */
static const double slope_fraction = 0.9;
enum { HISTORY = 4 };

/* The gradient lies mostly along the stiffest modes, so the bound from it is far above the error.
 */
static const double share_of_bound = 0.02;

struct gravity_descent {
  struct descent descent;
  struct wiener wiener;
  struct advection advection;
  struct vector *result; /* its x, for the solves of the linearised posterior; or NULL */
  int64_t stage_steps;
};

static struct gravity_descent *own_of(struct minimiser *minimiser) {
  return (struct gravity_descent *)minimiser;
}

static void precondition(void *context, struct vector *modes) {
  struct gravity_descent *own = context;
  const struct minimiser *minimiser = &own->descent.minimiser;
  wiener_set_weight(&own->wiener, own->descent.evaluator.weight);
  advection_follow(&own->advection,
                   minimiser->posterior->is_linearised ? own->result : minimiser->unknowns);
  advection_adjoint(&own->advection, modes);
  wiener_solve(&own->wiener, modes);
  advection_apply(&own->advection, modes);
}

static bool suits(const struct model *model) { return has_gravity(model); }

static struct minimiser *plan(struct posterior *posterior, int history) {
  struct workspace *workspace = posterior->workspace;
  struct gravity_descent *own = workspace_state(workspace, sizeof *own);
  struct lbfgs *lbfgs = &own->descent.lbfgs;
  evaluator_plan(&own->descent.evaluator, posterior);
  lbfgs->objective.line.slope_fraction = slope_fraction;
  lbfgs->objective.precondition = precondition;
  lbfgs->spare = workspace_vector(workspace, "preconditioner", VECTOR_MODES);
  wiener_plan(&own->wiener, posterior);
  advection_plan(&own->advection, posterior, own->wiener.residual);
  descent_plan(&own->descent, &gravity_method, history > 0 ? history : HISTORY);
  if (posterior->prior->layout.samples) {
    own->result = workspace_vector(workspace, "samples", VECTOR_MODES);
  }
  return &own->descent.minimiser;
}

static void set_weight(struct gravity_descent *own, double weight) {
  own->descent.evaluator.weight = fmin(weight, 1);
  own->stage_steps = 0;
  descent_revalue(&own->descent);
}

static void start(struct minimiser *minimiser, bool resume, MAYBE_UNUSED double tolerance) {
  struct gravity_descent *own = own_of(minimiser);
  struct posterior *posterior = minimiser->posterior;
  evaluator_begin(&own->descent.evaluator, posterior);
  wiener_begin(&own->wiener, posterior);
  advection_begin(&own->advection, posterior);
  if (!resume) {
    vector_zero(engine_of_posterior(posterior), minimiser->unknowns);
  }
  own->descent.evaluator.weight = 1;
  descent_restart(&own->descent, !resume);
  wiener_measure(&own->wiener);
  wiener_set_weight(&own->wiener, 1);
  if (!resume && !posterior->is_linearised && own->wiener.typical_depth > first_depth) {
    set_weight(own, first_depth / own->wiener.typical_depth);
  }
}

/* For an optimiser that knows of no stages. */
static struct loan lend(struct minimiser *minimiser) {
  set_weight(own_of(minimiser), 1);
  return descent_lend(minimiser);
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct gravity_descent *own = own_of(minimiser);
  struct iterate *now = &minimiser->now;
  const double weight = own->descent.evaluator.weight;
  const enum step_result result = lbfgs_iterate(&own->descent.lbfgs);
  now->share_of_bound = share_of_bound;
  if (has_moved(result) && !minimiser->posterior->is_linearised) {
    wiener_measure(&own->wiener);
  }
  if (weight == 1 || result == STEP_NOT_FINITE) {
    return result;
  }
  if (result == STEP_NO_DESCENT) { /* the last trial was elsewhere */
    descent_restart(&own->descent, false);
  }
  if (++own->stage_steps == LONGEST_STAGE || now->step <= settled_change * now->field_norm) {
    set_weight(own, weight_factor * weight);
  }
  return STEP_TAKEN;
}

static void finish(struct minimiser *minimiser) {
  struct gravity_descent *own = own_of(minimiser);
  if (own->result && !minimiser->posterior->is_linearised) {
    vector_copy(engine_of_posterior(minimiser->posterior), minimiser->unknowns, own->result);
  }
  posterior_keep_point(minimiser->posterior);
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct gravity_descent *own = own_of(minimiser);
  struct descent *descent = &own->descent;
  lbfgs_snapshot(&descent->lbfgs, file, goes_on);
  SNAPSHOT_NUMBERS(file, "model", &descent->evaluator.weight, &descent->here.deviance,
                   &minimiser->now.share_of_bound);
  own->stage_steps = snapshot_count(file, "stage_steps", own->stage_steps, ANY_COUNT);
  snapshot_vector(file, "field", minimiser->posterior->term.chain.point[0]);
  if (goes_on) {
    snapshot_vector(file, "damping", own->wiener.damping);
  }
}

const struct method gravity_method = {.name = "lbfgs",
                                      .suits = suits,
                                      .plan = plan,
                                      .start = start,
                                      .iterate = iterate,
                                      .finish = finish,
                                      .snapshot = snapshot,
                                      .lend = lend,
                                      .has_mixed_precision = true,
                                      .finest_mixed_tolerance = 5e-4,
                                      .share_of_bound = 1};
