#include "inference/mcmc/warm_up.h"

#include "engine/vector_algebra.h"

/* The short windows, and the first of them in which the unknowns move. */
enum { SHORT_WINDOWS = 5, FIRST_FREE_WINDOW = 3, STEPS_IF_SHORT = 8, ROWS_IF_SHORT = 2 };
enum { LEAST_WINDOWS = SHORT_WINDOWS + 2, MOST_WINDOWS = 30, ROWS_IN_A_WINDOW = 24 };

/* In the first windows, a trajectory is tried again with ever shorter steps. */
enum { MOST_ATTEMPTS = 40 };

/* After a short window the metric is so much better that the last step says little. */
static const double step_for_new_metric = 0.3;

/* Between a chain's consecutive samples: of the field, and of a fitted number. */
static const double wanted_for_field = 0.45;
static const double wanted_for_unknown = 0.3;
enum { NODES_IN_A_GROUP = 2 };

/* Of the samples after the warm-up, for any one unknown or wave. */
static const double least_effective_share = 0.12;
enum { ROWS_BEFORE_A_REVIEW = 64 };

/* Factors on the duration: the limits of one change, and the most that counts as settled. */
static const double greatest_cut = 0.6;
static const double greatest_stretch = 2;
static const double settled_stretch = 1.3;

/* Of the trajectories. */
static const double most_divergent = 0.5;

/* Until the unknowns stop drifting, their correlations say nothing of the duration that they need.
 */
static const double longest_while_far = 8;

/* Between the means of a window's halves, in the second's standard deviation. A steady drift gives
 * the root of 12. */
static const double settled_drift = 2;

/* It is corrected for the bias of a short series. */
static double correlation(const struct trace *trace, int column) {
  const double *values = trace_column(trace, column);
  const double rows = (double)trace->rows;
  const double variance = trace_scatter(trace, column, 0, trace->rows).variance;
  double jumps = 0;
  for (int64_t row = trace->chains; row < trace->rows; row++) {
    jumps += pow(values[row] - values[row - trace->chains], 2) / (rows - trace->chains);
  }
  const double seen = variance > 0 ? 1 - jumps / (2 * variance) : 0;
  return fmin(seen + 2 * seen / rows, 1);
}

/* Consecutive columns, and the correlation that their mean should have. */
struct group {
  int first, count;
  double wanted;
};

/* A mode turns through an angle whose cosine is its correlation. */
static double stretch_for(const struct trace *trace, struct group group) {
  double mean = 0;
  for (int column = group.first; column < group.first + group.count; column++) {
    mean += correlation(trace, column) / group.count;
  }
  return group.count > 0 ? acos(group.wanted) / acos(fmax(mean, -1)) : 0;
}

/* In a window's few rows one column's correlation is noisy, so columns of a kind are averaged. */
static double needed_stretch(const struct trace *trace) {
  const int first_node = FIRST_UNKNOWN + trace->potential->unknowns.first_node;
  const struct group waves = {trace->first_wave, trace->first_cell - trace->first_wave,
                              wanted_for_field};
  const struct group cells = {trace->first_cell, WATCHED_CELLS, wanted_for_field};
  double stretch = fmax(stretch_for(trace, waves), stretch_for(trace, cells));
  for (int column = FIRST_UNKNOWN; column < trace->first_wave; column++) {
    const int count = column < first_node ? 1 : NODES_IN_A_GROUP;
    const struct group unknowns = {(int)least(column, trace->first_wave - count), count,
                                   wanted_for_unknown};
    stretch = fmax(stretch, stretch_for(trace, unknowns));
  }
  return fmax(stretch, greatest_cut);
}

/* Longer trajectories meet a wall more often, and so gain nothing once many do. */
static double limit_by_divergences(const struct sampler *sampler) {
  const double share = (double)sampler->divergences / (double)sampler->trace.rows;
  return share > most_divergent ? greatest_cut : share > most_divergent / 2 ? 1 : greatest_stretch;
}

void review_duration(struct sampler *sampler) {
  const struct trace *trace = &sampler->trace;
  const int64_t rounds = trace->rows / round_up(ROWS_BEFORE_A_REVIEW, trace->chains);
  if (rounds * round_up(ROWS_BEFORE_A_REVIEW, trace->chains) != trace->rows ||
      (rounds & (rounds - 1)) != 0) {
    return;
  }
  const int64_t first_row = rounds > 1 ? trace->rows / 2 : 0;
  const double effective =
      trace_mixing(trace, FIRST_UNKNOWN, trace->first_cell, first_row).mixing.effective_samples;
  const double stretch =
      fmax(least_effective_share * (double)(trace->rows - first_row) / effective, 1);
  sampler->duration = sampler_steps(sampler) * sampler->control.step *
                      fmin(stretch, fmax(limit_by_divergences(sampler), 1));
}

