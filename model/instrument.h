/* B: the product of a beam, a transfer function, a foreground wedge and the loss of the mean. */
#ifndef MODEL_INSTRUMENT_H
#define MODEL_INSTRUMENT_H

#include "base/grid.h"

struct transfer {
  int64_t rows;     /* 0 for none */
  double (*row)[2]; /* k and B */
  double peak;      /* the largest |B| */
};

/* Replaces what was there, unless it fails. No rows remove it. */
rec_status transfer_set(struct transfer *transfer, const char *label, int64_t rows, const double *k,
                        const double *factor);

struct instrument {
  double beam[3];    /* full width at half maximum, along the user's axes */
  bool samples_beam; /* in real space, where it is then never negative */
  double wedge;      /* its slope; negative for none */
  bool removes_mean;
  struct transfer transfer;
};

bool has_instrument(const struct instrument *instrument);

/* No less than any |B|. */
double instrument_peak(const struct instrument *instrument);

/* At a wave vector along the user's axes. */
double instrument_at(const struct instrument *instrument, const struct grid *grid, const double *k);

#endif
