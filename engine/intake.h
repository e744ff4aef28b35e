/* Takes in one cell of the caller's grids: decides whether it is observed, converts it to the
 * solver's units, and adds it to the totals. In double, whatever the working precision. */
#ifndef ENGINE_INTAKE_H
#define ENGINE_INTAKE_H

#include "base/real.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum noise_kind { NOISE_SIGMA, NOISE_VARIANCE, NOISE_EXPOSURE };

/* d = (datum - offset) scale - excess N, and N = variance_factor variance scale^2. Counts and
 * exposures stay as they are. */
struct intake {
  double scale, offset, excess, variance_factor;
  double most_variance; /* past which a cell is unobserved */
  int64_t noise_kind;
  int64_t are_weighted; /* counts, which then need not be whole */
};

/* An unobserved cell has the first cause that applies. */
enum verdict {
  CELL_OBSERVED,
  CELL_MASKED,
  CELL_NO_DATUM,
  CELL_NO_NOISE,
  FAULT_MASK,
  FAULT_NOISE,
  FAULT_DATUM,
  FAULT_COUNT,
  FAULT_UNEXPOSED
};

/* Counts, numbered as the verdicts; then sums over the observed cells, with w = 1 / N; then maxima.
 */
enum tally {
  SUM_NOISE = FAULT_MASK,
  SUM_W,
  SUM_W_W,
  SUM_GIVEN, /* of d before the excess is subtracted */
  SUM_GIVEN_GIVEN,
  SUM_W_D,
  SUM_W_D_D,
  SUM_SATURATED, /* the part of the Poisson deviance that depends on the data alone */
  SUM_HASH_LOW,  /* these two change when the noise or the observed cells do */
  SUM_HASH_HIGH,
  MOST_NOISE,
  MOST_W,
  ANY_FAULT,
  TALLY_COUNT,
  TALLY_FIRST_MAXIMUM = MOST_NOISE
};

struct admission {
  int64_t verdict;        /* as wide as the rest, which suits vector code */
  double given, variance; /* zeros unless observed */
};

/* In the solver's units. Past these variances, a cell is exact or unobserved to rounding. */
#define LEAST_VARIANCE 1e-24
#define MOST_VARIANCE 1e24
#define LARGEST_DATUM 1e15

/* These two choose by masking bits. A compiler would turn a chain of `?:` into branches, and then a
 * loop over cells could not vectorise. */
INLINE int64_t overrule(int64_t verdict, bool applies, enum verdict cause) {
  return verdict ^ ((verdict ^ cause) & -(int64_t)applies);
}

INLINE double only_if(bool applies, double value) {
  int64_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  bits &= -(int64_t)applies;
  memcpy(&value, &bits, sizeof value);
  return value;
}

/* It computes with whatever an unobserved cell holds, so the host must hold floating-point
 * exceptions around it. */
INLINE struct admission admit(const struct intake *intake, double datum, double noise,
                              double mask) {
  const bool counts = intake->noise_kind == NOISE_EXPOSURE;
  const double scale = intake->scale;
  const double variance = intake->variance_factor * noise * scale *
                          (intake->noise_kind == NOISE_SIGMA ? noise * scale : scale);
  const double given = (datum - intake->offset) * scale;

  int64_t verdict = overrule(CELL_OBSERVED, fabs(given) > LARGEST_DATUM, FAULT_DATUM);
  verdict =
      overrule(verdict, counts & ((datum < 0) | ((datum != floor(datum)) & !intake->are_weighted)),
               FAULT_COUNT);
  verdict = overrule(verdict, variance > intake->most_variance, CELL_NO_NOISE);
  verdict = overrule(verdict, !(noise > 0), CELL_NO_NOISE);
  verdict = overrule(verdict, noise < 0, FAULT_NOISE);
  verdict = overrule(verdict, counts & (noise == 0) & (datum != 0), FAULT_UNEXPOSED);
  verdict = overrule(verdict, isnan(datum), CELL_NO_DATUM);
  verdict = overrule(verdict, mask != 1, FAULT_MASK);
  verdict = overrule(verdict, mask == 0, CELL_MASKED);
  const double held = variance > LEAST_VARIANCE ? variance : LEAST_VARIANCE;
  return (struct admission){verdict, only_if(verdict == CELL_OBSERVED, given),
                            only_if(verdict == CELL_OBSERVED, held)};
}

INLINE void raise_to(double *most, double value) { *most = value > *most ? value : *most; }

INLINE uint64_t hash_of_noise(int64_t cell, double variance) {
  uint64_t hash = 0;
  memcpy(&hash, &variance, sizeof hash);
  hash += (uint64_t)cell * UINT64_C(0x9e3779b97f4a7c15);
  hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
  return (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
}

/* Returns d. The tally's entries lie `stride` apart. Every index is a constant, so that it can stay
 * in registers. */
INLINE double add_to_tally(double *tally, int64_t stride, const struct intake *intake, int64_t cell,
                           struct admission admission) {
  const double observed = only_if(admission.verdict == CELL_OBSERVED, 1);
  const double d = admission.given - intake->excess * admission.variance;
  const double w = observed / (admission.variance + (1 - observed));
  tally[stride * CELL_OBSERVED] += observed;
  tally[stride * CELL_MASKED] += only_if(admission.verdict == CELL_MASKED, 1);
  tally[stride * CELL_NO_DATUM] += only_if(admission.verdict == CELL_NO_DATUM, 1);
  tally[stride * CELL_NO_NOISE] += only_if(admission.verdict == CELL_NO_NOISE, 1);
  tally[stride * SUM_NOISE] += admission.variance;
  tally[stride * SUM_W] += w;
  tally[stride * SUM_W_W] += w * w;
  tally[stride * SUM_GIVEN] += admission.given;
  tally[stride * SUM_GIVEN_GIVEN] += admission.given * admission.given;
  tally[stride * SUM_W_D] += w * d;
  tally[stride * SUM_W_D_D] += w * d * d;
  if (intake->noise_kind == NOISE_EXPOSURE && d > 0) {
    tally[stride * SUM_SATURATED] += 2 * d * (log(d * w) - 1);
  }
  /* Two numbers of 24 bits, so that their sums are exact in any order up to 2^29 cells. */
  const uint64_t hash = hash_of_noise(cell, admission.variance);
  tally[stride * SUM_HASH_LOW] += observed * (int32_t)(hash >> 16 & 0xffffff);
  tally[stride * SUM_HASH_HIGH] += observed * (int32_t)(hash >> 40);
  raise_to(&tally[stride * MOST_NOISE], admission.variance);
  raise_to(&tally[stride * MOST_W], w);
  raise_to(&tally[stride * ANY_FAULT], only_if(admission.verdict >= FAULT_MASK, 1));
  return d;
}

INLINE void join_tallies(double *total, const double *part, int64_t stride) {
  for (int i = 0; i < TALLY_FIRST_MAXIMUM; i++) {
    total[i] += part[stride * i];
  }
  for (int i = TALLY_FIRST_MAXIMUM; i < TALLY_COUNT; i++) {
    raise_to(&total[i], part[stride * i]);
  }
}

#endif
