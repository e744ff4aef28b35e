/* A nonlinear model and a likelihood in one cell, at field + step direction. `residual` holds the
 * data, and `noise` their variance or exposure. A pull is a derivative of -chi2 / 2. */
#ifndef KERNELS_MODEL_KERNELS_H
#define KERNELS_MODEL_KERNELS_H

#include "kernels/cell_kernels.h"
#include "model/models/model.h"

/* ---- Likelihoods ---- */

struct fit {
  double deviance;
  real pull, curvature; /* by the model's value */
};

/* The slack adds to the variance where the model lies above the datum. */
INLINE struct fit gaussian(const struct bound_call *call, int64_t i, struct local model) {
  const real misfit = AT(residual) - model.value;
  const real weight = reciprocal(AT(noise) + (misfit < 0 ? (real)call->slack : 0));
  return (struct fit){product(misfit, weight * misfit), weight * misfit, weight};
}

/* The curvature is the larger of Fisher's and the observed, which foresees a peak not yet climbed.
 * The deviance lacks the part that depends on the data alone. A mean below zero by more than
 * rounding is NaN. */
INLINE struct fit poisson(const struct bound_call *call, int64_t i, struct local model) {
  const real count = AT(residual);
  const real exposure = AT(noise);
  const real inverse = reciprocal(model.density);
  const real log_density = ((count > 0) | (model.density < (real)-1e-4)) ? model.log_density : 0;
  return (struct fit){2 * (product(exposure, model.density) - product(count, log_density)),
                      count * inverse - exposure, larger(exposure, count * inverse) * inverse};
}

/* An unobserved cell counts for nothing, even if the model overflows there. With a branch in place
 * of this mask, GCC moves loads into it and does not vectorise. */
INLINE real if_observed(const struct bound_call *call, int64_t i, real x) {
  return real_of(bits_of(x) & -(real_bits)(AT(noise) > 0));
}

INLINE struct local observed(const struct bound_call *call, int64_t i, struct local model) {
  return (struct local){if_observed(call, i, model.value), if_observed(call, i, model.by_field),
                        if_observed(call, i, model.by_filtered),
                        if_observed(call, i, model.density),
                        if_observed(call, i, model.log_density)};
}

/* The target holds the model, and then its pull. Term: the deviance. */
#define MISFIT(likelihood)                                                                         \
  CELL(likelihood##_misfit) {                                                                      \
    const struct fit fit = likelihood(call, i, observed(call, i, local_of(AT(target), 0, 0)));     \
    AT(target) = fit.pull;                                                                         \
    return (struct outcome){.term0 = fit.deviance};                                                \
  }
MISFIT(gaussian)
MISFIT(poisson)

/* ---- Through the model ---- */

/* Leaves the pulls on s and u, and in the scales chi = 1 / (1 + the cell's signal to noise).
 * Terms: deviance; the pull along the direction; chi; chi W times (df/ds)^2, df/ds df/du,
 * (df/du)^2. */
INLINE struct outcome pull_back(const struct bound_call *call, int64_t i, enum model_kind kind,
                                struct local model, real pull, struct local seen, struct fit fit) {
  const real on_field = pull * model.by_field;
  const real ss = fit.curvature * seen.by_field * seen.by_field;
  real su = 0;
  real uu = 0;
  double along = product(on_field, AT(direction));
  if (kind == FILTERED) {
    const real on_filtered = pull * model.by_filtered;
    AT(filtered_pull) = on_filtered;
    along += product(on_filtered, AT(filtered_direction));
    su = fit.curvature * seen.by_field * seen.by_filtered;
    uu = fit.curvature * seen.by_filtered * seen.by_filtered;
  }
  const real chi = 1 / (1 + larger(quadratic_form(call, ss, su, uu), 0));
  AT(target) = on_field;
  SCALE = (float)chi;
  return (struct outcome){0, fit.deviance, along, chi, chi * ss, chi * su, chi * uu};
}

