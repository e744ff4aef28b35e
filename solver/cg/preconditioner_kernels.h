/* The cells and modes of solver/cg/preconditioner.h. The residual is r = source - shift. */
#ifndef SOLVER_CG_PRECONDITIONER_KERNELS_H
#define SOLVER_CG_PRECONDITIONER_KERNELS_H

#include "base/rough_math.h"
#include "engine/kernel.h"

struct noise_levels {
  real typical; /* n */
  real pivot;   /* c, a typical eigenvalue of C */
  real faint;   /* a cell with more noise than this is faint */
};
#define LEVELS SCALAR_STRUCT(struct noise_levels levels)

/* 1 for an observed cell that is not faint, else 0. */
INLINE real informative(struct noise_levels levels, real noise) {
  return ((noise > 0) & (noise <= levels.faint)) ? 1 : 0;
}

/* D = sqrt((c + n) / (c + N)) on the informative cells. Working it out spares a vector. */
INLINE real scale_of(struct noise_levels levels, real noise) {
  const real typical = rough_inverse_root((float)(levels.pivot + levels.typical));
  return informative(levels, noise) * rough_inverse_root((float)(levels.pivot + noise)) *
         (1 / typical);
}

/* ---- Building it ---- */

/* Of log2 N over the informative cells. */
CELL_KERNEL(noise_moments, READS(noise), LEVELS, SUMS(cells, logs, squared_logs)) {
  const real counted = informative(arg->levels, arg->noise[i]);
  const real level = counted * rough_log2((float)arg->noise[i]);
  term->cells = counted;
  term->logs = level;
  term->squared_logs = product(level, level);
  return 0;
}

CELL_KERNEL(load_scales, READS(noise), LEVELS) { return scale_of(arg->levels, arg->noise[i]); }

/* F = (1 - D) / (G D + fading), where `value` is G D. */
CELL_KERNEL(store_fills, READS(noise), WRITES_FLOATS(fills), LEVELS, SCALARS(fading)) {
  arg->fills[i] =
      (float)((1 - scale_of(arg->levels, arg->noise[i])) / (larger(value, 0) + arg->fading));
  return 0;
}

/* ---- Applying it: D E' (C + n)^-1 E D, and 1 / N on faint cells ---- */

/* x = D r */
CELL_KERNEL(scale_residual, READS(source, noise), LEVELS, SCALARS(shift)) {
  return scale_of(arg->levels, arg->noise[i]) * (arg->source[i] - arg->shift);
}

/* E x = x + F G x, where `value` is G x. */
CELL_KERNEL(fill_holes, READS(source, noise), READS_FLOATS(fills), LEVELS, SCALARS(shift)) {
  const real x = scale_of(arg->levels, arg->noise[i]) * (arg->source[i] - arg->shift);
  return x + arg->fills[i] * value;
}

/* v = (C + n)^-1 E x, where C = response^2, and `lift` is added to it at k = 0. */
MODE_KERNEL(invert_covariance, TABLES(response), SCALARS(typical_noise, lift), SUMS(r_z)) {
  const real response = arg->response[entry];
  const real lift = arg->lift; /* GCC does not vectorise a load in a branch */
  const real v = value / (response * response + (is_zero_mode ? lift : 0) + arg->typical_noise);
  term->r_z = product(value, v);
  return v;
}

/* E' v = v + G F v. This takes in the first part, as p = keep p + D v, and passes on F v. */
CELL_KERNEL(fill_holes_adjoint, READS(noise), READS_FLOATS(fills), UPDATES(direction), LEVELS,
            SCALARS(keep)) {
  arg->direction[i] = arg->keep * arg->direction[i] + scale_of(arg->levels, arg->noise[i]) * value;
  return arg->fills[i] * value;
}

/* z = r / N on faint cells, and 0 elsewhere. */
INLINE real faint_part(struct noise_levels levels, real noise, real r) {
  return (1 - informative(levels, noise)) * reciprocal(noise) * r;
}

CELL_KERNEL(weigh_faint_cells, READS(source, noise), LEVELS, SCALARS(shift), SUMS(r_z)) {
  const real r = arg->source[i] - arg->shift;
  term->r_z = product(r, faint_part(arg->levels, arg->noise[i], r));
  return 0;
}

/* Faint cells are noisier than others, so this comes after fill_holes_adjoint has applied `keep`.
 */
CELL_KERNEL(add_faint_cells, READS(source, noise), UPDATES(direction), LEVELS, SCALARS(shift)) {
  arg->direction[i] += faint_part(arg->levels, arg->noise[i], arg->source[i] - arg->shift);
  return 0;
}

/* p = keep p + D value. It passes on p, with the sums that conjugate gradients need of it. */
CELL_KERNEL(complete_direction, READS(source, noise), UPDATES(direction), LEVELS,
            SCALARS(shift, keep), SUMS(p_noise_p, p, p_r)) {
  const real noise = arg->noise[i];
  const real p = arg->keep * arg->direction[i] + scale_of(arg->levels, noise) * value;
  arg->direction[i] = p;
  term->p_noise_p = product(p, noise * p);
  term->p = p;
  term->p_r = product(p, arg->source[i] - arg->shift);
  return p;
}

#define PRECONDITIONER_KERNELS(CELL, MODE)                                                         \
  CELL(noise_moments)                                                                              \
  CELL(load_scales)                                                                                \
  CELL(store_fills)                                                                                \
  CELL(scale_residual)                                                                             \
  CELL(fill_holes)                                                                                 \
  MODE(invert_covariance)                                                                          \
  CELL(fill_holes_adjoint)                                                                         \
  CELL(weigh_faint_cells)                                                                          \
  CELL(add_faint_cells)                                                                            \
  CELL(complete_direction)

#endif
