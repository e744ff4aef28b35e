/* The cells of solver/gauss_newton.h. `dual` is y, and w = 1 / N. */
#ifndef SOLVER_GAUSS_NEWTON_KERNELS_H
#define SOLVER_GAUSS_NEWTON_KERNELS_H

#include "engine/kernel.h"

/* y -= along_weights w on the observed cells, and is 0 elsewhere. */
CELL_KERNEL(confine_dual, READS(noise), UPDATES(dual), SCALARS(along_weights), SUMS(y)) {
  const real moved = arg->dual[i] - arg->along_weights * reciprocal(arg->noise[i]);
  const real y = arg->noise[i] > 0 ? moved : 0;
  arg->dual[i] = y;
  term->y = y;
  return 0;
}

/* From e to d = N (e - y) - A u, where `image` is A u. The first sum is of N (e - y)^2. */
CELL_KERNEL(right_hand_side, READS(noise, dual, image), UPDATES(data), SUMS(mismatch, w_d)) {
  const real noise = arg->noise[i];
  const real mismatch = arg->data[i] - arg->dual[i];
  const real anywhere = noise * mismatch - arg->image[i];
  const real d = noise > 0 ? anywhere : 0;
  arg->data[i] = d;
  term->mismatch = product(mismatch, noise * mismatch);
  term->w_d = d * reciprocal(noise);
  return 0;
}

#define GAUSS_NEWTON_KERNELS(CELL, MODE)                                                           \
  CELL(confine_dual)                                                                               \
  CELL(right_hand_side)

#endif