#define PULL_BACK(name, model, kind, likelihood, has_instrument)                                   \
  CELL(name) {                                                                                     \
    const struct local local = model##_at(call, i);                                                \
    const struct local seen = observed(call, i, local);                                            \
    const struct fit fit = likelihood(call, i, seen);                                              \
    return (has_instrument) ? pull_back(call, i, kind, local, AT(target), seen, fit)               \
                            : pull_back(call, i, kind, seen, fit.pull, seen, fit);                 \
  }

/* After an instrument, the target holds the pull on f. */
#define DEFINE_GAUSSIAN_KERNELS(model, kind)                                                       \
  CELL(model##_signal) {                                                                           \
    AT(target) = model##_at(call, i).value;                                                        \
    return (struct outcome){0};                                                                    \
  }                                                                                                \
  PULL_BACK(model##_gaussian, model, kind, gaussian, false)                                        \
  PULL_BACK(model##_gaussian_back, model, kind, gaussian, true)

#define DEFINE_KERNELS(model, kind)                                                                \
  DEFINE_GAUSSIAN_KERNELS(model, kind)                                                             \
  PULL_BACK(model##_poisson, model, kind, poisson, false)                                          \
  PULL_BACK(model##_poisson_back, model, kind, poisson, true)                                      \
  CELL(model##_slopes) {                                                                           \
    const struct local local = model##_at(call, i);                                                \
    AT(derivative) = local.by_field;                                                               \
    if ((kind) == FILTERED) {                                                                      \
      AT(signal) = local.by_filtered;                                                              \
    }                                                                                              \
    return (struct outcome){0};                                                                    \
  }

INLINE real field_at(const struct bound_call *call, int64_t i) {
  return AT(field) + (real)call->step * AT(direction);
}
INLINE real filtered_at(const struct bound_call *call, int64_t i) {
  return AT(filtered) + (real)call->step * AT(filtered_direction);
}

#define DEFINE_MODEL(X, model, name, kind)                                                         \
  INLINE struct local model##_at(const struct bound_call *call, int64_t i) {                       \
    return model(call, field_at(call, i), (kind) == FILTERED ? filtered_at(call, i) : 0);          \
  }                                                                                                \
  DEFINE_KERNELS(model, kind)
MODELS(DEFINE_MODEL, unused)

/* The caller's function has been at work on the host. */
INLINE struct local given_at(const struct bound_call *call, int64_t i) {
  return local_of(AT(signal), AT(derivative), 0);
}
DEFINE_KERNELS(given, GIVEN)

/* A model made linear, by the slopes that its kernel of that name left. */
INLINE struct local tangent_at(const struct bound_call *call, int64_t i) {
  return local_of(AT(derivative) * field_at(call, i), AT(derivative), 0);
}
DEFINE_GAUSSIAN_KERNELS(tangent, PLAIN)

INLINE struct local filtered_tangent_at(const struct bound_call *call, int64_t i) {
  return local_of(AT(derivative) * field_at(call, i) + AT(signal) * filtered_at(call, i),
                  AT(derivative), AT(signal));
}
DEFINE_GAUSSIAN_KERNELS(filtered_tangent, FILTERED)

/* From the exposure to the variance of counts / exposure, where `source` is B f. */
CELL(noise_of_counts) {
  AT(noise) = larger(1 + AT(source), (real)1e-12) * reciprocal(AT(noise));
  return (struct outcome){0};
}

/* ---- Around the line search ---- */

/* field += step direction, and passes on the pull. Term: its square. */
CELL(load_pull) {
  const real pull = AT(source);
  AT(field) += (real)call->step * AT(direction);
  return (struct outcome){.value = pull, .term0 = product(pull, pull)};
}

/* Term: value^16, whose sum gives about the largest value. */
CELL(store_direction) {
  const double fourth = product(value, value) * product(value, value);
  AT(direction) = value;
  return (struct outcome){.term0 = fourth * fourth * (fourth * fourth)};
}

CELL(damp) { return (struct outcome){.value = (real)SCALE * value}; }

#endif
