/* The mathematics of one Fourier mode. Every multiplier is real, so a kernel sees the real and the
 * imaginary part as separate numbers. They are scaled so that a plain sum of products over the half
 * spectrum equals the one over the cells; vectors of modes are stored that way too. */
#ifndef KERNELS_MODE_KERNELS_H
#define KERNELS_MODE_KERNELS_H

#include "engine/kernel.h"

#include <math.h>

/* `response` is sqrt(S) B and `root` is sqrt(S), so that C = response^2. */
#define MODE(name)                                                                                 \
  INLINE struct outcome name(                                                                      \
      __attribute__((unused)) const struct bound_call *call, __attribute__((unused)) int64_t i,    \
      __attribute__((unused)) real value, real response, __attribute__((unused)) real root)

MODE(multiply) { return (struct outcome){.value = response * value}; }

/* C p. Terms: p' C p, and |S B p|^2, the square of the step that p makes in the field. */
MODE(covariance) {
  const real white = response * value;
  return (struct outcome){.value = response * white,
                          .term0 = product(white, white),
                          .term1 = product(root * white, root * white)};
}

/* z = (C + n)^-1 r. Term: r' z. */
MODE(inverse_covariance) {
  const real lift = i == call->zero_index ? (real)call->zero_mode : 0;
  const real z = value / (response * response + lift + (real)call->typical_noise);
  return (struct outcome){.value = z, .term0 = product(value, z)};
}

/* s = S B y. Term: |s|^2. */
MODE(gain) {
  const real field = root * (response * value);
  return (struct outcome){.value = field, .term0 = product(field, field)};
}

/* The prior says nothing of k = 0, which is either free or pinned by the tables. */
INLINE real under_prior(const struct bound_call *call, int64_t i, real x) {
  return i == call->zero_index ? 0 : x;
}

/* The model's change for a whitened direction d, at x. Terms: d' d, x' d, |sqrt(S) d|^2. */
MODE(colour) {
  const real d = AT(source);
  return (struct outcome){.value = response * d,
                          .term0 = product(under_prior(call, i, d), d),
                          .term1 = product(under_prior(call, i, d), AT(solution)),
                          .term2 = product(root * d, root * d)};
}

/* Divides by the table, except on the modes that it pins to zero. */
MODE(whiten) {
  AT(target) = value * reciprocal(response);
  return (struct outcome){0};
}

/* The gradient of chi2 / 2, g = x - sqrt(S) B N^-1 e. Terms: x' x, |sqrt(S) x|^2, g' g, and the
 * k = 0 mode of the field. */
MODE(gradient) {
  const real x = under_prior(call, i, AT(solution));
  const real zero_mode = root * (AT(solution) - x);
  const real g = x - response * value;
  AT(target) = g;
  return (struct outcome){.term0 = product(x, x),
                          .term1 = product(root * x, root * x),
                          .term2 = product(g, g),
                          .term3 = zero_mode};
}

/* The modes times step response + shift. */
MODE(keep_modes) {
  AT(target) = ((real)call->step * response + (real)call->shift) * value;
  return (struct outcome){0};
}

/* response^2 + step root^2, in both parts of each mode. */
MODE(keep_table) {
  AT(target) = response * response + (real)call->step * root * root;
  return (struct outcome){0};
}

/* ---- For nonlinear models; `root` is their filter F ---- */

MODE(colour_filtered) { return (struct outcome){.value = response * root * AT(source)}; }

/* Adds the filter's part to the gradient. Term: g' g. */
MODE(pull_filtered) {
  const real g = AT(target) - response * root * value;
  AT(target) = g;
  return (struct outcome){.term0 = product(g, g)};
}

/* A of the initial inverse Hessian A chi A. Any values would do, so it is in single precision. */
INLINE real balance(const struct bound_call *call, int64_t i, real response, real filter) {
  const real likelihood =
      response * response * larger(quadratic_form(call, 1, filter, filter * filter), 0);
  const real curvature = under_prior(call, i, (real)call->of_prior) + likelihood;
  return 1 / sqrtf((float)(curvature > (real)1e-30 ? curvature : 1));
}

MODE(balance_in) {
  return (struct outcome){.value = balance(call, i, response, root) * AT(source)};
}

MODE(balance_out) {
  AT(target) = balance(call, i, response, root) * value;
  return (struct outcome){0};
}

#endif
