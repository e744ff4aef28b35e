/* The Wiener filter that gravity's problem becomes if the particles hardly move. Its Hessian, over
 * the whitened modes, is
 *
 *   H = 1 + T C T,
 *
 * where T is sqrt(S) times the instrument, the clouds' window and the boost of redshift space, and
 * C is the data's weight in each cell, times the squared slope of the model. C holds the mask.
 *
 * A few steps of conjugate gradients solve it. Their preconditioner is A W A: W damps each cell by
 * its signal to noise, and A each mode by what remains of the mean curvature. */
#ifndef SOLVER_GRAVITY_WIENER_H
#define SOLVER_GRAVITY_WIENER_H

#include "model/posterior.h"
#include "opt/cg.h"

struct wiener {
  const struct posterior *posterior;
  struct vector *transfer;     /* T */
  struct vector *damping;      /* 1 / (1 + signal to noise), as the last measure left it */
  struct symmetric covariance; /* in a cell, of the components that the model's map takes */
  double weight;               /* on C */
  double mean_damping;         /* under that weight */
  double typical_depth;        /* the signal to noise, without it, of the cells that count most */

  struct cg cg;
  struct vector *solution, *residual, *direction, *image; /* the last also holds z */
  double first_rho, slope;
};

/* It works in gravity's spare vectors. */
void wiener_plan(struct wiener *own, const struct posterior *posterior);

/* Before each solve of the posterior, or of its linearisation. */
void wiener_begin(struct wiener *own, const struct posterior *posterior);

/* Finds C, where the chain was last applied. */
void wiener_measure(struct wiener *own);

/* After that, and whenever the weight changes. */
void wiener_set_weight(struct wiener *own, double weight);

/* modes = H^-1 modes, roughly. */
void wiener_solve(struct wiener *own, struct vector *modes);

#endif
