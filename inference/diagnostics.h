/* What a user should look at beside the field: its residuals, and its power by bands of k. */
#ifndef INFERENCE_DIAGNOSTICS_H
#define INFERENCE_DIAGNOSTICS_H

#include "inference/bands.h"
#include "inference/sampling.h"

/* In the user's units. What is not known is NaN. docs/inference.md defines each. */
#define BAND_COLUMNS(X) X(k) X(modes) X(prior) X(result) X(predicted) X(truth) X(correlation)

struct band_table {
  int rows;
#define COLUMN_MEMBER(name) double name[MOST_NODES];
  BAND_COLUMNS(COLUMN_MEMBER)
};

struct diagnostics {
  struct vector *residual; /* (data - model) / sigma, NaN where unobserved */
  struct mode_pair modes_by_band;
  int fields; /* that have a table now */
  struct band_table of_field[MOST_FIELDS];
};

void diagnostics_plan(struct diagnostics *diagnostics, const struct posterior *posterior,
                      struct mode_pair modes);

/* Straight after a solve. */
void diagnostics_keep_residual(const struct diagnostics *diagnostics, struct minimiser *minimiser);

/* After sampling_begin, for an estimate with those means. *stop is that of the last made-up solve.
 */
rec_status diagnose(struct diagnostics *diagnostics, struct sampling *sampling,
                    const struct controls *controls, const double *means, rec_stop *stop);

#endif
