/* The cells of solver/newton.c, for counts d with the mean l, and b = d log l / ds. The score is
 * b (d - l), the derivative of ln L by the field s. `dual` is y. */
#ifndef SOLVER_NEWTON_KERNELS_H
#define SOLVER_NEWTON_KERNELS_H

#include "model/models/lognormal.h"

struct counted {
  real mean, score;
  double deviance;
};

/* An unobserved cell has d = 0 and l = 0, even if the model overflows there. */
INLINE struct counted count_at(struct lognormal model, real count, real exposure, real s) {
  const struct prediction f = lognormal_at(model, if_observed(exposure, s));
  const real mean = exposure * f.density;
  return (struct counted){mean, model.bias * (count - mean),
                          2 * ((double)mean - product(count, f.log_density))};
}

#define LOGNORMAL SCALAR_STRUCT(struct lognormal model)

/* At s + step ds. */
CELL_KERNEL(newton_trial, READS(counts, exposure, field, field_step, dual_step), LOGNORMAL,
            SCALARS(step), SUMS(deviance, score_ds, dy_s, dy_ds)) {
  const struct counted here = count_at(arg->model, arg->counts[i], arg->exposure[i],
                                       arg->field[i] + arg->step * arg->field_step[i]);
  term->deviance = here.deviance;
  term->score_ds = product(here.score, arg->field_step[i]);
  term->dy_s = product(arg->dual_step[i], arg->field[i]);
  term->dy_ds = product(arg->dual_step[i], arg->field_step[i]);
  return 0;
}

/* Takes the step, and passes on score - y. */
CELL_KERNEL(newton_step, READS(counts, exposure, field_step, dual_step), UPDATES(field, dual),
            LOGNORMAL, SCALARS(step), SUMS(deviance, y_s, s_s, y_y)) {
  const real s = arg->field[i] + arg->step * arg->field_step[i];
  const real y = arg->dual[i] + arg->step * arg->dual_step[i];
  const struct counted here = count_at(arg->model, arg->counts[i], arg->exposure[i], s);
  arg->field[i] = s;
  arg->dual[i] = y;
  term->deviance = here.deviance;
  term->y_s = product(y, s);
  term->s_s = product(s, s);
  term->y_y = product(y, y);
  return here.score - y;
}

/* The square of anything smaller, or of its inverse, would leave the range of single precision. */
#define LEAST_CURVATURE ((real)1e-18)

/* So near 1 that the secant is the tangent, yet with a logarithm that is not 0. */
#define LEAST_RISE ((real)1.000001)

/* The score would equal y at the mean count t = d - y / b. Where that is above l, the tangent b^2 l
 * would overshoot it by far, so the curvature W is the secant's, if `by_secant` is 1 and not 0. */
CELL_KERNEL(newton_system, READS(counts, exposure, field, dual), WRITES(noise, data), LOGNORMAL,
            SCALARS(by_secant), SUMS(w, w_w)) {
  const real b = arg->model.bias;
  const real y = arg->dual[i];
  const struct counted here = count_at(arg->model, arg->counts[i], arg->exposure[i], arg->field[i]);
  const real mean = larger(here.mean, LEAST_CURVATURE);
  const real rise = larger(arg->by_secant * (arg->counts[i] - y / b) / mean, LEAST_RISE);
  const real observed = arg->exposure[i] > 0 ? 1 : 0;
  const real curvature = larger(b * b * mean * (rise - 1) / real_log(rise), LEAST_CURVATURE);
  arg->noise[i] = observed / curvature;
  arg->data[i] = (here.score - y) * (observed / curvature);
  term->w = observed * curvature;
  term->w_w = product(observed * curvature, curvature);
  return 0;
}

#define NEWTON_KERNELS(CELL, MODE)                                                                 \
  CELL(newton_trial)                                                                               \
  CELL(newton_step)                                                                                \
  CELL(newton_system)

#endif
