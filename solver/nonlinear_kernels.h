/* The initial inverse Hessian of solver/nonlinear.c, A W A. */
#ifndef SOLVER_NONLINEAR_KERNELS_H
#define SOLVER_NONLINEAR_KERNELS_H

#include "model/pointwise_kernels.h"

/* Below this a mode is pinned, and any scale will do. */
#define PINNED_CURVATURE ((real)1e-30)

/* `first` and `second` are the tables of the chain's first multiplier, and `response` is the first
 * times the instrument. The scalars are means over the cells, damped by W. */
#define MODE_SCALE_TABLES TABLES(response, first, second)
#define MEAN_CURVATURES SCALARS(of_prior), SCALAR_STRUCT(struct symmetric of_likelihood)

/* A. Any values would do, so it is in single precision. */
INLINE real mode_scale_of(real response, real first, real second, real of_prior,
                          struct symmetric of_likelihood) {
  const real ratio = second * reciprocal(first);
  const real likelihood = contract(of_likelihood, (struct symmetric){1, ratio, ratio * ratio});
  const real curvature = of_prior + response * response * larger(likelihood, 0);
  return 1 / sqrtf((float)(curvature > PINNED_CURVATURE ? curvature : 1));
}

#define MODE_SCALE                                                                                 \
  mode_scale_of(arg->response[entry], arg->first[entry], arg->second[entry],                       \
                is_zero_mode ? 0 : arg->of_prior, arg->of_likelihood)

MODE_KERNEL(scale_modes_in, MODE_SCALE_TABLES, READS(source), MEAN_CURVATURES) {
  return MODE_SCALE * arg->source[i];
}

CELL_KERNEL(damp_cells, READS_FLOATS(damping)) { return (real)arg->damping[i] * value; }

MODE_KERNEL(scale_modes_out, MODE_SCALE_TABLES, WRITES(target), MEAN_CURVATURES) {
  arg->target[i] = MODE_SCALE * value;
  return 0;
}

#define NONLINEAR_KERNELS(CELL, MODE)                                                              \
  MODE(scale_modes_in)                                                                             \
  CELL(damp_cells)                                                                                 \
  MODE(scale_modes_out)

#endif
