/* Tables of a smoothed field, as gravity's preconditioner needs them. */
#ifndef SOLVER_GRAVITY_SMOOTHING_H
#define SOLVER_GRAVITY_SMOOTHING_H

#include "model/posterior.h"

struct smoothing {
  double width;       /* of a Gaussian, in cells */
  bool has_redshifts; /* and so the boost 1 + f mu^2 of Kaiser (1987) */
};

/* Sets `product` to the table times that. Returns the covariance, in a cell, of a field with those
 * amplitudes and of its copy under the model's filter. */
struct symmetric tabulate_smoothed(const struct posterior *posterior, const struct vector *table,
                                   struct smoothing smoothing, const struct vector *product);

#endif
