/* L-BFGS for a model under gravity. Its initial inverse Hessian is V H^-1 V', where H is that of
 * solver/gravity/wiener.h, and V is solver/gravity/advection.h.
 * It fits the large scales first, by solver/gravity/continuation.h. */
#include "engine/vector_algebra.h"
#include "solver/descent.h"
#include "solver/gravity/advection.h"
#include "solver/gravity/continuation.h"
#include "solver/gravity/wiener.h"

struct gravity_descent {
  struct descent descent;
  struct wiener wiener;
  struct advection advection;
  struct continuation continuation;
};

static struct gravity_descent *own_of(struct minimiser *minimiser) {
  return (struct gravity_descent *)minimiser;
}

static void precondition(void *context, struct vector *modes) {
  struct gravity_descent *own = context;
  const struct minimiser *minimiser = &own->descent.minimiser;
  wiener_set_weight(&own->wiener, own->descent.evaluator.weight);
  if (minimiser->posterior->is_linearised) { /* it has no curved valleys to follow */
    wiener_solve(&own->wiener, modes);
    return;
  }
  advection_follow(&own->advection, minimiser->unknowns);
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
  lbfgs->objective.line.slope_fraction = SLOPE_FRACTION_UNDER_GRAVITY;
  lbfgs->objective.precondition = precondition;
  lbfgs->spare = workspace_vector(workspace, "preconditioner", VECTOR_MODES);
  wiener_plan(&own->wiener, posterior);
  advection_plan(&own->advection, posterior, own->wiener.residual);
  descent_plan(&own->descent, &gravity_method, history > 0 ? history : HISTORY_UNDER_GRAVITY);
  return &own->descent.minimiser;
}

static void take_up_weight(struct gravity_descent *own) {
  if (own->descent.evaluator.weight != own->continuation.weight) {
    own->descent.evaluator.weight = own->continuation.weight;
    descent_revalue(&own->descent);
  }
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
  const bool has_stages = !resume && !posterior->is_linearised;
  own->continuation = continuation_start(has_stages ? own->wiener.typical_depth : 0);
  take_up_weight(own);
}

/* For an optimiser that knows of no stages. */
static struct loan lend(struct minimiser *minimiser) {
  own_of(minimiser)->continuation = continuation_start(0);
  take_up_weight(own_of(minimiser));
  return descent_lend(minimiser);
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct gravity_descent *own = own_of(minimiser);
  struct iterate *now = &minimiser->now;
  const enum step_result result = lbfgs_iterate(&own->descent.lbfgs);
  now->share_of_bound = SHARE_UNDER_GRAVITY;
  if (has_moved(result) && !minimiser->posterior->is_linearised) {
    wiener_measure(&own->wiener);
  }
  if (own->continuation.weight == 1 || result == STEP_NOT_FINITE) {
    return result;
  }
  if (result == STEP_NO_DESCENT) { /* the last trial was elsewhere */
    descent_restart(&own->descent, false);
  }
  if (continuation_advance(&own->continuation, now)) {
    take_up_weight(own);
  }
  return STEP_TAKEN;
}

static void finish(struct minimiser *minimiser) { posterior_keep_point(minimiser->posterior); }

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct gravity_descent *own = own_of(minimiser);
  struct descent *descent = &own->descent;
  lbfgs_snapshot(&descent->lbfgs, file, goes_on);
  SNAPSHOT_NUMBERS(file, "model", &descent->here.deviance, &minimiser->now.share_of_bound);
  continuation_snapshot(&own->continuation, file);
  descent->evaluator.weight = own->continuation.weight;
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
                                      .finest_mixed_tolerance = FINEST_MIXED_UNDER_GRAVITY,
                                      .share_of_bound = 1};
