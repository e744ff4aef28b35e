/* The cells and modes of solver/cg/preconditioner.h. The residual is r = source - shift. */
#ifndef SOLVER_CG_PRECONDITIONER_KERNELS_H
#define SOLVER_CG_PRECONDITIONER_KERNELS_H

#include "base/rough_math.h"
#include "engine/kernel.h"

#include <stddef.h>

struct noise_levels {
  real typical; /* n */
  real pivot;   /* c, a typical eigenvalue of C */
  real faint;   /* a cell with more noise than this is faint */

  /* With several zones, log2 (c + n) is lowest + spacing grade, for a cell's own grade. */
  real lowest, spacing;
  real zone;     /* the grade at the middle of this zone's window */
  real corrects; /* 1 if D follows the noise about that, or 0 if it only masks */
};
#define LEVELS SCALAR_STRUCT(struct noise_levels levels)

/* 1 for an observed cell that is not faint, else 0. */
INLINE real informative(struct noise_levels levels, real noise) {
  return ((noise > 0) & (noise <= levels.faint)) ? 1 : 0;
}

/* ---- D, for one zone and for several. Working it out spares a vector. ---- */

/* D = sqrt((c + n) / (c + N)) on the informative cells. It has no use for the fills. */
INLINE real level_scale(struct noise_levels levels, real noise, MAYBE_UNUSED float_input fills,
                        MAYBE_UNUSED int64_t i) {
  const real typical = rough_inverse_root((float)(levels.pivot + levels.typical));
  return informative(levels, noise) * rough_inverse_root((float)(levels.pivot + noise)) *
         (1 / typical);
}

/* A cell's grade lies in the last bits of its F, which can do without them. */
enum { MOST_ZONES = 12, STEPS_IN_A_GRADE = 186, GRADE_BITS = 0x7ff };

#define GRADE_RESOLUTION 2e-3 /* of F, and of D for grades an octave apart */

INLINE float with_grade(float fill, real grade) {
  const int32_t kept = (union float_bits){.number = fill}.bits & ~GRADE_BITS;
  return (union float_bits){.bits = kept | (int32_t)(grade * (real)STEPS_IN_A_GRADE + (real)0.5)}
      .number;
}

INLINE real grade_of(float fill) {
  return (real)((union float_bits){.number = fill}.bits & GRADE_BITS) *
         (1 / (real)STEPS_IN_A_GRADE);
}

/* The inverse of rough_log2. */
INLINE float rough_exp2(float x) {
  return (union float_bits){.bits = (int32_t)((x + 126.94F) * 0x1p23F)}.number;
}

INLINE real noise_octave(struct noise_levels levels, real noise) {
  return rough_log2((float)(levels.pivot + noise));
}

/* The same D, about the n of the cell's grade. */
INLINE real scale_in_grade(struct noise_levels levels, real noise, real grade) {
  const real octaves = levels.lowest + levels.spacing * grade - noise_octave(levels, noise);
  return informative(levels, noise) * rough_exp2((float)(levels.corrects * octaves / 2));
}

/* Its slope is continuous, since (C + n)^-1 would magnify a kink. */
INLINE real window(struct noise_levels levels, real grade) {
  const real inside = larger(1 - (grade - levels.zone) * (grade - levels.zone), 0);
  return inside * inside;
}

INLINE real graded_scale(struct noise_levels levels, real noise, float_input fills, int64_t i) {
  const real grade = grade_of(fills[i]);
  return window(levels, grade) * scale_in_grade(levels, noise, grade);
}

/* ---- Building it ---- */

/* Of log2 (c + N) over the informative cells. */
CELL_KERNEL(noise_moments, READS(noise), LEVELS, SUMS(cells, logs, squared_logs)) {
  const real counted = informative(arg->levels, arg->noise[i]);
  const real level = counted * noise_octave(arg->levels, arg->noise[i]);
  term->cells = counted;
  term->logs = level;
  term->squared_logs = product(level, level);
  return 0;
}

CELL_KERNEL(load_scales, READS(noise), LEVELS) {
  return level_scale(arg->levels, arg->noise[i], NULL, i);
}

/* F = (1 - D) / (G D + fading) */
INLINE float fill_of(real scale, real blurred_scale, real fading) {
  return (float)((1 - scale) / (larger(blurred_scale, 0) + fading));
}

CELL_KERNEL(store_fills, READS(noise), WRITES_FLOATS(fills), LEVELS, SCALARS(fading)) {
  arg->fills[i] = fill_of(level_scale(arg->levels, arg->noise[i], NULL, i), value, arg->fading);
  return 0;
}

CELL_KERNEL(load_fills, READS_FLOATS(fills)) { return arg->fills[i]; }

/* ---- Applying a zone: D E' (C + n)^-1 E D. `fills` may be NULL where D and F do not use it. ----
 */

