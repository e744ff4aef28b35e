/* One-dimensional complex transforms of bundles of lines, of any length and in either precision. */
#ifndef FFT_SIMD_LINES_H
#define FFT_SIMD_LINES_H

#include "base/arena.h"
#include "base/row_loops.h"
#include "fft/simd/bundles.h"

/* The last two are for a length with a prime factor over LARGEST_RADIX. */
enum line_route { BY_STAGES, BY_CONVOLUTION, BY_FFTW };

struct lines {
  const struct row_loops *loops;
  int64_t length;
  enum line_route route;
  struct stages stages; /* of the length, or of the convolution's */
  void *order;
  void *chirp, *chirp_modes;
  void *plans[2]; /* forward and backward */
};

/* What a transform needs besides its bundles. */
int64_t lines_spare_bytes(const struct lines *lines);

/* Adds its tables to the arena. The lines must not move afterwards. */
void lines_request(struct lines *lines, const struct row_loops *loops, int64_t length, int threads,
                   struct arena *arena);

/* After arena_commit. It overwrites the bundles and the spare memory that it is given. */
bool lines_plan(struct lines *lines, void *values, void *spare);

static inline struct bundles lines_bundles(const struct lines *lines, void *values) {
  return (struct bundles){values, lines->length, lines->order};
}

/* In place, and not normalised. Threads may run one plan at once. `ahead` names runs of
 * FETCHED_BYTES that will be wanted next. */
enum { FETCHED_BYTES = 128 };
void lines_transform(const struct lines *lines, void *values, void *spare, bool backward,
                     struct run_of_lines ahead);

/* Around any other use of FFTW's planner. */
void lines_lock_planner(void);
void lines_unlock_planner(void);

void lines_destroy(struct lines *lines);

#endif
