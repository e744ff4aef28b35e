/* The constants are empirical. */
#include "solver/tactics.h"

#include "solver/tangent.h"

#include <math.h>

/* About what a solve by Gauss-Newton steps costs, in cheap steps. Their inner systems are harder
 * under an instrument, and most of all under one that cuts modes out. */
enum { PLAIN_COST = 60, COST_UNDER_A_BLUR = 180, COST_UNDER_A_CUT = 6000 };

/* Cheap steps are judged this many times within that cost. */
enum { PERIODS = 6 };

/* A Gauss-Newton step may be this much rougher than the last one was in foretelling its gain,
 * within the two limits. */
static const double roughness_for_surprise = 3;
static const double roughest_solve = 0.5;
static const double finest_solve = 1e-3;

/* Steps that earn a finer accuracy than this show that chi2 is as good as quadratic, unless any has
 * gained less than this share of what it foretold. */
static const double accuracy_on_a_parabola = 0.01;
static const double least_gain_on_a_parabola = 0.9;

static int cost_of_newton(const struct problem *problem) {
  const struct instrument *instrument = &problem->model.instrument;
  if (!has_instrument(instrument)) {
    return PLAIN_COST;
  }
  return is_blur(instrument, &problem->grid) ? COST_UNDER_A_BLUR : COST_UNDER_A_CUT;
}

/* Cheap steps would take about 1 / damping. Without a damping they are too weak to wait long for.
 */
struct tactics tactics_at_start(const struct minimiser *minimiser, double damping) {
  const int cost = isnan(damping) ? PLAIN_COST : cost_of_newton(minimiser->posterior->problem);
  return (struct tactics){cost, damping * cost < 1, false,
                          is_quadratic(minimiser->posterior) ? finest_solve : roughest_solve,
                          minimiser->now.gap};
}

/* The gap must fall to about the square of the allowed error. */
void tactics_after_cheap_step(struct tactics *tactics, const struct iterate *now, int64_t steps,
                              double tolerance) {
  if (steps % (tactics->cost / PERIODS) == 0) {
    const double to_fall = log(now->gap / pow(tolerance * now->field_norm, 2));
    const double fallen = log(tactics->earlier_gap / now->gap);
    tactics->needs_newton = to_fall > PERIODS * fallen || fallen < 0;
    tactics->earlier_gap = now->gap;
  }
}

void tactics_after_newton_step(struct tactics *tactics, double foretold, double gained,
                               double rounding) {
  if (foretold * finest_solve > rounding) {
    tactics->is_curved |= gained < least_gain_on_a_parabola * foretold;
    const double surprise = fabs(gained / foretold - 1);
    tactics->accuracy = fmin(fmax(roughness_for_surprise * surprise, finest_solve), roughest_solve);
  }
}

bool tactics_show_parabola(const struct tactics *tactics) {
  return !tactics->is_curved && tactics->accuracy < accuracy_on_a_parabola;
}

void tactics_snapshot(struct tactics *tactics, const struct snapshot *snapshot) {
  if (snapshot_has(snapshot, "pace")) {
    tactics->needs_newton = snapshot_count(snapshot, "needs_newton", tactics->needs_newton, 1);
    tactics->is_curved = snapshot_count(snapshot, "is_curved", tactics->is_curved, 1);
    SNAPSHOT_NUMBERS(snapshot, "pace", &tactics->earlier_gap, &tactics->accuracy);
  }
}
