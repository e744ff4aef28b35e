/* The whitened objective, chi2 / 2, for an optimiser other than ours. Arrays hold this rank's part
 * of the modes. The run must have begun from where it is, with a method that lends itself. */
#ifndef SOLVER_EXTERNAL_H
#define SOLVER_EXTERNAL_H

#include "solver/solve.h"

struct external {
  struct run *run;
  const struct objective *objective;
  struct vector *gradient, *move;
  struct vector *accepted; /* the optimiser's last iterate */
  double accepted_mean;
};

void external_start(struct external *external, struct run *run, double *x);

/* NaN where the model is not finite. `gradient` may be NULL. */
double external_evaluate(const struct external *external, const double *x, double *gradient);

/* The optimiser has taken a step to x. */
rec_stop external_accept(struct external *external, const double *x);

#endif
