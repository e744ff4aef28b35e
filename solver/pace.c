/* The constants are empirical. */
#include "solver/pace.h"

#include <math.h>

/* Data that damp the observed cells to less than this are too deep for cheap steps to help. */
static const double damping_of_deep_data = 0.02;

/* Cheap steps are judged over a period. They end if the solve would need more than the second
 * number at that pace, which is about what Gauss-Newton steps cost in all. */
enum { PERIOD = 10, MOST_CHEAP_STEPS = 60 };

/* A Gauss-Newton step may be this much rougher than the last one was in foretelling its gain,
 * within the two limits. */
static const double roughness_for_surprise = 3;
static const double roughest_solve = 0.5;
static const double finest_solve = 1e-3;

struct pace pace_at_start(const struct iterate *now, double damping) {
  return (struct pace){damping < damping_of_deep_data, roughest_solve, now->gap};
}

/* The gap must fall to about the square of the allowed error. */
void pace_after_cheap_step(struct pace *pace, const struct iterate *now, int64_t steps,
                           double tolerance) {
  if (steps % PERIOD == 0) {
    const double to_fall = log(now->gap / pow(tolerance * now->field_norm, 2));
    const double fallen = log(pace->earlier_gap / now->gap);
    pace->needs_newton = to_fall * PERIOD > fallen * MOST_CHEAP_STEPS || fallen < 0;
    pace->earlier_gap = now->gap;
  }
}

void pace_after_newton_step(struct pace *pace, double foretold, double gained, double rounding) {
  if (foretold * finest_solve > rounding) {
    const double surprise = fabs(gained / foretold - 1);
    pace->accuracy = fmin(fmax(roughness_for_surprise * surprise, finest_solve), roughest_solve);
  }
}

void pace_snapshot(struct pace *pace, const struct snapshot *snapshot) {
  if (snapshot_has(snapshot, "pace")) {
    pace->needs_newton = snapshot_count(snapshot, "needs_newton", pace->needs_newton, 1);
    SNAPSHOT_NUMBERS(snapshot, "pace", &pace->earlier_gap, &pace->accuracy);
  }
}
