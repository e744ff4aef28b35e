#include "inference/joint/step.h"

#include "inference/joint/surrogate.h"

/* A step may go beyond the target until a change that the data see is this long. */
static const double near_length = 0.5;
static const double shortest_share = 0.2;
static const double longest_share = 6;

/* c' F c is a chi2, and is measured against the scatter of one with as many unknowns. The gain is
 * the larger where the surrogate's bounds cut a step short. */
double find_joint_step(const struct joint_fit *fit) {
  const double *changes = array_of(fit, CHANGES);
  const double gain = maximise_surrogate(fit);
  return isnan(gain)
             ? NAN
             : sqrt(fmax(information_between(fit, changes, changes), gain) / sqrt(fit->count));
}

static double next_share(const struct joint_fit *fit) {
  const double *changes = array_of(fit, CHANGES);
  const double *last = array_of(fit, LAST_CHANGES);
  const double along = information_between(fit, changes, last);
  const double before = information_between(fit, last, last);
  double length = 0;
  for (int i = 0; i < fit->count; i++) {
    const double seen = fmin(fabs(changes[i]) * sqrt(*information_at(fit, i, i)), 1);
    length = fmax(length, fmax(fabs(changes[i]), fabs(last[i])) * seen);
  }
  const double secant =
      along < before ? fit->step_share * before / (before - along) : longest_share;
  const double longest = fmin(fmax(near_length / length, 1), longest_share);
  return before > 0 ? fmin(fmax(sqrt(secant * fit->step_share), shortest_share), longest) : 1;
}

void take_joint_step(struct joint_fit *fit) {
  double *values = array_of(fit, VALUES);
  fit->step_share = next_share(fit);
  for (int i = 0; i < fit->count; i++) {
    values[i] += fit->step_share * (array_of(fit, TARGET)[i] - values[i]);
    array_of(fit, LAST_CHANGES)[i] = array_of(fit, CHANGES)[i];
  }
}
