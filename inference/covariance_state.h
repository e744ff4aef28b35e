/* What the rounds of a covariance fit and its errors work in. */
#ifndef INFERENCE_COVARIANCE_STATE_H
#define INFERENCE_COVARIANCE_STATE_H

#include "inference/estimate.h"
#include "inference/whittle.h"

/* What one round hands to the next. */
struct covariance_point {
  double unknowns[MOST_ROWS];
  double last_step[MOST_ROWS]; /* in errors */
  double step_share;           /* of the way to the stand-in's maximum */
};

struct covariance_fit {
  struct periodogram periodogram;
  struct whittle whittle;
  double *bin_factors;
  int mocks;

  struct covariance_model model;
  struct covariance_point now;
  double dither; /* the sigma of a noise that is added to the data, in their units; or 0 */
  struct inner_solver solver;
  int64_t data_steps;   /* of the last round */
  int64_t earlier_ffts; /* before the unknowns were last applied */
};

/* Where the noise is uneven, this is right for modes that it drowns. */
static inline double typical_noise(const struct posterior *posterior) {
  const double *tally = posterior->term.observation.tally;
  return tally[SUM_W] / tally[SUM_W_W];
}

/* The fitted sigma without the dither, but no less than that. */
static inline double undithered_sigma(const struct covariance_fit *fit, const double *unknowns) {
  const double variance = exp(unknowns[unknown_count(&fit->model) - 1]);
  return fmax(sqrt(fmax(variance - fit->dither * fit->dither, 0)), fit->dither);
}

#endif
