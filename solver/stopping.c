/* The constants are empirical: docs/method.md says what they were fitted to. */
#include "solver/stopping.h"

#include <float.h>
#include <math.h>

/* The recent steps are a fifth of the run, so that a brief lull does not pass for convergence. */
enum { NARROWEST_WINDOW = 2, WINDOWS_IN_A_RUN = 5 };

/* Steps that have not halved over a window this long have stalled. */
enum { LONG_WINDOW = 50 };

/* Factors on the estimate from the steps. After a warm start the error left is the slowest to go.
 */
static const double safety = 2;
static const double safety_in_cg = 1.5;
static const double safety_when_warm = 5;

/* The steps must shrink by this much before their rate of decay means anything. */
static const double fall_before_trust = 30;

/* A distance of this share of the rounding error adds 3% to it. */
static const double lost_in_rounding = 0.25;

/* Factors on the bound where chi2 need not be convex, since a valley can then be far flatter than
 * the prior alone would make it. A run settles for less only when rounding lets it go no further.
 */
static const double least_doubt = 10;
static const double least_doubt_at_floor = 2;
static const double most_doubt = 1000;

void stopping_record(struct stopping *stopping, double step) {
  stopping->recent[stopping->steps++ % COUNT_OF(stopping->recent)] = step;
  stopping->largest_step = fmax(stopping->largest_step, step);
}

static double step_number(const struct stopping *stopping, int64_t number) {
  return stopping->recent[number % COUNT_OF(stopping->recent)];
}

static int64_t window_of(const struct stopping *stopping, int64_t narrowest) {
  return least(greatest(narrowest, stopping->steps / WINDOWS_IN_A_RUN), STOPPING_WIDEST_WINDOW);
}

static bool has_stalled(const struct stopping *stopping, double rounding) {
  const int64_t window = window_of(stopping, NARROWEST_WINDOW + 1);
  if (stopping->steps < 2 * window) {
    return false;
  }
  double last = 0;
  double before = 0;
  for (int64_t i = stopping->steps - window; i < stopping->steps; i++) {
    last += step_number(stopping, i);
    before += step_number(stopping, i - window);
  }
  const double least_fall = window < LONG_WINDOW ? 1 : 2;
  return least_fall * last >= before && last / (double)window < lost_in_rounding * rounding;
}

bool stopping_is_at_floor(const struct stopping *stopping, double to_come, double rounding) {
  return to_come < lost_in_rounding * rounding || has_stalled(stopping, rounding);
}

/* The slowest geometric decay from the largest step that covers the recent ones. */
static double own_decay(const struct stopping *stopping) {
  const int64_t first = stopping->steps - window_of(stopping, NARROWEST_WINDOW);
  if (first < 1 || !(stopping->largest_step > 0)) {
    return 1;
  }
  double ratio = 0;
  for (int64_t i = first; i < stopping->steps; i++) {
    ratio = fmax(ratio, pow(step_number(stopping, i) / stopping->largest_step, 1 / (double)i));
  }
  return pow(ratio, (double)(stopping->steps - 1)) * fall_before_trust < 1 ? ratio : 1;
}

double stopping_decay(const struct stopping *stopping) {
  const double own = own_decay(stopping);
  return own == 1 && stopping->earlier_decay > 0 ? stopping->earlier_decay
                                                 : fmax(own, stopping->earlier_decay);
}

/* A geometric series would be height ratio / (1 - ratio); the root allows for a coming plateau. */
static double steps_to_come(const struct stopping *stopping, const struct method *method) {
  const double ratio = stopping_decay(stopping);
  const int64_t first = stopping->steps - window_of(stopping, NARROWEST_WINDOW);
  if (first < 0 || !(ratio < 1)) {
    return INFINITY;
  }
  double height = 0;
  for (int64_t i = first; i < stopping->steps; i++) {
    height = fmax(height * ratio, step_number(stopping, i));
  }
  const double when_cold = method->repeats_decay ? safety_in_cg : safety;
  return (stopping->is_warm ? safety_when_warm : when_cold) * height * sqrt(ratio) / (1 - ratio);
}

