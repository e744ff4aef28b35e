/* One-dimensional complex transforms of bundles of lines, of any length and in either precision. */
#ifndef FFT_SIMD_LINE_PLAN_H
#define FFT_SIMD_LINE_PLAN_H

#include "base/arena.h"
#include "base/row_loops.h"
#include "fft/simd/bundles.h"

struct line_plan {
  const struct row_loops *numbers;
  const struct bundle_loops *loops;
  int64_t length;
  bool convolves;       /* as the length has a prime factor over LARGEST_RADIX */
  struct stages stages; /* of the length, or of the convolution's */
  void *order;
  void *chirp, *chirp_modes;
};

/* Adds its tables to the arena. The plan must not move afterwards. */
void line_plan_request(struct line_plan *plan, enum precision precision,
                       enum instructions instructions, int64_t length, struct arena *arena);

/* What a transform needs besides its bundles. */
int64_t line_plan_spare_bytes(const struct line_plan *plan);

/* After arena_commit. It overwrites the spare memory. */
void line_plan_fill(struct line_plan *plan, void *spare);

static inline struct bundles line_plan_bundles(const struct line_plan *plan, void *values) {
  return (struct bundles){values, plan->length, plan->order};
}

/* In place, and not normalised. Threads may run one plan at once. `ahead` names runs of
 * FETCHED_BYTES that will be wanted next. */
void line_plan_run(const struct line_plan *plan, void *values, void *spare, bool backward,
                   struct run_of_lines ahead);

#endif
