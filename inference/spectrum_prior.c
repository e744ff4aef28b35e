#include "inference/spectrum_prior.h"

#include <math.h>

/* Spectra often steepen, and seldom flatten. */
static const double flattening_scale = 0.4;
static const double steepening_scale = 3;

struct bend bend_of(const double *log_k, const double *log_power) {
  const double per_root = 1 / sqrt((log_k[2] - log_k[0]) / 2);
  const double left = per_root / (log_k[1] - log_k[0]);
  const double right = per_root / (log_k[2] - log_k[1]);
  struct bend bend = {.taps = {left, -left - right, right}};
  for (int i = 0; i < 3; i++) {
    bend.size += bend.taps[i] * log_power[i];
  }
  const double scale = bend.size < 0 ? steepening_scale : flattening_scale;
  bend.weight = 2 / (scale * scale + bend.size * bend.size);
  bend.log_prior = -log1p(pow(bend.size / scale, 2));
  return bend;
}