/* With the error split into u, of zero mean, and a constant m, and with w = 1 / N:
 * gap >= u' S^-1 u + sum w (B u + m)^2, and S <= 1. The weighted mean of B u + m then bounds m. */
static double allowance_for_linear_mean(const struct posterior *posterior) {
  const double *tally = posterior->term.observation.tally;
  const double cells = cells_of(posterior);
  const double mean_factor =
      sqrt(cells / tally[SUM_W]) + sqrt(cells * tally[SUM_W_W]) / tally[SUM_W];
  return hypot(1, mean_factor * posterior->prior->mean_unit);
}

/* The mean has no prior, so its curvature is what the data give it. That is small if they are few,
 * or if they are weak, which shows in a field far smaller than the prior's. */
static double allowance_for_nonlinear_mean(const struct minimiser *minimiser) {
  const double cells = cells_of(minimiser->posterior);
  const double field_variance = pow(minimiser->now.field_norm, 2) / cells;
  return cells / minimiser->posterior->term.observation.tally[CELL_OBSERVED] +
         (field_variance > 0 ? minimiser->posterior->prior->field_variance / field_variance
                             : INFINITY);
}

/* The prior alone gives chi2 / 2 a curvature of 1 in the whitened modes, and S <= 1. So unless the
 * likelihood takes curvature away, the error is at most the root of the gap. */
static double error_by_gap(const struct minimiser *minimiser) {
  const double root = sqrt(minimiser->now.gap);
  if (!minimiser->posterior->free_mean || root == 0) {
    return root;
  }
  return root * (is_wiener(minimiser->posterior) ? allowance_for_linear_mean(minimiser->posterior)
                                                 : allowance_for_nonlinear_mean(minimiser));
}

double stopping_distance(const struct stopping *stopping, const struct minimiser *minimiser) {
  const struct posterior *posterior = minimiser->posterior;
  const struct iterate *now = &minimiser->now;
  const bool is_proven = posterior->is_convex && (is_wiener(posterior) || !posterior->free_mean);
  const double bound = error_by_gap(minimiser);
  const double doubt = stopping->is_at_floor ? least_doubt_at_floor : least_doubt;
  const double share =
      now->share_of_bound > 0 ? now->share_of_bound : minimiser->method->share_of_bound;
  const double lowest = (posterior->is_convex || now->share_of_bound > 0 ? share : doubt) * bound;
  const double highest = is_proven ? bound : most_doubt * bound;
  return lowest < highest ? fmin(fmax(steps_to_come(stopping, minimiser->method), lowest), highest)
                          : highest;
}

double norm_with_mean(const struct minimiser *minimiser) {
  const double cells = cells_of(minimiser->posterior);
  return hypot(minimiser->now.field_norm,
               minimiser->now.mean * minimiser->posterior->prior->mean_unit * sqrt(cells));
}

/* Rounding adds white noise to y, which S B turns into error in the field. The field's own
 * roundings add up as a random walk. */
double stopping_floor(const struct minimiser *minimiser, int64_t iterations) {
  const bool single = is_single_precision(minimiser->posterior->workspace);
  return (single ? FLT_EPSILON : DBL_EPSILON) *
         (minimiser->now.rounding * minimiser->posterior->prior->gain_rms +
          norm_with_mean(minimiser) * sqrt(4 + (double)iterations / 4));
}

void stopping_snapshot(struct stopping *stopping, const struct snapshot *snapshot) {
  stopping->steps = snapshot_count(snapshot, "recorded", stopping->steps, ANY_COUNT);
  stopping->is_warm = snapshot_count(snapshot, "warm", stopping->is_warm, 1);
  SNAPSHOT_NUMBERS(snapshot, "decay", &stopping->largest_step, &stopping->earlier_decay);
  snapshot_array(snapshot, "recent", stopping->recent,
                 least(stopping->steps, COUNT_OF(stopping->recent)));
}
