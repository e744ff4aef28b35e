/* Large scales first. A particle feels only the cells around it, so from zero the short waves would
 * lock the long ones into a poor minimum. The deviance therefore starts with so little weight that
 * only the long waves rise above the noise, and gains more each time the field has settled. */
#ifndef SOLVER_GRAVITY_CONTINUATION_H
#define SOLVER_GRAVITY_CONTINUATION_H

#include "solver/method.h"

/* What both of gravity's methods take. A trial costs as much as an iteration, so the line search
 * nearly always accepts the first. The gradient lies mostly along the stiffest modes, so the bound
 * that it gives is far above the error. Single precision reaches an error of about 2e-4. */
#define SLOPE_FRACTION_UNDER_GRAVITY 0.9
#define SHARE_UNDER_GRAVITY 0.02
#define FINEST_MIXED_UNDER_GRAVITY 5e-4
enum { HISTORY_UNDER_GRAVITY = 4 };

struct continuation {
  double weight;      /* of the deviance */
  double recent_step; /* the last, unless one shortly before it was far longer */
  int64_t stage_steps;
};

/* For data whose cells have this signal to noise. With 0 it has the whole weight at once. */
struct continuation continuation_start(double depth);

/* After a step under a weight below 1. Returns whether it has raised the weight. */
bool continuation_advance(struct continuation *own, const struct iterate *now);

void continuation_snapshot(struct continuation *own, const struct snapshot *snapshot);

#endif
