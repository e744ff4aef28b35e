/* Random numbers that depend only on a seed, a stream and a place, never on who draws them. */
#ifndef BASE_RANDOM_H
#define BASE_RANDOM_H

#include "base/variants.h"

/* Seeds must go on giving the same numbers, so these values never change. */
enum stream {
  STREAM_FIELD = 0,
  STREAM_NOISE = 1,
  STREAM_HOLES = 2,
  STREAM_CORRELATED_NOISE = 3,
  STREAM_COUNTS = 4,
  STREAM_TREND = 5,
  STREAM_HOLDOUT = 6,
  STREAM_TRAJECTORY = 7,
  STREAM_PARAMETER_VELOCITY = 8,
  STREAM_VELOCITY = 9 /* and the next few, one for each band */
};

/* Streams of their own for each of up to 2^26 draws of a kind. */
enum draw_kind { DRAW_SIMULATION = 0, DRAW_SAMPLE = 1, DRAW_PROBE = 2, DRAW_DIAGNOSTIC = 3 };

static inline uint32_t stream_of(enum stream stream, enum draw_kind kind, int64_t number) {
  return (uint32_t)number << 6 | (uint32_t)kind << 4 | stream;
}

/* For one of several fields or components. The caller's seeds are under 2^53. */
static inline uint64_t seed_of_part(uint64_t seed, int part) {
  return seed + ((uint64_t)part << 53);
}

/* Two independent numbers, uniform between 0 and 1 and never either. */
void random_uniform_pair(uint64_t seed, uint32_t stream, int64_t place, double pair[2]);

struct random_loops {
  /* Numbers `first` to `first + count - 1` of a stream of unit Gaussians. */
  void (*normals)(uint64_t seed, uint32_t stream, int64_t first, int64_t count, void *out);
};

DECLARE_VARIANTS(random_loops)

/* A Poisson count with this mean, which must be finite and not negative. */
double random_count(uint64_t seed, int64_t place, double mean);

#endif
