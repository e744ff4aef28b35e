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
  enum verdict verdict;
  double given, variance; /* zeros unless observed */
};

/* In the solver's units. Past these variances, a cell is exact or unobserved to rounding. */
#define LEAST_VARIANCE 1e-24
#define MOST_VARIANCE 1e24
#define LARGEST_DATUM 1e15

INLINE struct admission reject(enum verdict verdict) { return (struct admission){verdict, 0, 0}; }

/* No NaN meets an ordered comparison, on which the host program may trap. */
INLINE struct admission admit(const struct intake *intake, double datum, double noise,
                              double mask) {
  if (mask != 1) {
    return reject(mask == 0 ? CELL_MASKED : FAULT_MASK);
  }
  if (isnan(datum)) {
    return reject(CELL_NO_DATUM);
  }
  const bool counts = intake->noise_kind == NOISE_EXPOSURE;
  if (isnan(noise) || noise == 0) {
    return reject(counts && noise == 0 && datum != 0 ? FAULT_UNEXPOSED : CELL_NO_NOISE);
  }
  if (noise < 0) {
    return reject(FAULT_NOISE);
  }
  const double scale = intake->scale;
  const double variance = intake->variance_factor * noise * scale *
                          (intake->noise_kind == NOISE_SIGMA ? noise * scale : scale);
  if (variance > intake->most_variance) {
    return reject(CELL_NO_NOISE);
  }
  const double given = (datum - intake->offset) * scale;
  if (counts && (datum < 0 || datum != floor(datum))) {
    return reject(FAULT_COUNT);
  }
  if (fabs(given) > LARGEST_DATUM) {
    return reject(FAULT_DATUM);
  }
  return (struct admission){CELL_OBSERVED, given,
                            variance > LEAST_VARIANCE ? variance : LEAST_VARIANCE};
}

INLINE void raise_to(double *most, double value) { *most = value > *most ? value : *most; }

/* Two numbers of 24 bits, so that their sums are exact in any order up to 2^29 cells. */
INLINE void add_hash(double *tally, int64_t cell, double variance) {
  uint64_t hash = 0;
  memcpy(&hash, &variance, sizeof hash);
  hash += (uint64_t)cell * UINT64_C(0x9e3779b97f4a7c15);
  hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
  hash = (hash ^ hash >> 32) * UINT64_C(0xd6e8feb86659fd93);
  tally[SUM_HASH_LOW] += (int32_t)(hash >> 16 & 0xffffff);
  tally[SUM_HASH_HIGH] += (int32_t)(hash >> 40);
}

/* Returns d. Every index is a constant, so that the tally can stay in registers. */
INLINE double add_to_tally(double *tally, const struct intake *intake, int64_t cell,
                           struct admission admission) {
  if (admission.verdict != CELL_OBSERVED) {
    tally[CELL_MASKED] += admission.verdict == CELL_MASKED;
    tally[CELL_NO_DATUM] += admission.verdict == CELL_NO_DATUM;
    tally[CELL_NO_NOISE] += admission.verdict == CELL_NO_NOISE;
    raise_to(&tally[ANY_FAULT], admission.verdict >= FAULT_MASK);
    return 0;
  }
  const double d = admission.given - intake->excess * admission.variance;
  const double w = 1 / admission.variance;
  tally[CELL_OBSERVED] += 1;
  tally[SUM_NOISE] += admission.variance;
  tally[SUM_W] += w;
  tally[SUM_W_W] += w * w;
  tally[SUM_GIVEN] += admission.given;
  tally[SUM_GIVEN_GIVEN] += admission.given * admission.given;
  tally[SUM_W_D] += w * d;
  tally[SUM_W_D_D] += w * d * d;
  if (intake->noise_kind == NOISE_EXPOSURE && d > 0) {
    tally[SUM_SATURATED] += 2 * d * (log(d * w) - 1);
  }
  add_hash(tally, cell, admission.variance);
  raise_to(&tally[MOST_NOISE], admission.variance);
  raise_to(&tally[MOST_W], w);
  return d;
}

#endif
