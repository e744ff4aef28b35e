/* The cells and modes of this folder's methods. `norm` is the length of a column of L, by which a
 * change of x counts in the field. */
#ifndef SOLVER_JOINT_KERNELS_H
#define SOLVER_JOINT_KERNELS_H

#include "engine/kernel.h"

/* p = z + keep p, and q becomes the prior's part of H p. `at_zero` is that prior's weight at k = 0.
 */
MODE_KERNEL(normal_direction, READS(preconditioned, residual), UPDATES(direction), WRITES(image),
            SCALARS(keep, at_zero), SUMS(p_q, p_r)) {
  const real at_zero = arg->at_zero;
  const real p = arg->preconditioned[i] + arg->keep * arg->direction[i];
  const real q = (is_zero_mode ? at_zero : 1) * p;
  arg->direction[i] = p;
  arg->image[i] = q;
  term->p_q = product(p, q);
  term->p_r = product(p, arg->residual[i]);
  return 0;
}

/* x += step p */
MODE_KERNEL(advance_modes, TABLES(norm), READS(direction), UPDATES(x), SCALARS(step),
            SUMS(step_squares, field_squares)) {
  const real norm = arg->norm[entry];
  const real change = arg->step * arg->direction[i];
  const real x = arg->x[i] + change;
  const real field = is_zero_mode ? 0 : norm * x;
  arg->x[i] = x;
  term->step_squares = product(norm * change, norm * change);
  term->field_squares = product(field, field);
  return 0;
}

/* The same, and r -= step q. */
MODE_KERNEL(normal_step, TABLES(norm), READS(direction, image), UPDATES(x, residual), SCALARS(step),
            SUMS(step_squares, field_squares, r_r)) {
  const struct advance_modes_bound advance = {arg->norm, arg->direction, arg->x, arg->step};
  struct advance_modes_sums sums;
  advance_modes_body(&advance, i, 0, &sums, entry, is_zero_mode);
  const real r = arg->residual[i] - arg->step * arg->image[i];
  arg->residual[i] = r;
  term->step_squares = sums.step_squares;
  term->field_squares = sums.field_squares;
  term->r_r = product(r, r);
  return 0;
}

/* Between a variance and a weight, either way. Anything that is not positive is unobserved. */
CELL_KERNEL(load_reciprocal, READS(source)) { return reciprocal(arg->source[i]); }

CELL_KERNEL(store_reciprocal, WRITES(target)) {
  arg->target[i] = reciprocal(value);
  return 0;
}

CELL_KERNEL(square_cells, SCALARS(scale)) { return arg->scale * value * value; }

/* Convolves with the even part of a kernel, given by its modes, whose scale is that of the modes of
 * a point. Both lie in the real parts, and the point's are at least `least_point`. */
MODE_KERNEL(add_convolution, READS(kernel, point), UPDATES(total), SCALARS(least_point)) {
  arg->total[i] += arg->kernel[i & ~1] / larger(arg->point[i & ~1], arg->least_point) * value;
  return 0;
}

/* `value` is the data's part, which rounding can leave below 0. */
CELL_KERNEL(store_curvatures, WRITES(curvatures), SCALARS(of_prior, scale)) {
  arg->curvatures[i] = arg->scale * (arg->of_prior + larger(value, 0));
  return 0;
}

/* p -= along / N, which takes a free mean's constraint out of it; and passes on p. */
CELL_KERNEL(project_direction, READS(noise, residual), UPDATES(direction), SCALARS(along, shift),
            SUMS(p_noise_p, p_r)) {
  const real p = arg->direction[i] - arg->along * reciprocal(arg->noise[i]);
  arg->direction[i] = p;
  term->p_noise_p = product(p, arg->noise[i] * p);
  term->p_r = product(p, arg->residual[i] - arg->shift);
  return p;
}

#define JOINT_METHOD_KERNELS(CELL, MODE)                                                           \
  MODE(normal_direction)                                                                           \
  MODE(advance_modes)                                                                              \
  MODE(normal_step)                                                                                \
  CELL(load_reciprocal)                                                                            \
  CELL(store_reciprocal)                                                                           \
  CELL(square_cells)                                                                               \
  MODE(add_convolution)                                                                            \
  CELL(store_curvatures)                                                                           \
  CELL(project_direction)

#endif
