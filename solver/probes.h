/* What a model that is known only by its functions does to a small change of the field.
 *
 * Its derivative is taken to be a slope in each cell and then a transfer function T(|k|). The
 * adjoint of ones gives the slopes, and that of white noise gives T. This is exact for a pointwise
 * model, and near it for a round blur; for any other it costs iterations, and not accuracy. */
#ifndef SOLVER_PROBES_H
#define SOLVER_PROBES_H

#include "model/posterior.h"

/* A stationary linear model: a prior, and the instrument that its tables were built for. */
struct likeness {
  const struct prior *prior;
  const struct instrument *instrument;
};

struct probes *probes_plan(const struct posterior *posterior);

/* For a linearised chain: the problem's prior, with T as one more part of its instrument. `slopes`
 * holds the adjoint of ones, and is replaced if that says little. */
struct likeness probes_measure(struct probes *probes, const struct problem *problem,
                               const struct chain *chain, struct vector *slopes,
                               struct vector *spare);

#endif
