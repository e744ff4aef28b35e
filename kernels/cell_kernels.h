/* The mathematics of one cell. `value` is the cell of the last inverse transform.
 * The symbols are those of docs/method.md. */
#ifndef KERNELS_CELL_KERNELS_H
#define KERNELS_CELL_KERNELS_H

#include "base/rough_math.h"

#include <math.h>

#define CELL(name)                                                                                 \
  INLINE struct outcome name(const struct bound_call *call, int64_t i,                             \
                             __attribute__((unused)) real value)

CELL(copy_in) { return (struct outcome){.value = AT(source)}; }

CELL(copy_out) {
  AT(target) = value;
  return (struct outcome){0};
}

/* ---- Building the preconditioner ---- */

/* 1 for an observed cell that is not faint, else 0. */
INLINE real informative(const struct bound_call *call, int64_t i) {
  return ((AT(noise) > 0) & (AT(noise) <= (real)call->faint_noise)) ? 1 : 0;
}

/* Terms: the informative cells, their log2 N, and its square. */
CELL(noise_level) {
  const real counted = informative(call, i);
  const real level = counted * rough_log2((float)AT(noise));
  return (struct outcome){.term0 = counted, .term1 = level, .term2 = product(level, level)};
}

/* D = sqrt((c + n) / (c + N)) on the informative cells. Working it out spares a vector. */
INLINE real scale_of(const struct bound_call *call, int64_t i) {
  const real typical = rough_inverse_root((float)((real)call->pivot + (real)call->typical_noise));
  return informative(call, i) * rough_inverse_root((float)((real)call->pivot + AT(noise))) *
         (1 / typical);
}

CELL(load_scales) { return (struct outcome){.value = scale_of(call, i)}; }

/* F = (1 - D) / (G D + shift), where `value` is G D. It is kept in `scales`. */
CELL(build_fills) {
  SCALE = (float)((1 - scale_of(call, i)) / (larger(value, 0) + (real)call->shift));
  return (struct outcome){0};
}

/* ---- Applying it: D E' (C + n)^-1 E D, and 1 / N on faint cells ---- */

/* x = D (source - shift) */
CELL(spread) {
  return (struct outcome){.value = scale_of(call, i) * (AT(source) - (real)call->shift)};
}

/* E x = x + F G x, where `value` is G x. */
CELL(fill) { return (struct outcome){.value = spread(call, i, 0).value + SCALE * value}; }

/* E' v = v + G F v. This takes in the first part, as target = step target + D v, and passes on F v.
 */
CELL(gather) {
  AT(target) = (real)call->step * AT(target) + scale_of(call, i) * value;
  return (struct outcome){.value = SCALE * value};
}

/* Passes on a direction. Terms: p' N p, p, p r. */
INLINE struct outcome direction_of(const struct bound_call *call, int64_t i, real p, real r) {
  return (struct outcome){
      .value = p, .term0 = product(p, AT(noise) * p), .term1 = p, .term2 = product(p, r)};
}

/* p = step target + D value */
CELL(turn) {
  const real p = (real)call->step * AT(target) + scale_of(call, i) * value;
  AT(target) = p;
  return direction_of(call, i, p, AT(source) - (real)call->shift);
}

/* target += step z, for z = r / N on faint cells and r = source - shift. Term: r z. */
CELL(precondition_faint) {
  const real r = AT(source) - (real)call->shift;
  const real z = (1 - informative(call, i)) * reciprocal(AT(noise)) * r;
  AT(target) += (real)call->step * z;
  return (struct outcome){.term0 = product(r, z)};
}

/* ---- Conjugate gradients on (C + N) y = d ---- */

/* p -= step times the mean's weights. */
CELL(load_direction) {
  const real p = AT(direction) - (real)call->step * AT(mean_weights);
  AT(direction) = p;
  return direction_of(call, i, p, AT(residual) - (real)call->shift);
}

/* y += step p and r -= shift + step (C p + N p), where `value` is C p.
 * Terms: r^2 / N, r / N, r times the mean's weight, y^2. */
CELL(advance) {
  const real noise = AT(noise);
  const real p = AT(direction);
  const real y = AT(solution) + (real)call->step * p;
  const real moved = AT(residual) - (real)call->shift - (real)call->step * (value + noise * p);
  const real r = noise > 0 ? moved : 0;
  const real weighted = r * reciprocal(noise);
  const real mean_weight = AT(mean_weights);
  AT(solution) = y;
  AT(residual) = r;
  return (struct outcome){.term0 = product(r, weighted),
                          .term1 = weighted,
                          .term2 = product(r, mean_weight),
                          .term3 = product(y, y)};
}

/* The same with no step, and nothing in the buffer to read. */
CELL(settle) { return advance(call, i, 0); }

/* An earlier y as a direction, on the cells observed now. Term 1: p. */
CELL(resume) {
  const real p = AT(noise) > 0 ? AT(solution) : 0;
  AT(direction) = p;
  return (struct outcome){.term1 = p};
}

/* ---- The Gaussian likelihood for L-BFGS; the residual e is data less model ---- */

/* Keeps m, the model's change along the search direction. Terms: m^2 / N, m / N, m e / N. */
CELL(store_change) {
  const real weighted = value * reciprocal(AT(noise));
  const real misfit = AT(residual);
  AT(direction) = value;
  return (struct outcome){
      .term0 = product(value, weighted), .term1 = weighted, .term2 = product(misfit, weighted)};
}

/* e -= shift + step m, and passes on e / N. Terms: e^2 / N, e / N, (e / N)^2. */
CELL(load_misfit) {
  const real noise = AT(noise);
  const real moved = AT(residual) - (real)call->shift - (real)call->step * AT(direction);
  const real misfit = noise > 0 ? moved : 0;
  const real weighted = misfit * reciprocal(noise);
  AT(residual) = misfit;
  return (struct outcome){.value = weighted,
                          .term0 = product(misfit, weighted),
                          .term1 = weighted,
                          .term2 = product(weighted, weighted)};
}

/* ---- Made-up data, and samples ---- */

/* d = source + (step sqrt(N) + shift N) direction, on the observed cells. Terms: d / N, d^2 / N. */
CELL(add_noise) {
  const real noise = AT(noise);
  const real sum = AT(source) + ((real)call->step * real_sqrt(noise) + (real)call->shift * noise) *
                                    AT(direction);
  const real d = noise > 0 ? sum : 0;
  AT(residual) = d;
  return (struct outcome){.term0 = d * reciprocal(noise),
                          .term1 = product(d, d * reciprocal(noise))};
}

/* With e = source - direction - shift: target = field + e, and solution += e^2. */
CELL(accumulate) {
  const real error = AT(source) - AT(direction) - (real)call->shift;
  AT(solution) += error * error;
  AT(target) = AT(field) + error;
  return (struct outcome){0};
}

CELL(take_root) {
  AT(target) = real_sqrt((real)call->step * AT(source));
  return (struct outcome){0};
}

#endif