KERNEL_ARGUMENTS(scale_residual, READS(source, noise), READS_FLOATS(fills), LEVELS, SCALARS(shift))
KERNEL_ARGUMENTS(fill_holes_adjoint, READS(noise), READS_FLOATS(fills), UPDATES(direction), LEVELS,
                 SCALARS(keep))
KERNEL_ARGUMENTS(complete_direction, READS(source, noise), READS_FLOATS(fills), UPDATES(direction),
                 LEVELS, SCALARS(shift, keep), SUMS(p_noise_p, p, p_r))

KERNEL_ARGUMENTS(weigh_total, READS(noise), READS_FLOATS(fills), LEVELS, SCALARS(is_filled),
                 SUMS(v_noise_v))

#define SCALE(kind) kind##_scale(arg->levels, arg->noise[i], arg->fills, i)

#define DEFINE_ZONE_KERNELS(kind)                                                                  \
  /* x = D r */                                                                                    \
  CELL_KERNEL_WITH(kind##_residual, scale_residual) {                                              \
    return SCALE(kind) * (arg->source[i] - arg->shift);                                            \
  }                                                                                                \
  /* E x = x + F G x, where `value` is G x. */                                                     \
  CELL_KERNEL_WITH(kind##_fill, scale_residual) {                                                  \
    return SCALE(kind) * (arg->source[i] - arg->shift) + arg->fills[i] * value;                    \
  }                                                                                                \
  /* E' v = v + G F v. This takes in the first part, as p = keep p + D v, and passes on F v. */    \
  CELL_KERNEL_WITH(kind##_fill_adjoint, fill_holes_adjoint) {                                      \
    arg->direction[i] = arg->keep * arg->direction[i] + SCALE(kind) * value;                       \
    return arg->fills[i] * value;                                                                  \
  }                                                                                                \
  /* v = D E' 1, where `value` is G F. */                                                          \
  CELL_KERNEL_WITH(kind##_total, weigh_total) {                                                    \
    const real v = SCALE(kind) * (1 + (arg->is_filled > 0 ? value : 0));                           \
    term->v_noise_v = product(v, arg->noise[i] * v);                                               \
    return v;                                                                                      \
  }                                                                                                \
  /* p = keep p + D value. It passes on p, with the sums that conjugate gradients need of it. */   \
  CELL_KERNEL_WITH(kind##_direction, complete_direction) {                                         \
    const real p = arg->keep * arg->direction[i] + SCALE(kind) * value;                            \
    term->p_noise_p = product(p, arg->noise[i] * p);                                               \
    term->p = p;                                                                                   \
    term->p_r = product(p, arg->source[i] - arg->shift);                                           \
    arg->direction[i] = p;                                                                         \
    return p;                                                                                      \
  }
DEFINE_ZONE_KERNELS(level)
DEFINE_ZONE_KERNELS(graded)

#define LIST_ZONE_KERNELS(CELL, kind)                                                              \
  CELL(kind##_residual)                                                                            \
  CELL(kind##_fill)                                                                                \
  CELL(kind##_fill_adjoint)                                                                        \
  CELL(kind##_total)                                                                               \
  CELL(kind##_direction)

/* v = (C + n)^-1 E x, where C = response^2, and `lift` is added to it at k = 0. */
MODE_KERNEL(invert_covariance, TABLES(response), SCALARS(typical_noise, lift), SUMS(r_z)) {
  const real response = arg->response[entry];
  const real lift = arg->lift; /* GCC does not vectorise a load in a branch */
  const real v = value / (response * response + (is_zero_mode ? lift : 0) + arg->typical_noise);
  term->r_z = product(value, v);
  return v;
}

/* ---- z = r / N on faint cells ---- */

INLINE real faint_part(struct noise_levels levels, real noise, real r) {
  return (1 - informative(levels, noise)) * reciprocal(noise) * r;
}

CELL_KERNEL(weigh_faint_cells, READS(source, noise), LEVELS, SCALARS(shift), SUMS(r_z)) {
  const real r = arg->source[i] - arg->shift;
  term->r_z = product(r, faint_part(arg->levels, arg->noise[i], r));
  return 0;
}

/* p = keep p + z */
CELL_KERNEL(add_faint_cells, READS(source, noise), UPDATES(direction), LEVELS,
            SCALARS(shift, keep)) {
  arg->direction[i] = arg->keep * arg->direction[i] +
                      faint_part(arg->levels, arg->noise[i], arg->source[i] - arg->shift);
  return 0;
}

#define PRECONDITIONER_KERNELS(CELL, MODE)                                                         \
  CELL(noise_moments)                                                                              \
  CELL(load_scales)                                                                                \
  CELL(load_fills)                                                                                 \
  CELL(store_fills)                                                                                \
  LIST_ZONE_KERNELS(CELL, level)                                                                   \
  LIST_ZONE_KERNELS(CELL, graded)                                                                  \
  MODE(invert_covariance)                                                                          \
  CELL(weigh_faint_cells)                                                                          \
  CELL(add_faint_cells)

#endif
