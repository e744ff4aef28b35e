/* The gradient of chi2 over its Gauss-Newton Hessian, for the whitened modes x.
 *
 * Let A be the chain's derivative, and e and 1 / N the slope and curvature of deviance / 2 by the
 * prediction. The gradient is g = x + A' e, the Hessian is H = 1 + A' N^-1 A, and for any y
 *
 *   H^-1 g = u + A' dy,   u = x + A' y,   (A A' + N) dy = N (e - y) - A u.
 *
 * That system is a Wiener filter's, or near one, so conjugate gradients in data space solve it in
 * few iterations. y is kept from one step to the next, which leaves less to solve. */
#ifndef SOLVER_GAUSS_NEWTON_H
#define SOLVER_GAUSS_NEWTON_H

#include "solver/tangent.h"

/* solver/nonlinear.c, with these steps from the start. */
extern const struct method gauss_newton_method;

struct gauss_newton {
  struct posterior system; /* its chain is the first stage, and its field is overwritten */
  struct tangent *tangent; /* A; or NULL if that first stage is */

  /* Sets the system's data to e, and its noise to N, with its range. */
  void (*weigh)(struct gauss_newton *own);
  void *context;

  struct minimiser *inner; /* its unknowns are dy */
  struct vector *dual;     /* y */
  double tolerance;

  /* Of the last solve, if chi2 is quadratic: its fall at x - out, and a bound on what is left
   * there. They are 0 and infinite if rounding has hidden them. */
  double gain, gap;
};

/* After the members up to `context` are set. */
void gauss_newton_plan(struct gauss_newton *own);

/* With the arguments of a method's `start`. Returns whether it goes on from the last solve's y. */
bool gauss_newton_start(struct gauss_newton *own, const struct posterior *posterior, bool resume,
                        double tolerance);

/* The first part of a solve. Sets u, and returns the duality gap, |u|^2 + N (e - y)^2. */
double gauss_newton_pose(struct gauss_newton *own, const struct vector *x, struct vector *u);

/* Sets `out` to H^-1 g, nearly enough that what is left to gain is `accuracy` times the gain. */
void gauss_newton_solve(struct gauss_newton *own, const struct vector *x, double accuracy,
                        struct vector *out);

/* A gradient that has overflowed must still show. */
static inline void tighten_gap(struct iterate *now, double gap) {
  now->gap = isfinite(now->gap) ? fmin(now->gap, gap) : now->gap;
}

void gauss_newton_snapshot(struct gauss_newton *own, const struct snapshot *snapshot);

#endif
