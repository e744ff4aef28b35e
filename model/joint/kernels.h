/* The cells and modes of a joint posterior. */
#ifndef MODEL_JOINT_KERNELS_H
#define MODEL_JOINT_KERNELS_H

#include "engine/kernel.h"

/* Passes on value / N. */
CELL_KERNEL(weigh_by_noise, READS(noise), SUMS(weighted_squares)) {
  const real weighted = value * reciprocal(arg->noise[i]);
  term->weighted_squares = product(value, weighted);
  return weighted;
}

CELL_KERNEL(weigh_cells, READS(noise), UPDATES(cells), SUMS(weighted_squares)) {
  struct weigh_by_noise_sums sums;
  const struct weigh_by_noise_bound by_noise = {arg->noise};
  arg->cells[i] = weigh_by_noise_body(&by_noise, i, arg->cells[i], &sums);
  term->weighted_squares = sums.weighted_squares;
  return 0;
}

CELL_KERNEL(add_constant, UPDATES(cells), SCALARS(constant)) {
  arg->cells[i] += arg->constant;
  return 0;
}

/* The gradient of -x' x / 2, less that of the deviance, which it holds. `at_zero` is the weight of
 * the prior at k = 0. */
MODE_KERNEL(complete_descent, READS(x), UPDATES(descent), SCALARS(at_zero), SUMS(prior, squares)) {
  const real at_zero = arg->at_zero;
  const real pull = (is_zero_mode ? at_zero : 1) * arg->x[i];
  const real descent = -(arg->descent[i] + pull);
  arg->descent[i] = descent;
  term->prior = product(pull, arg->x[i]);
  term->squares = product(descent, descent);
  return 0;
}

MODE_KERNEL(split_off_mean, READS(modes), SUMS(squares, zero_mode)) {
  const real whole = arg->modes[i];
  const real varying = is_zero_mode ? 0 : whole;
  term->squares = product(varying, varying);
  term->zero_mode = whole - varying;
  return 0;
}

MODE_KERNEL(set_zero_mode, UPDATES(modes), SCALARS(constant)) {
  const real constant = arg->constant;
  const real given = arg->modes[i];
  arg->modes[i] = is_zero_mode ? constant : given;
  return 0;
}

#define JOINT_KERNELS(CELL, MODE)                                                                  \
  CELL(weigh_by_noise)                                                                             \
  CELL(weigh_cells)                                                                                \
  CELL(add_constant)                                                                               \
  MODE(complete_descent)                                                                           \
  MODE(split_off_mean)                                                                             \
  MODE(set_zero_mode)

#endif
