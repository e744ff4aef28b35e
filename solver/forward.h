/* A nonlinear model on the grid, its instrument and its likelihood, and their adjoints. */
#ifndef SOLVER_FORWARD_H
#define SOLVER_FORWARD_H

#include "solver/prior.h"

struct forward {
  const struct model *model;
  const struct prior *prior;
  struct workspace *workspace;
  double slack;           /* see solver/nonlinear.c */
  double damping;         /* chi = 1 / (1 + damping times the signal to noise) */
  struct failure failure; /* of the caller's functions, which are not called after one */
};

/* The sums of kernels/model_kernels.h. The last four are 0 for FORM_CALLBACKS. */
struct agreement {
  double deviance, pull_along;
  double chi, ss, su, uu;
};

/* Leaves f(field + step direction) in the workspace's `pull`. */
void forward_signal(struct forward *forward, const struct vector *field, double step);

/* After forward_signal at the workspace's field: keeps what the tangent model needs. */
void forward_slopes(struct forward *forward);

/* To the workspace's `pull`. */
void apply_instrument(struct workspace *workspace);

/* At the workspace's field + step direction. Leaves the pulls there, and the scales. */
struct agreement forward_fit(struct forward *forward, double step);

#endif
