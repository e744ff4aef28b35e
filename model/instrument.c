#include "model/instrument.h"

#include <math.h>
#include <stdlib.h>

rec_status transfer_set(struct transfer *transfer, const char *label, int64_t rows, const double *k,
                        const double *factor) {
  struct transfer made = {.rows = rows};
  for (int64_t i = 0; i < rows; i++) {
    if (!(k[i] >= 0 && isfinite(k[i]) && isfinite(factor[i])) || (i > 0 && k[i] <= k[i - 1])) {
      return BAD_INPUT("%s has B = %g at k = %g; give finite numbers, and one row for each k from "
                       "0 up, in order",
                       label, factor[i], k[i]);
    }
    made.peak = fmax(made.peak, fabs(factor[i]));
  }
  if (rows != 0 && !(rows >= 2 && isnormal(made.peak))) {
    return BAD_INPUT("%s is empty, a single row, or all zero; give two or more rows of k and B",
                     label);
  }
  if (rows > 0 && !(made.row = calloc((size_t)rows, sizeof *made.row))) {
    return NO_MEMORY(label);
  }
  for (int64_t i = 0; i < rows; i++) {
    made.row[i][0] = k[i];
    made.row[i][1] = factor[i];
  }
  free(transfer->row);
  *transfer = made;
  return REC_OK;
}

/* Held at its first and last values beyond its ends. */
static double transfer_at(const struct transfer *transfer, double k) {
  int64_t low = 0;
  for (int64_t high = transfer->rows - 1; high - low > 1;) {
    const int64_t middle = (low + high) / 2;
    *(transfer->row[middle][0] <= k ? &low : &high) = middle;
  }
  const double *left = transfer->row[low];
  const double *right = transfer->row[low + 1];
  const double share = fmin(fmax((k - left[0]) / (right[0] - left[0]), 0), 1);
  return (1 - share) * left[1] + share * right[1];
}

bool has_filter(const struct instrument *instrument) {
  const double *beam = instrument->beam;
  return beam[0] > 0 || beam[1] > 0 || beam[2] > 0 || instrument->wedge >= 0 ||
         instrument->removes_mean || instrument->transfer.rows > 0;
}

bool has_instrument(const struct instrument *instrument) {
  return has_filter(instrument) || has_gains(instrument) ||
         instrument->response != RESPONSE_SCALAR || instrument->negated;
}

double instrument_peak(const struct instrument *instrument) {
  return (instrument->transfer.rows > 0 ? instrument->transfer.peak : 1) *
         (instrument->psf.values ? instrument->psf.peak : 1);
}

/* The transform of a Gaussian sampled at the cells, with sigma in cells and the phase per cell. The
 * sum over cells equals one over aliases; each is short where the other is long. */
static double sampled_gaussian(double sigma, double phase) {
  double sum = 0;
  for (int j = -4; j <= 4; j++) {
    const double offset = sigma < 0.5 ? j / sigma : sigma * (phase + 2 * M_PI * j);
    sum += fabs(offset) < 10 || j == 0
               ? exp(-offset * offset / 2) * (sigma < 0.5 ? cos(j * phase) : 1)
               : 0;
  }
  return sum;
}

static double beam_at(const struct instrument *instrument, const struct grid *grid,
                      const double *k) {
  double exponent = 0;
  double sampled = 1;
  for (int i = 0; i < grid->ndim; i++) {
    const double sigma = instrument->beam[i] / sqrt(8 * M_LN2);
    const double cell = grid->box[i] / (double)grid->shape[i];
    if (instrument->samples_beam && sigma > 0) {
      sampled *= sampled_gaussian(sigma / cell, k[i] * cell) / sampled_gaussian(sigma / cell, 0);
    } else {
      exponent += k[i] * sigma * k[i] * sigma / 2;
    }
  }
  return exponent > 0 ? exp(-exponent) : sampled;
}

double instrument_at(const struct instrument *instrument, const struct grid *grid,
                     const double *k) {
  const double along = k[grid->ndim - 1] * k[grid->ndim - 1];
  const double across = k[0] * k[0] + (grid->ndim == 3 ? k[1] * k[1] : 0);
  const double slope = instrument->wedge;
  const bool is_lost_mean = along + across == 0 && (instrument->removes_mean || slope >= 0 ||
                                                    instrument->response != RESPONSE_SCALAR);
  /* A mode on the wedge's edge is kept, whichever way it rounds. */
  if (is_lost_mean || (slope > 0 && along < slope * slope * across * (1 - 1e-12))) {
    return 0;
  }
  const double beam = beam_at(instrument, grid, k);
  return instrument->transfer.rows > 0
             ? beam * transfer_at(&instrument->transfer, sqrt(along + across))
             : beam;
}