static double largest_drift(const struct trace *trace) {
  const int64_t middle = trace->rows / trace->chains / 2 * trace->chains;
  double drift = 0;
  for (int column = COLUMN_CHI2; column < trace->first_wave; column++) {
    const struct scatter late = trace_scatter(trace, column, middle, trace->rows);
    drift = fmax(drift, fabs(trace_scatter(trace, column, 0, middle).mean - late.mean) /
                            sqrt(late.variance));
  }
  return drift;
}

static void judge_window(struct sampler *sampler) {
  const double steps = sampler_steps(sampler);
  sampler->duration = steps * sampler->control.step *
                      fmin(needed_stretch(&sampler->trace), limit_by_divergences(sampler));
  if (!sampler->is_near && sampler->potential.unknowns.count > 0) {
    sampler->duration = fmin(sampler->duration, longest_while_far);
  }
  const double drift = largest_drift(&sampler->trace) / settled_drift;
  const bool arrives = !sampler->is_near && drift <= 1;
  sampler->is_near |= arrives;
  sampler->distance = arrives && sampler->potential.unknowns.count > 0
                          ? INFINITY
                          : fmax(sampler_steps(sampler) / steps / settled_stretch, drift);
}

static void tune_unknowns(struct sampler *sampler) {
  struct potential *potential = &sampler->potential;
  const double share = 1 / (double)sampler->summed;
  for (int i = 0; i < potential->unknowns.count; i++) {
    sampler->sum_of_t[i] *= share;
  }
  vector_scale(engine_of_posterior(potential->posterior), share, sampler->sum_of_x);
  potential_recentre(potential, sampler->sum_of_x, sampler->sum_of_t);
  sampler_load(sampler, 0, AT_SAMPLE);
  sampler->gradients += inertia_measure(&sampler->numbers->inertia, potential, sampler->position,
                                        sampler->t, !sampler->is_near);
}

static void end_window(struct sampler *sampler) {
  if (sampler->window < SHORT_WINDOWS) {
    sampler->duration = STEPS_IF_SHORT * sampler->control.step;
    sampler->control = step_control_begin(step_for_new_metric);
  } else {
    judge_window(sampler);
  }
  sampler->window++;
  sampler->is_warming_up = sampler->window < LEAST_WINDOWS ||
                           (sampler->window < MOST_WINDOWS && !(sampler->distance <= 1));
  /* The last window has tried the tuning that the samples will have. */
  if (sampler->is_warming_up) {
    metric_update(&sampler->metric);
    sampler->control.ceiling = INFINITY;
  }
  if (sampler->is_warming_up && sampler->summed > 0 && sampler->window >= FIRST_FREE_WINDOW) {
    tune_unknowns(sampler);
  }
  memset(sampler->sum_of_t, 0, sizeof sampler->sum_of_t);
  sampler->summed = sampler->divergences = sampler->trace.rows = 0;
}

void warm_up(struct sampler *sampler) {
  struct trace *trace = &sampler->trace;
  const bool is_short = sampler->window < SHORT_WINDOWS;
  const double allowed = sampler_allowed_squared_error(sampler);
  for (int attempt = 1;; attempt++) {
    const struct trajectory trajectory =
        sampler_travel(sampler, is_short ? STEPS_IF_SHORT : sampler_steps(sampler));
    if (trajectory.outcome == ARRIVED) {
      metric_tally_spectrum(&sampler->metric, sampler->potential.force);
    }
    sampler_rest(sampler, &trajectory);
    step_control_adapt(&sampler->control, &trajectory, allowed);
    if (trajectory.outcome == ARRIVED || !is_short || attempt == MOST_ATTEMPTS) {
      break;
    }
    trace->rows--;
  }
  const int64_t rows =
      is_short ? ROWS_IF_SHORT : greatest(ROWS_IN_A_WINDOW, 4 * (int64_t)trace->chains);
  if (trace->rows >= round_up(rows, trace->chains)) {
    end_window(sampler);
  }
}
