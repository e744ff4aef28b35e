/* The prior's sums over the whitened modes x, in the same passes as the chain's first multiplier.
 * `factor` is that multiplier's table, and `root` is sqrt(S). */
#ifndef MODEL_POSTERIOR_KERNELS_H
#define MODEL_POSTERIOR_KERNELS_H

#include "engine/kernel.h"

/* Divides by the table, except on the modes that it pins to zero. */
MODE_KERNEL(whiten, TABLES(root), WRITES(x)) {
  arg->x[i] = value * reciprocal(arg->root[entry]);
  return 0;
}

/* Passes on the multiplier's image of a search direction d. The prior says nothing of k = 0, which
 * is either free or pinned by the tables. */
MODE_KERNEL(colour_direction, TABLES(factor, root), READS(direction, x),
            SUMS(prior_curvature, prior_slope, field_squares)) {
  const real d = arg->direction[i];
  const real under_prior = is_zero_mode ? 0 : d;
  term->prior_curvature = product(under_prior, d);
  term->prior_slope = product(under_prior, arg->x[i]);
  term->field_squares = product(arg->root[entry] * d, arg->root[entry] * d);
  return arg->factor[entry] * d;
}

/* The gradient of chi2 / 2, where `value` is that of deviance / 2 by the multiplier's output. */
MODE_KERNEL(posterior_gradient, TABLES(factor, root), READS(x), WRITES(gradient),
            SUMS(prior, field_squares, gradient_squares, zero_mode)) {
  const real whole = arg->x[i];
  const real x = is_zero_mode ? 0 : whole;
  const real root = arg->root[entry];
  const real gradient = x + arg->factor[entry] * value;
  arg->gradient[i] = gradient;
  term->prior = product(x, x);
  term->field_squares = product(root * x, root * x);
  term->gradient_squares = product(gradient, gradient);
  term->zero_mode = root * (whole - x);
  return 0;
}

/* The 16th root of the sum is about the largest value, and needs no maximum over the threads. */
CELL_KERNEL(store_direction, WRITES(direction), SUMS(sixteenth_powers)) {
  const double fourth = product(value, value) * product(value, value);
  arg->direction[i] = value;
  term->sixteenth_powers = fourth * fourth * (fourth * fourth);
  return 0;
}

/* Moves the point, and passes on the gradient there. */
CELL_KERNEL(load_gradient, READS(gradient, direction), UPDATES(point), SCALARS(step, weight),
            SUMS(squares)) {
  const real gradient = arg->weight * arg->gradient[i];
  arg->point[i] += arg->step * arg->direction[i];
  term->squares = product(gradient, gradient);
  return gradient;
}

#define POSTERIOR_KERNELS(CELL, MODE)                                                              \
  MODE(whiten)                                                                                     \
  MODE(colour_direction)                                                                           \
  MODE(posterior_gradient)                                                                         \
  CELL(store_direction)                                                                            \
  CELL(load_gradient)

#endif
