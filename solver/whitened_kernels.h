/* The cells of solver/whitened.c. The residual e is data less model, m is the model's change along
 * the search direction, and w = 1 / N. */
#ifndef SOLVER_WHITENED_KERNELS_H
#define SOLVER_WHITENED_KERNELS_H

#include "engine/kernel.h"

CELL_KERNEL(store_change, READS(noise, residual), WRITES(change), SUMS(w_m_m, w_m, w_m_e)) {
  const real weighted = value * reciprocal(arg->noise[i]);
  term->w_m_m = product(value, weighted);
  term->w_m = weighted;
  term->w_m_e = product(arg->residual[i], weighted);
  arg->change[i] = value;
  return 0;
}

/* e -= shift + step m, and passes on -w e, the gradient by the model. */
CELL_KERNEL(load_residual, READS(noise, change), UPDATES(residual), SCALARS(step, shift),
            SUMS(w_e_e, w_e, w_w_e_e)) {
  const real noise = arg->noise[i];
  const real moved = arg->residual[i] - arg->shift - arg->step * arg->change[i];
  const real e = noise > 0 ? moved : 0;
  const real weighted = e * reciprocal(noise);
  arg->residual[i] = e;
  term->w_e_e = product(e, weighted);
  term->w_e = weighted;
  term->w_w_e_e = product(weighted, weighted);
  return -weighted;
}

/* The same gradient, as a vector. */
CELL_KERNEL(weigh_residual, READS(noise, residual), WRITES(gradient)) {
  arg->gradient[i] = -arg->residual[i] * reciprocal(arg->noise[i]);
  return 0;
}

#define WHITENED_KERNELS(CELL, MODE)                                                               \
  CELL(store_change)                                                                               \
  CELL(load_residual)                                                                              \
  CELL(weigh_residual)

#endif
