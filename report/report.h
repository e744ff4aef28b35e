/* The numbers and remarks of the last run, in the user's units. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "setup/backend.h"

/* X(name, is_integer); docs/files.md defines each. */
#define QUANTITIES(X)                                                                              \
  X(converged, 1)                                                                                  \
  X(convex, 1)                                                                                     \
  X(iterations, 1)                                                                                 \
  X(ffts, 1)                                                                                       \
  X(chi2, 0)                                                                                       \
  X(chi2_per_observed, 0)                                                                          \
  X(gap, 0)                                                                                        \
  X(estimated_error, 0)                                                                            \
  X(truth_error, 0)                                                                                \
  X(mean, 0)                                                                                       \
  X(field_rms, 0)                                                                                  \
  X(displacement_rms, 0)                                                                           \
  X(samples, 1)                                                                                    \
  X(approximate, 1)                                                                                \
  X(chains, 1)                                                                                     \
  X(r_hat, 0)                                                                                      \
  X(effective_samples, 0)                                                                          \
  X(gradients, 1)                                                                                  \
  X(step_size, 0)                                                                                  \
  X(step_error, 0)                                                                                 \
  X(divergences, 1)                                                                                \
  X(fit_rounds, 1)                                                                                 \
  X(bias, 0)                                                                                       \
  X(bias_error, 0)                                                                                 \
  X(noise_factor, 0)                                                                               \
  X(noise_factor_error, 0)                                                                         \
  X(sigma, 0)                                                                                      \
  X(sigma_error, 0)                                                                                \
  X(sigma_bound, 0)                                                                                \
  X(validation_cells, 1)                                                                           \
  X(validation_rmse, 0)                                                                            \
  X(validation_coverage, 0)                                                                        \
  X(resumed, 1)                                                                                    \
  X(checkpoints, 1)                                                                                \
  X(prior_rms, 0)                                                                                  \
  X(signal_rms, 0)                                                                                 \
  X(data_rms, 0)                                                                                   \
  X(noise_rms, 0)                                                                                  \
  X(k_min, 0)                                                                                      \
  X(k_max, 0)                                                                                      \
  X(fields, 1)                                                                                     \
  X(data_sets, 1)                                                                                  \
  X(cells, 1)                                                                                      \
  X(observed_cells, 1)                                                                             \
  X(observed_fraction, 0)                                                                          \
  X(removed_by_mask, 1)                                                                            \
  X(removed_by_data, 1)                                                                            \
  X(removed_by_noise, 1)                                                                           \
  X(points, 1)                                                                                     \
  X(points_used, 1)                                                                                \
  X(points_without_position, 1)                                                                    \
  X(points_outside, 1)                                                                             \
  X(points_without_value, 1)                                                                       \
  X(points_without_weight, 1)                                                                      \
  X(points_without_exposure, 1)                                                                    \
  X(points_repeated, 1)                                                                            \
  X(randoms_used, 1)                                                                               \
  X(predictions_outside, 1)                                                                        \
  X(planned_bytes, 1)                                                                              \
  X(device_bytes, 1)                                                                               \
  X(streamed_bytes, 1)                                                                             \
  X(threads, 1)                                                                                    \
  X(ranks, 1)                                                                                      \
  X(sent_bytes, 1)                                                                                 \
  X(reductions, 1)                                                                                 \
  X(seconds, 0)                                                                                    \
  X(iteration_seconds, 0)

/* Columns with a row for each data set, and for each of their components. */
#define SET_COLUMNS(X)                                                                             \
  X(bias)                                                                                          \
  X(bias_error)                                                                                    \
  X(noise_factor) X(noise_factor_error) X(sigma) X(sigma_error) X(b_mode) X(b_mode_error)
#define COMPONENT_COLUMNS(X) X(set) X(chi2) X(observed)

enum { MOST_NOTES = 24, NOTE_BYTES = 1024 };

struct report {
#define MEMBER(name, is_integer) double name;
  QUANTITIES(MEMBER)
#undef MEMBER
  rec_stop stop;
  double field_means[MOST_FIELDS];
  int set_rows, component_rows; /* 0 unless the posterior is joint */
#define SET_MEMBER(name) double name[MOST_SETS];
#define COMPONENT_MEMBER(name) double name[MOST_CHANNELS];
  struct {
    SET_COLUMNS(SET_MEMBER)
  } of_set;
  struct {
    COMPONENT_COLUMNS(COMPONENT_MEMBER)
  } of_component;
  const char *model[MOST_SETS], *likelihood[MOST_SETS];
  const char *method, *backend, *fft, *precision;
  char backend_detail[600];
  struct phrase pad, trend; /* these three as their options take them */
  char anisotropy[128];

  /* Of Markov chains. The lists have commas; the first is of the numbers with no place above. */
  struct fitted_list fitted;
  char fitted_names[256], chain_columns[1024];
  struct phrase slowest;

  int note_count;
  char notes[MOST_NOTES][NOTE_BYTES];
};

/* Forgets the last run. */
void report_begin(struct report *report, const struct grid *grid);

void report_plan(struct report *report, const struct run_plan *plan, const struct backend *backend);
void report_inputs(struct report *report, const struct posterior *posterior);
void report_solution(struct report *report, const struct assembly *assembly,
                     const struct solution *solution);

/* After that. Either gives the stop its reason if it did not converge. */
void report_fit(struct report *report, const struct estimate *estimate, const struct model *model);
void report_validation(struct report *report, const struct validation *validation);

/* " of data set N", if there are several. */
struct phrase naming_set(const struct report *report, int set);

/* An empty note, of NOTE_BYTES, to append to. Past the most, each replaces the last. */
char *report_new_note(struct report *report);

#endif
