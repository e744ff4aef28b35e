#include "opt/line_search.h"

#include <math.h>
#include <stdbool.h>

/* Bisection exhausts a double in about this many trials. Beside a place where the objective is not
 * finite, a few that go down are enough. */
enum { MOST_TRIALS = 60, MOST_TRIALS_AT_A_WALL = 5 };

/* The usual constant of the condition of sufficient decrease. */
static const double decrease_fraction = 1e-4;

/* A secant through nearly equal slopes could go anywhere; and a first trial that is not finite is
 * usually far too long. */
static const double most_growth = 100;
static const double retreat = 10;

struct trial {
  double step;
  struct line_point point;
};

/* Where the line through two slopes crosses zero: exact for a parabola. */
static double secant(const struct trial *a, const struct trial *b) {
  return a->step + (b->step - a->step) * a->point.slope / (a->point.slope - b->point.slope);
}

static double extrapolate(const struct trial *earlier, const struct trial *low) {
  const double limit = most_growth * low->step;
  return low->point.slope > earlier->point.slope ? fmin(secant(earlier, low), limit) : limit;
}

static bool is_finite(const struct trial *trial) {
  return isfinite(trial->point.change) && isfinite(trial->point.slope);
}

/* Secants can creep along one end of a bracket, so every other choice in it is the middle. */
static double interpolate(const struct trial *low, const struct trial *high, bool bisect) {
  const double width = high->step - low->step;
  if (!is_finite(high)) {
    return low->step + width / (low->step > 0 ? 2 : retreat);
  }
  return bisect || high->point.slope <= 0 ? low->step + width / 2 : secant(low, high);
}

enum step_result line_search(const struct line_search *search, double *step) {
  const struct trial start = {0, search->try_step(search->context, 0)};
  if (!(start.point.slope < 0 && isfinite(start.point.slope))) {
    return isfinite(start.point.slope) ? STEP_NO_DESCENT : STEP_NOT_FINITE;
  }

  /* A step that meets the conditions lies above `low`, and below `high` once there is one. */
  struct trial low = start;
  struct trial high = {INFINITY, {0, 0}};
  int interpolations = 0;
  int trials_at_wall = 0;
  for (int i = 0; i < MOST_TRIALS; i++) {
    const bool is_longest = search->longest > 0 && *step >= search->longest;
    *step = is_longest ? search->longest : *step;
    const struct trial trial = {*step, search->try_step(search->context, *step)};

    const double allowed = decrease_fraction * trial.step * start.point.slope + search->rounding;
    const bool lower = is_finite(&trial) && trial.point.change <= allowed;
    const bool is_flat = fabs(trial.point.slope) <= -search->slope_fraction * start.point.slope;
    if (lower && (is_flat || (is_longest && trial.point.slope < 0))) {
      return STEP_TAKEN;
    }
    if (lower && trial.point.slope < 0 && !is_finite(&high) &&
        ++trials_at_wall == MOST_TRIALS_AT_A_WALL) {
      return trial.point.change < -search->rounding ? STEP_BLOCKED : STEP_NOT_FINITE;
    }

    const struct trial earlier = low;
    *(lower && trial.point.slope < 0 ? &low : &high) = trial;
    *step = isinf(high.step) ? extrapolate(&earlier, &low)
                             : interpolate(&low, &high, interpolations++ % 2);
  }
  return is_finite(&high) ? STEP_NO_DESCENT : STEP_NOT_FINITE;
}
