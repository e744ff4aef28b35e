/* The power of y = K^-1 d, in bins of the length and the direction of k. It runs on the host. */
#ifndef INFERENCE_PERIODOGRAM_H
#define INFERENCE_PERIODOGRAM_H

#include "inference/bands.h"
#include "model/anisotropy.h"

enum { RINGS = 48, DIRECTIONS = 48, PERIODOGRAM_BINS = RINGS * DIRECTIONS };

enum sample_kind { OF_THE_DATA, OF_THE_MOCKS };

/* Sums over a bin's modes: of |y|^2, and of C |y|^2. */
struct bin_power {
  double plain, signal;
};

struct periodogram_bin {
  double modes;
  struct wave_products products; /* summed over those */
  struct bin_power power[2];     /* of each kind */
};

struct periodogram {
  struct mode_pair modes; /* y and C^(1/2) y, as they were last added */
  struct periodogram_bin *bins;
};

void periodogram_plan(struct periodogram *periodogram, struct mode_pair modes);
void periodogram_clear(const struct periodogram *periodogram);

/* `root` is the table of C^(1/2). The data's own solution also counts the modes. */
void periodogram_add(const struct periodogram *periodogram, enum sample_kind kind,
                     const struct vector *solution, const struct vector *root);

/* After the last. */
void periodogram_join_ranks(const struct periodogram *periodogram);

/* Multiplies modes by a factor for each bin. */
void periodogram_weigh(const struct periodogram *periodogram, const double *factors,
                       const struct vector *modes);

#endif
