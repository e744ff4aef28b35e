/* The cells of solver/linearisation.h. Slopes and curvatures are of deviance / 2, by the prediction
 * over the gain. */
#ifndef SOLVER_LINEARISATION_KERNELS_H
#define SOLVER_LINEARISATION_KERNELS_H

#include "model/likelihood_kernels.h"

/* The square of anything smaller, or of its inverse, would leave the range of single precision. */
#define LEAST_WEIGHT ((real)1e-18)

/* From a damping of 1 / (1 + curvature / LEAST_WEIGHT). */
CELL_KERNEL(curvature_of_damping, READS_FLOATS(damping), WRITES(curvature)) {
  arg->curvature[i] = LEAST_WEIGHT * reciprocal((real)arg->damping[i]);
  return 0;
}

/* `cells` holds the prediction, and then the slope. */
KERNEL_ARGUMENTS(weigh, READS(data, noise, inverse_gain), WRITES(curvature), UPDATES(cells),
                 SCALARS(slack))

#define WEIGH_KERNEL(likelihood)                                                                   \
  CELL_KERNEL_WITH(weigh_##likelihood, weigh) {                                                    \
    const real noise = arg->noise[i];                                                              \
    const real gain = reciprocal(arg->inverse_gain[i]);                                            \
    const struct cell_misfit misfit = likelihood(                                                  \
        arg->data[i], noise, arg->slack, where_observed(noise, prediction_of(arg->cells[i])));     \
    arg->cells[i] = gain * misfit.gradient;                                                        \
    arg->curvature[i] = gain * gain * misfit.curvature;                                            \
    return 0;                                                                                      \
  }
WEIGH_KERNEL(gaussian)
WEIGH_KERNEL(poisson)

/* `noise` holds the curvature, and then N = 1 / w. A cell would move by |slope - y| / w, so w is
 * raised to keep that under 1 / caution. At the minimum the slope is y. */
CELL_KERNEL(noise_of_curvature, READS(observed, slope, dual), UPDATES(noise), SCALARS(caution),
            SUMS(w, w_w)) {
  const real pull = arg->caution * (arg->slope[i] - arg->dual[i]);
  const real anywhere = larger(larger(arg->noise[i], LEAST_WEIGHT), larger(pull, -pull));
  const real w = if_observed(arg->observed[i], anywhere);
  arg->noise[i] = reciprocal(w);
  term->w = w;
  term->w_w = product(w, w);
  return 0;
}

#define LINEARISATION_KERNELS(CELL, MODE)                                                          \
  CELL(curvature_of_damping)                                                                       \
  CELL(weigh_gaussian)                                                                             \
  CELL(weigh_poisson)                                                                              \
  CELL(noise_of_curvature)

#endif
