/* Langevin dynamics, whose positions are samples of exp(-U), with no Metropolis test. It knows the
 * problem only through callbacks.
 *
 * A step is a kick, v += h M^-1 f with the force f = -grad U, and a drift, x += h v. Velocities are
 * refreshed halfway through a drift, and samples taken at a kick. That is the order BAOAB of
 * Leimkuhler and Matthews (2013), which is exact for a Gaussian at any stable step. */
#ifndef OPT_LANGEVIN_H
#define OPT_LANGEVIN_H

#include <stdbool.h>
#include <stdint.h>

struct kick {
  double power;         /* v' f, before it */
  double force_squares; /* f' M^-1 f */
};

struct dynamics {
  void *context;
  double dimensions;
  double (*evaluate)(void *context); /* returns U, and keeps the force */
  struct kick (*kick)(void *context, double step);
  void (*drift)(void *context, double step);
  /* v = kept v + sqrt(1 - kept^2) noise, where the noise has the covariance M^-1. */
  void (*refresh)(void *context, double kept);
  double (*uniform)(void *context); /* a random number between 0 and 1 */
};

/* The way from one sample to the next. */
struct trajectory {
  enum { ARRIVED, UNSTABLE, NOT_FINITE } outcome;
  int64_t steps;
  /* Means over the steps. A step's error is the change of U less the trapezoidal rule's value for
   * it, and so is 0 for a Gaussian. The second is that of M^-1 U'' over all directions. */
  double squared_error, squared_frequency;
};

/* From halfway through a drift to a kick, in about this many steps. A last drift by half a step
 * brings the position to where the next trajectory can begin. */
struct trajectory langevin_travel(const struct dynamics *dynamics, double step, double mean_steps);

/* Finds the longest step that is stable, and keeps the error under a limit. */
struct step_control {
  double step;
  double ceiling;              /* just under a step that failed */
  double error_weight, errors; /* the second sums squared errors over step^6, with fading weights */
};

/* For a new mass matrix, under which the step should be near this. */
struct step_control step_control_begin(double step);

void step_control_adapt(struct step_control *control, const struct trajectory *trajectory,
                        double allowed_squared_error);

#endif
