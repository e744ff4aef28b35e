/* The cells and modes of solver/tangent.h, and of the files that use it. */
#ifndef SOLVER_TANGENT_KERNELS_H
#define SOLVER_TANGENT_KERNELS_H

#include "model/pointwise_kernels.h"

CELL_KERNEL(multiply_cells, READS(source, factor), WRITES(target)) {
  arg->target[i] = arg->factor[i] * arg->source[i];
  return 0;
}

/* ---- The gain ---- */

/* The square of anything smaller, or of its inverse, would leave the range of single precision. */
#define LEAST_SQUARED_GAIN ((real)1e-18)

/* g^2 is the variance that the slopes make of the components' covariance. */
CELL_KERNEL(square_gain, READS(first, second), WRITES(squares),
            SCALAR_STRUCT(struct symmetric covariance), SUMS(squares)) {
  const real a = arg->first[i];
  const real b = arg->second[i];
  const real square = contract(arg->covariance, (struct symmetric){a * a, a * b, b * b});
  const real bounded = square < 1 / LEAST_SQUARED_GAIN ? square : 1 / LEAST_SQUARED_GAIN;
  arg->squares[i] = larger(bounded, 0);
  term->squares = bounded;
  return 0;
}

/* From g^2 to log g. */
CELL_KERNEL(log_of_gain, UPDATES(gain), SCALARS(floor)) {
  arg->gain[i] = real_log(arg->gain[i] + arg->floor + LEAST_SQUARED_GAIN) / 2;
  return 0;
}

/* The mean passes unchanged. */
MODE_KERNEL(smooth_gain, TABLES(instrument)) {
  const real factor = arg->instrument[entry];
  return (is_zero_mode ? 1 : factor * factor) * value;
}

/* From log g to 1 / (unit g). */
CELL_KERNEL(invert_gain, UPDATES(gain), SCALARS(unit)) {
  arg->gain[i] = real_exp(-arg->gain[i]) / arg->unit;
  return 0;
}

/* ---- Conjugate gradients ---- */

/* y += step p and r -= step (image + N p), where `image` is A A' p. */
CELL_KERNEL(tangent_cg_step, READS(noise, direction, image), UPDATES(solution, residual),
            SCALARS(step), SUMS(r_r_over_noise)) {
  const real noise = arg->noise[i];
  const real p = arg->direction[i];
  const real moved = arg->residual[i] - arg->step * (arg->image[i] + noise * p);
  const real r = noise > 0 ? moved : 0;
  arg->solution[i] += arg->step * p;
  arg->residual[i] = r;
  term->r_r_over_noise = product(r, r * reciprocal(noise));
  return 0;
}

/* ---- Probes ---- */

/* response /= slope, except where that is about as small as `floor`. */
CELL_KERNEL(divide_by_slope, READS(slope), UPDATES(response), SCALARS(floor)) {
  const real slope = arg->slope[i];
  arg->response[i] *= slope * reciprocal(slope * slope + arg->floor * arg->floor);
  return 0;
}

/* 1 at a shell, and falling to 0 at the next. */
INLINE real share_of_shell(real offset) { return larger(1 - larger(offset, -offset), 0); }

/* The power in six shells from `first`; `place` is |k| in shells. */
MODE_KERNEL(shell_powers, TABLES(place), SCALARS(first), SUMS(of[KERNEL_SUMS])) {
  const real offset = arg->place[entry] - arg->first;
  const real power = value * value;
  term->of[0] = product(power, share_of_shell(offset));
  term->of[1] = product(power, share_of_shell(offset - 1));
  term->of[2] = product(power, share_of_shell(offset - 2));
  term->of[3] = product(power, share_of_shell(offset - 3));
  term->of[4] = product(power, share_of_shell(offset - 4));
  term->of[5] = product(power, share_of_shell(offset - 5));
  return 0;
}

#define TANGENT_KERNELS(CELL, MODE)                                                                \
  CELL(multiply_cells)                                                                             \
  CELL(square_gain)                                                                                \
  CELL(log_of_gain)                                                                                \
  MODE(smooth_gain)                                                                                \
  CELL(invert_gain)                                                                                \
  CELL(tangent_cg_step)                                                                            \
  CELL(divide_by_slope)                                                                            \
  MODE(shell_powers)

#endif
