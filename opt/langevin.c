#include "opt/langevin.h"

#include <math.h>

/* Within a trajectory, friction carries off the heat of the steps' errors. It comes at random times
 * so that no frequency resonates with it, and seldom, since random numbers are dear. */
static const double refreshes_in_a_trajectory = 3;
static const double fewest_steps_between_refreshes = 12;
static const double kept_by_a_refresh = 0.6;

/* A stable step changes the energy by far less than this plus the root of the dimensions. */
static const double least_unstable_energy = 30;

/* Of a step at the rms frequency, in radians. Any frequency over 2 is unstable. */
static const double widest_angle = 0.7;

/* Factors on the step, and on the weight of earlier trajectories. */
static const double after_failure = 0.6;
static const double ceiling_after_failure = 0.85;
static const double recovery_of_ceiling = 1.01;
static const double fastest_growth = 1.5;
static const double fading = 0.85;

/* A NaN may be a wall of the model's, which steps of any size run into. */
static const double after_nan = 0.8;

/* A rare wild trajectory counts for at most this many times the allowed error. */
static const double largest_excess = 10;

/* With the change of this, the error is that of the energy. */
static double kinetic_part(double step, struct kick kick) {
  return step * step * kick.force_squares / 8;
}

struct trajectory langevin_travel(const struct dynamics *dynamics, double step, double mean_steps) {
  void *context = dynamics->context;
  const int64_t steps = llround(fmax(2, mean_steps * (0.5 + dynamics->uniform(context))));
  const double refresh_rate =
      fmin(refreshes_in_a_trajectory / mean_steps, 1 / fewest_steps_between_refreshes);
  const double unstable_energy = least_unstable_energy + sqrt(dynamics->dimensions);
  struct trajectory path = {ARRIVED};
  struct kick before = {0};
  double potential_before = 0;
  int64_t measured = 0;
  while (path.steps < steps) {
    const bool refreshes =
        path.steps == 0 || (path.steps > 1 && dynamics->uniform(context) < refresh_rate);
    if (refreshes && path.steps > 0) {
      dynamics->drift(context, step / 2);
    }
    if (refreshes) {
      dynamics->refresh(context, path.steps > 0 ? kept_by_a_refresh : 0);
    }
    dynamics->drift(context, refreshes ? step / 2 : step);
    const double potential = dynamics->evaluate(context);
    const struct kick kick = isfinite(potential) ? dynamics->kick(context, step) : before;
    path.steps++;
    if (!isfinite(potential + kick.power + kick.force_squares)) {
      path.outcome = NOT_FINITE;
      return path;
    }
    if (!refreshes) {
      const double work = step * (before.power + step * before.force_squares + kick.power) / 2;
      const double error = potential - potential_before + work;
      if (fabs(error + kinetic_part(step, kick) - kinetic_part(step, before)) > unstable_energy) {
        path.outcome = UNSTABLE;
        return path;
      }
      path.squared_error += (error * error - path.squared_error) / (double)++measured;
    }
    path.squared_frequency += kick.force_squares / dynamics->dimensions / (double)steps;
    before = kick;
    potential_before = potential;
  }
  return path;
}

struct step_control step_control_begin(double step) {
  return (struct step_control){.step = step, .ceiling = INFINITY};
}

/* The error of a step grows as its cube. */
void step_control_adapt(struct step_control *control, const struct trajectory *trajectory,
                        double allowed_squared_error) {
  if (trajectory->outcome == NOT_FINITE) {
    control->step *= after_nan;
    return;
  }
  if (trajectory->outcome == UNSTABLE) {
    control->ceiling = ceiling_after_failure * control->step;
    control->step *= after_failure;
    return;
  }
  control->error_weight = fading * control->error_weight + 1;
  control->errors = fading * control->errors +
                    fmin(trajectory->squared_error, largest_excess * allowed_squared_error) /
                        pow(control->step, 6);
  control->ceiling *= recovery_of_ceiling;
  const double accurate =
      pow(allowed_squared_error * control->error_weight / control->errors, 1.0 / 6);
  const double stable = widest_angle / sqrt(fmax(trajectory->squared_frequency, 1));
  control->step =
      fmin(fmin(accurate, stable), fmin(control->ceiling, fastest_growth * control->step));
}
