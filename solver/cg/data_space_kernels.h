/* Conjugate gradients on (C + N) y = d, with the search direction p and the residual r. `response`
 * is sqrt(S) B and `root` is sqrt(S), so that C = response^2. */
#ifndef SOLVER_CG_DATA_SPACE_KERNELS_H
#define SOLVER_CG_DATA_SPACE_KERNELS_H

#include "engine/kernel.h"

/* p -= along_weights w, for a free mean's weights w; and passes on p. */
CELL_KERNEL(load_direction, READS(mean_weights, noise, residual), UPDATES(direction),
            SCALARS(along_weights, shift), SUMS(p_noise_p, p_r)) {
  const real p = arg->direction[i] - arg->along_weights * arg->mean_weights[i];
  arg->direction[i] = p;
  term->p_noise_p = product(p, arg->noise[i] * p);
  term->p_r = product(p, arg->residual[i] - arg->shift);
  return p;
}

/* C p. The second sum is |S B p|^2, the square of the step that p makes in the field. */
MODE_KERNEL(apply_covariance, TABLES(response, root), SUMS(p_covariance_p, field_squares)) {
  const real white = arg->response[entry] * value;
  term->p_covariance_p = product(white, white);
  term->field_squares = product(arg->root[entry] * white, arg->root[entry] * white);
  return arg->response[entry] * white;
}

#define RESIDUAL_SUMS SUMS(r_r_over_noise, r_over_noise, r_weights, y_y)

/* y += step p and r -= shift + step (C p + N p), where `value` is C p. */
KERNEL_ARGUMENTS(cg_step, READS(noise, direction, mean_weights), UPDATES(solution, residual),
                 SCALARS(step, shift), RESIDUAL_SUMS)

/* Returns r, which is 0 in an unobserved cell. */
INLINE real sum_residual(real misfit, real noise, real mean_weight, real y,
                         struct cg_step_sums *term) {
  const real r = noise > 0 ? misfit : 0;
  const real weighted = r * reciprocal(noise);
  term->r_r_over_noise = product(r, weighted);
  term->r_over_noise = weighted;
  term->r_weights = product(r, mean_weight);
  term->y_y = product(y, y);
  return r;
}

CELL_KERNEL_WITH(cg_step, cg_step) {
  const real noise = arg->noise[i];
  const real p = arg->direction[i];
  const real y = arg->solution[i] + arg->step * p;
  const real moved = arg->residual[i] - arg->shift - arg->step * (value + noise * p);
  arg->residual[i] = sum_residual(moved, noise, arg->mean_weights[i], y, term);
  arg->solution[i] = y;
  return 0;
}

/* The same with no step, and nothing in the buffer to read. */
CELL_KERNEL_WITH(cg_stand, cg_step) { return cg_step_body(arg, i, 0, term); }

/* y = p = 0, and r = d - shift. */
CELL_KERNEL(cg_start, READS(data, noise, mean_weights), WRITES(solution, residual, direction),
            SCALARS(shift), RESIDUAL_SUMS) {
  struct cg_step_sums sums;
  arg->residual[i] =
      sum_residual(arg->data[i] - arg->shift, arg->noise[i], arg->mean_weights[i], 0, &sums);
  term->r_r_over_noise = sums.r_r_over_noise;
  term->r_over_noise = sums.r_over_noise;
  term->r_weights = sums.r_weights;
  arg->solution[i] = arg->direction[i] = 0;
  return 0;
}

/* An earlier y as a direction, on the cells observed now. */
CELL_KERNEL(keep_observed, READS(solution, noise), WRITES(direction), SUMS(p)) {
  const real p = arg->noise[i] > 0 ? arg->solution[i] : 0;
  arg->direction[i] = p;
  term->p = p;
  return 0;
}

/* s = S B y */
MODE_KERNEL(field_of_solution, TABLES(response, root), SUMS(field_squares)) {
  const real field = arg->root[entry] * (arg->response[entry] * value);
  term->field_squares = product(field, field);
  return field;
}

/* d - C y - mean = r + N y - shift */
CELL_KERNEL(data_less_model, READS(residual, noise, solution), WRITES(out), SCALARS(shift)) {
  arg->out[i] = arg->residual[i] + (arg->noise[i] * arg->solution[i] - arg->shift);
  return 0;
}

#define DATA_SPACE_KERNELS(CELL, MODE)                                                             \
  CELL(load_direction)                                                                             \
  MODE(apply_covariance)                                                                           \
  CELL(cg_step)                                                                                    \
  CELL(cg_stand)                                                                                   \
  CELL(cg_start)                                                                                   \
  CELL(keep_observed)                                                                              \
  MODE(field_of_solution)                                                                          \
  CELL(data_less_model)

#endif
