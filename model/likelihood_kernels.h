/* The likelihoods, in one cell. `noise` is the variance of Gaussian data or the exposure of counts,
 * and 0 where nothing is observed. The deviance is -2 ln L, less a constant. */
#ifndef MODEL_LIKELIHOOD_KERNELS_H
#define MODEL_LIKELIHOOD_KERNELS_H

#include "base/real_math.h"
#include "engine/kernel.h"

enum likelihood { GAUSSIAN, POISSON, LIKELIHOOD_COUNT };

/* A model that knows the last two better than `value` does may give them itself. */
struct prediction {
  real value;
  real density, log_density; /* 1 + value, for counts */
};

INLINE struct prediction prediction_of(real value) {
  return (struct prediction){value, 1 + value, real_log(1 + value)};
}

struct cell_misfit {
  double deviance;
  real gradient, curvature; /* of half of that, by the predicted value */
};

/* The slack adds to the variance where the prediction lies above the datum, and this share of it
 * elsewhere, so that the datum is no wall. It is empirical. */
#define SLACK_BELOW ((real)3e-3)

INLINE struct cell_misfit gaussian(real datum, real variance, real slack,
                                   struct prediction predicted) {
  const real excess = predicted.value - datum;
  const real weight = reciprocal(variance + (excess > 0 ? 1 : SLACK_BELOW) * slack);
  return (struct cell_misfit){product(excess, weight * excess), weight * excess, weight};
}

/* A filter's rounding can leave a mean count this far below zero. Any further is NaN. */
#define LOWEST_DENSITY ((real)-1e-4)

/* The curvature is the larger of Fisher's and the observed, which foresees a peak not yet climbed.
 */
INLINE struct cell_misfit poisson(real count, real exposure, MAYBE_UNUSED real slack,
                                  struct prediction predicted) {
  const real inverse = reciprocal(predicted.density);
  const real log_density =
      ((count > 0) | (predicted.density < LOWEST_DENSITY)) ? predicted.log_density : 0;
  return (struct cell_misfit){
      2 * (product(exposure, predicted.density) - product(count, log_density)),
      exposure - count * inverse, larger(exposure, count * inverse) * inverse};
}

/* An unobserved cell counts for nothing, even if the model overflows there. With a branch in place
 * of this mask, GCC moves loads into it and does not vectorise. */
INLINE real if_observed(real noise, real x) {
  return real_of(bits_of(x) & -(real_bits)(noise > 0));
}

INLINE struct prediction where_observed(real noise, struct prediction predicted) {
  return (struct prediction){if_observed(noise, predicted.value),
                             if_observed(noise, predicted.density),
                             if_observed(noise, predicted.log_density)};
}

/* For numbers that vary after the data are read: the prediction is gain times the given one plus
 * the shift, and the variance or the exposure is multiplied by `noise`. */
struct scaling {
  real gain, shift, noise;
};

/* `cells` holds the prediction, and then the gradient by it. */
KERNEL_ARGUMENTS(compare, READS(data, noise), UPDATES(cells), SCALARS(slack),
                 SCALAR_STRUCT(struct scaling scaling), SUMS(deviance))

#define COMPARE_KERNEL(likelihood)                                                                 \
  CELL_KERNEL_WITH(compare_##likelihood, compare) {                                                \
    const real noise = arg->scaling.noise * arg->noise[i];                                         \
    const real predicted = arg->scaling.gain * arg->cells[i] + arg->scaling.shift;                 \
    const struct cell_misfit misfit = likelihood(arg->data[i], noise, arg->slack,                  \
                                                 where_observed(noise, prediction_of(predicted))); \
    arg->cells[i] = arg->scaling.gain * misfit.gradient;                                           \
    term->deviance = misfit.deviance;                                                              \
    return 0;                                                                                      \
  }
COMPARE_KERNEL(gaussian)
COMPARE_KERNEL(poisson)

/* Keeps the variance of an observed cell above 0, which would mark it as unobserved. */
#define LEAST_DENSITY ((real)1e-12)

/* From the exposure to the variance of counts / exposure. */
CELL_KERNEL(noise_of_counts, READS(predicted), UPDATES(noise)) {
  arg->noise[i] = larger(1 + arg->predicted[i], LEAST_DENSITY) * reciprocal(arg->noise[i]);
  return 0;
}

/* d += (of_sigma sqrt(N) + of_variance N) white, on the observed cells; and w = 1 / N. */
CELL_KERNEL(add_noise, READS(white, noise), UPDATES(data), SCALARS(of_sigma, of_variance),
            SUMS(w_d, w_d_d)) {
  const real noise = arg->noise[i];
  const real noisy =
      arg->data[i] + (arg->of_sigma * real_sqrt(noise) + arg->of_variance * noise) * arg->white[i];
  const real d = noise > 0 ? noisy : 0;
  arg->data[i] = d;
  term->w_d = d * reciprocal(noise);
  term->w_d_d = product(d, d * reciprocal(noise));
  return 0;
}

#define LIKELIHOOD_KERNELS(CELL, MODE)                                                             \
  CELL(compare_gaussian)                                                                           \
  CELL(compare_poisson)                                                                            \
  CELL(noise_of_counts)                                                                            \
  CELL(add_noise)

#endif
