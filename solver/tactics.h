/* How a nonlinear solve is going, and so what its next step should be: a cheap one of L-BFGS, or a
 * Gauss-Newton step of some accuracy. */
#ifndef SOLVER_TACTICS_H
#define SOLVER_TACTICS_H

#include "solver/method.h"

struct tactics {
  int cost; /* of a solve by Gauss-Newton steps, in cheap ones */
  bool needs_newton;
  bool is_curved;     /* a step has gained far less than it would on a parabola */
  double accuracy;    /* for gauss_newton_solve */
  double earlier_gap; /* at the start of a period of cheap steps */
};

/* `damping` is the mean over the observed cells of 1 / (1 + signal to noise), or NaN if unknown. */
struct tactics tactics_at_start(const struct minimiser *minimiser, double damping);

/* After so many cheap steps. */
void tactics_after_cheap_step(struct tactics *tactics, const struct iterate *now, int64_t steps,
                              double tolerance);

/* The falls of chi2 that the solve foretold and that the step brought; and what rounding explains.
 */
void tactics_after_newton_step(struct tactics *tactics, double foretold, double gained,
                               double rounding);

bool tactics_show_parabola(const struct tactics *tactics);

void tactics_snapshot(struct tactics *tactics, const struct snapshot *snapshot);

#endif
