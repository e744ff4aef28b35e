/* Draws from the posterior. Made-up data from a draw of the prior are solved as the real ones were,
 * and the error of that solution is added to the estimate. For a nonlinear model the data are made
 * and solved with its tangent, which gives the Gauss-Newton form of the Laplace approximation. */
#ifndef INFERENCE_SAMPLING_H
#define INFERENCE_SAMPLING_H

#include "base/random.h"
#include "inference/joint/prediction.h"
#include "solver/solve.h"

struct sampling {
  struct vector *estimate, *signal; /* the result, which further solves would overwrite */
  struct vector *draw, *squared_errors, *error_map;

  const struct predictions *predictions;
  struct minimiser *of_result, *of_draws;
  struct posterior tangent; /* of the made-up data */
  uint64_t seed;
  int64_t count;
  struct run run;
};

void sampling_plan(struct sampling *sampling, const struct posterior *posterior,
                   const struct predictions *predictions);

/* Straight after a solve: sets `estimate` and `signal`. */
void sampling_begin(struct sampling *sampling, struct minimiser *minimiser, uint64_t seed);

/* Sets `draw` to one of the prior. Its reconstruction is the tangent's field, plus *mean. */
rec_status sampling_reconstruct(struct sampling *sampling, const struct controls *controls,
                                enum draw_kind kind, int64_t number, rec_stop *stop, double *mean);

/* Sets `draw` to the next sample, and `error_map` to the rms error of all so far. If it is
 * cancelled or fails, only the second. */
rec_status sampling_next(struct sampling *sampling, const struct controls *controls,
                         rec_stop *stop);

void sampling_snapshot(struct sampling *sampling, const struct snapshot *snapshot);

#endif
