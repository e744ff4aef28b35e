/* The cells of solver/cg/salvage.c. `value` is the model m = C y. */
#ifndef SOLVER_CG_SALVAGE_KERNELS_H
#define SOLVER_CG_SALVAGE_KERNELS_H

#include "engine/kernel.h"

/* d is the data less the present mean: r + N y + m. */
CELL_KERNEL(sum_fit, READS(residual, noise, solution), SCALARS(shift, added_noise),
            SUMS(w, w_m, w_d, w_m_m, w_m_d, w_d_d)) {
  const real w = reciprocal(arg->noise[i] > 0 ? arg->noise[i] + arg->added_noise : 0);
  const real d = arg->residual[i] - arg->shift + arg->noise[i] * arg->solution[i] + value;
  term->w = w;
  term->w_m = product(w, value);
  term->w_d = product(w, d);
  term->w_m_m = product(w * value, value);
  term->w_m_d = product(w * value, d);
  term->w_d_d = product(w * d, d);
  return 0;
}

/* The field's power at each mode, were the whole grid observed with this noise. */
MODE_KERNEL(sum_wiener_power, TABLES(response, root), SCALARS(noise), SUMS(parts, power)) {
  const real signal = arg->response[entry] * arg->response[entry];
  term->parts = 1;
  term->power = product(arg->root[entry] * arg->root[entry], signal / (signal + arg->noise));
  return 0;
}

/* y loses that share, and the residual gains it. */
CELL_KERNEL(shrink_solution, READS(noise), UPDATES(solution, residual), SCALARS(lost)) {
  const real y = arg->solution[i];
  const real noise = arg->noise[i];
  arg->residual[i] += noise > 0 ? arg->lost * (value + noise * y) : 0;
  arg->solution[i] = y - arg->lost * y;
  return 0;
}

#define SALVAGE_KERNELS(CELL, MODE)                                                                \
  CELL(sum_fit)                                                                                    \
  MODE(sum_wiener_power)                                                                           \
  CELL(shrink_solution)

#endif
