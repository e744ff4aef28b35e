/* The cells of solver/newton.c. `source` holds the counts d, `signal` the exposure, `field` s and
 * `target` y; `direction` and `solution` are the steps of s and y. The mean count is l, and
 * d log l / ds is b. */
#ifndef KERNELS_NEWTON_KERNELS_H
#define KERNELS_NEWTON_KERNELS_H

#include "kernels/model_kernels.h"

struct counted {
  real mean, pull;
  double deviance;
};

/* An unobserved cell has d = 0 and l = 0, even if the model overflows there. */
INLINE struct counted count_at(const struct bound_call *call, int64_t i, real s) {
  const real exposure = AT(signal);
  const struct local model = lognormal(call, real_of(bits_of(s) & -(real_bits)(exposure > 0)), 0);
  const real mean = exposure * model.density;
  return (struct counted){mean, CONSTANT(0) * (AT(source) - mean),
                          2 * ((double)mean - product(AT(source), model.log_density))};
}

/* Terms: the deviance, the pull along the step, dy s, dy ds. */
CELL(newton_trial) {
  const struct counted here = count_at(call, i, field_at(call, i));
  return (struct outcome){.term0 = here.deviance,
                          .term1 = product(here.pull, AT(direction)),
                          .term2 = product(AT(solution), AT(field)),
                          .term3 = product(AT(solution), AT(direction))};
}

/* Takes the step, and passes on pull - y. Terms: the deviance, y s, s^2, y^2. */
CELL(newton_arrive) {
  const real s = field_at(call, i);
  const real y = AT(target) + (real)call->step * AT(solution);
  const struct counted here = count_at(call, i, s);
  AT(field) = s;
  AT(target) = y;
  return (struct outcome){
      here.pull - y, here.deviance, product(y, s), product(s, s), product(y, y), 0, 0};
}

/* The pull would equal y at the mean count t = d - y / b. Where that is above l, the tangent b^2 l
 * would overshoot it by far, so the curvature W is the secant's, unless `shift` is 0. Terms: W,
 * W^2. */
CELL(newton_system) {
  const real b = CONSTANT(0);
  const struct counted here = count_at(call, i, AT(field));
  const real mean = larger(here.mean, (real)1e-18);
  const real rise =
      larger((real)call->shift * (AT(source) - AT(target) / b) / mean, (real)1.000001);

  const real observed = AT(signal) > 0 ? 1 : 0;
  const real curvature = larger(b * b * mean * (rise - 1) / real_log(rise), (real)1e-18);
  AT(noise) = observed / curvature;
  AT(residual) = (here.pull - AT(target)) * (observed / curvature);
  return (struct outcome){.term0 = observed * curvature,
                          .term1 = product(observed * curvature, curvature)};
}

#endif
