/* Conjugate gradients on the observed cells. They raise the dual, 2 y' d - y' (C + N) y, to min
 * chi2.
 *
 * Taking the mean w' r / w' 1, with w = M 1, out of each residual gives directions that keep the
 * constraint of a free mean, and what was taken adds up to the mean. */
#ifndef SOLVER_CG_DUAL_H
#define SOLVER_CG_DUAL_H

#include "opt/cg.h"
#include "solver/cg/preconditioner.h"
#include "solver/cg/system.h"

struct dual {
  struct wiener_system *system;
  struct cg cg; /* which takes the iterations */

  struct preconditioner preconditioner;
  struct vector *mean_weights;
  double mean_weight_sum; /* 1' M 1 */
  bool is_built, has_lost_fills;
  uint64_t prior_revision, noise_hash; /* that it was built for */

  bool restores_constraint;
  double rounded_squares;   /* |y|^2, summed over the iterations */
  double slope, field_step; /* r' p, and |S B p| */
};

void dual_plan(struct dual *dual, struct wiener_system *system);

/* Whether the system's prior and noise are those of the last start. */
bool dual_is_ready(const struct dual *dual);

/* From zero, or if `resume` from the multiple of y that fits best. */
void dual_start(struct dual *dual, bool resume, double tolerance);

/* If they are lost. An iteration does this itself. */
void dual_restore_fills(struct dual *dual);

/* Forgets the directions, and judges a residual that someone else has written. */
void dual_restart(struct dual *dual);

/* y += the direction, which someone else has written; and then as dual_restart. */
void dual_leap(struct dual *dual);

void dual_snapshot(struct dual *dual, const struct snapshot *file);

/* For any dual, after a step: as in struct iterate. The second adds y' y to a running total. */
double dual_share_of_bound(const struct cg *cg, double gap);
double dual_rounding(double *rounded_squares, double y_y);

#endif
