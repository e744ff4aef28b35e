#include "inference/mcmc/warm_up.h"

#include "engine/vector_algebra.h"

#include <stdio.h>
#include <stdlib.h>
#define TUNE(name, value) (getenv(name) ? atof(getenv(name)) : (value))

/* The short windows, and the first of them in which the unknowns move. */
enum { SHORT_WINDOWS = 5, FIRST_FREE_WINDOW = 3, STEPS_IF_SHORT = 8, ROWS_IF_SHORT = 2 };
enum { LEAST_WINDOWS = SHORT_WINDOWS + 2, MOST_WINDOWS = 30, ROWS_IN_A_WINDOW = 24 };

/* In the first windows, a trajectory is tried again with ever shorter steps. */
enum { MOST_ATTEMPTS = 40 };

/* After a short window the metric is so much better that the last step says little. */
static const double step_for_new_metric = 0.3;

/* Between a chain's consecutive samples: of the field, and of a fitted number. */
#define wanted_for_field TUNE("RHO", 0.1)
#define wanted_for_number TUNE("RHON", 0.3)

/* Factors on the duration: the limits of one change, and the most that counts as settled. */
static const double greatest_cut = 0.6;
static const double greatest_stretch = 2;
static const double settled_stretch = 1.3;

/* Between the means of a window's halves, in the second's standard deviation. A steady drift gives
 * the root of 12. */
static const double settled_drift = 2;

static double correlation(const struct trace *trace, int column) {
  const double *values = trace_column(trace, column);
  const double variance = trace_scatter(trace, column, 0, trace->rows).variance;
  double jumps = 0;
  for (int64_t row = trace->chains; row < trace->rows; row++) {
    jumps +=
        pow(values[row] - values[row - trace->chains], 2) / (double)(trace->rows - trace->chains);
  }
  return variance > 0 ? 1 - jumps / (2 * variance) : 0;
}

/* A mode turns through an angle whose cosine is its correlation. One column's is too noisy in so
 * few rows, so columns of a kind are averaged. */
static double stretch_for(const struct trace *trace, int first, int end, double wanted) {
  double mean = 0;
  for (int column = first; column < end; column++) {
    mean += correlation(trace, column) / (end - first);
  }
  return end > first ? acos(wanted) / acos(fmax(mean, -1)) : 0;
}

static double needed_stretch(const struct trace *trace) {
  const int first_node = FIRST_UNKNOWN + trace->potential->unknowns.first_node;
  double stretch = fmax(stretch_for(trace, trace->first_wave, trace->first_cell, wanted_for_field),
                        stretch_for(trace, trace->first_cell, trace->columns, wanted_for_field));
  for (int column = FIRST_UNKNOWN; column < first_node; column++) {
    stretch = fmax(stretch, stretch_for(trace, column, column + 1, wanted_for_number));
  }
  for (int column = first_node; column + 3 <= trace->first_wave; column++) {
    stretch = fmax(stretch, stretch_for(trace, column, column + 3, wanted_for_number));
  }
  return fmin(fmax(stretch, greatest_cut), greatest_stretch);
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
  sampler->duration = steps * sampler->control.step * needed_stretch(&sampler->trace);
  sampler->distance = fmax(sampler_steps(sampler) / steps / settled_stretch,
                           largest_drift(&sampler->trace) / settled_drift);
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
  sampler->gradients +=
      inertia_measure(&sampler->numbers->inertia, potential, sampler->position, sampler->t);
}

static void end_window(struct sampler *sampler) {
  if (getenv("TRACE")) {
    fprintf(stderr, "w%d g%lld step %.3f L %.1f:", sampler->window, (long long)sampler->gradients,
            sampler->control.step, sampler_steps(sampler));
    for (int i = COLUMN_CHI2; i < sampler->trace.first_wave; i++) {
      struct scatter s = trace_scatter(&sampler->trace, i, 0, sampler->trace.rows);
      fprintf(stderr, " %.5g(%.2g r%.1f)", s.mean, sqrt(s.variance),
              correlation(&sampler->trace, i));
    }
    for (int i = 0; i < sampler->potential.unknowns.first_node; i++)
      fprintf(stderr, " lean %.2f sd %.2g", sampler->potential.lean[i],
              1 / sqrt(sampler->numbers->inertia.diagonal[i]));
    fprintf(stderr, " waves %.2f cells %.2f\n",
            stretch_for(&sampler->trace, sampler->trace.first_wave, sampler->trace.first_cell, 0.1),
            stretch_for(&sampler->trace, sampler->trace.first_cell, sampler->trace.columns, 0.1));
  }
  if (sampler->window < SHORT_WINDOWS) {
    sampler->duration = STEPS_IF_SHORT * sampler->control.step;
    sampler->control = step_control_begin(step_for_new_metric);
  } else {
    judge_window(sampler);
  }
  sampler->window++;
  metric_update(&sampler->metric);
  if (sampler->summed > 0 && sampler->window >= FIRST_FREE_WINDOW) {
    tune_unknowns(sampler);
  }
  memset(sampler->sum_of_t, 0, sizeof sampler->sum_of_t);
  sampler->summed = sampler->trace.rows = 0;
  sampler->is_warming_up = sampler->window < LEAST_WINDOWS ||
                           (sampler->window < MOST_WINDOWS && !(sampler->distance <= 1));
}

void warm_up(struct sampler *sampler) {
  struct trace *trace = &sampler->trace;
  const bool is_short = sampler->window < SHORT_WINDOWS;
  const double allowed = pow(sampler->allowed_error, 2) * sampler_data(sampler);
  for (int attempt = 1;; attempt++) {
    const struct trajectory trajectory =
        sampler_travel(sampler, is_short ? STEPS_IF_SHORT : sampler_steps(sampler));
    if (trajectory.outcome == ARRIVED) {
      metric_tally_spectrum(&sampler->metric, sampler->potential.force);
    }
    if (getenv("TRACE") && atoi(getenv("TRACE")) > 1)
      fprintf(stderr, "  out %d steps %lld step %.3f err %.2g freq %.2f\n", trajectory.outcome,
              (long long)trajectory.steps, sampler->control.step,
              sqrt(trajectory.squared_error / sampler_data(sampler)), trajectory.squared_frequency);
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
