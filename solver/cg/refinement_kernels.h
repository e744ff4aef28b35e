/* The cells of solver/cg/refinement.h. They run in double, on vectors of floats. The whole of y is
 * `solution` plus of_settled `settled`. */
#ifndef SOLVER_CG_REFINEMENT_KERNELS_H
#define SOLVER_CG_REFINEMENT_KERNELS_H

#include "engine/kernel.h"

#define WHOLE_SOLUTION ((real)arg->solution[i] + arg->of_settled * (real)arg->settled[i])

CELL_KERNEL(load_whole_solution, READS_FLOATS(solution, settled), SCALARS(of_settled)) {
  return WHOLE_SOLUTION;
}

/* r = d - mean - (C + N) y, where `value` is C y, which it also keeps. The dual is y' (d + r). */
CELL_KERNEL(store_true_residual, READS_FLOATS(solution, settled, data, noise),
            WRITES_FLOATS(residual, signal), SCALARS(of_settled, mean), SUMS(dual)) {
  const real y = WHOLE_SOLUTION;
  const real noise = arg->noise[i];
  const real d = (real)arg->data[i] - arg->mean;
  const real r = noise > 0 ? d - value - noise * y : 0;
  arg->residual[i] = (float)r;
  arg->signal[i] = (float)value;
  term->dual = product(y, d + r);
  return 0;
}

CELL_KERNEL(store_floats, WRITES_FLOATS(target)) {
  arg->target[i] = (float)value;
  return 0;
}

/* Keeps the sum, and leaves in `solution` only what `settled` cannot hold of it. */
CELL_KERNEL(settle_solution, UPDATES_FLOATS(solution, settled), SCALARS(of_settled)) {
  const double y = (double)arg->solution[i] + product(arg->of_settled, arg->settled[i]);
  const float rounded = (float)y;
  arg->settled[i] = rounded;
  arg->solution[i] = (float)(y - rounded);
  return 0;
}

#define REFINEMENT_KERNELS(CELL, MODE)                                                             \
  CELL(load_whole_solution)                                                                        \
  CELL(store_true_residual)                                                                        \
  CELL(store_floats)                                                                               \
  CELL(settle_solution)

#endif
