/* A stand-in for the marginal likelihood, in Whittle's form, and its maximum.
 *
 * Let T = C + N be the data's power in a mode. In a bin, D is the sum of T |y|^2 for the data, and
 * W its mean for mocks. If other unknowns multiply the bin's T by r, the stand-in is
 *
 *   ln L = -sum over bins of (W ln r + D / r) / 2.
 *
 * At r = 1 it has the slopes of the true ln L, whatever the mask. Without one it is exact. */
#ifndef INFERENCE_WHITTLE_H
#define INFERENCE_WHITTLE_H

#include "inference/periodogram.h"
#include "model/spectrum.h"
#include "opt/cholesky.h"

/* The unknowns, in order: ln P at the nodes, the shears of the anisotropy, and ln sigma^2. */
struct covariance_model {
  int ndim;
  struct bands nodes; /* none for a given spectrum */
  int shears;
  bool fits_noise;
  double start[MOST_ROWS]; /* which a weak prior holds them near */
  double least_noise;      /* of ln sigma^2 */

  /* Where they are not fitted. */
  const struct spectrum *spectrum;
  struct anisotropy anisotropy;
};

static inline int unknown_count(const struct covariance_model *model) {
  return model->nodes.count + model->shears + model->fits_noise;
}

struct anisotropy anisotropy_at(const struct covariance_model *model, const double *unknowns);

struct whittle_bin {
  int place; /* in the periodogram */
  struct wave_products products;
  double of_data, of_mocks;         /* D and W */
  double signal_share, noise_share; /* of T */
  double log_power;                 /* of the field, as it was measured with */
};

struct whittle {
  const struct covariance_model *model;
  double measured_at[MOST_ROWS];
  int count;
  struct whittle_bin *bins; /* room for PERIODOGRAM_BINS */
};

/* `noise` is N in the solver's units, or a typical value of it. */
void whittle_begin(struct whittle *whittle, const struct covariance_model *model,
                   const double *unknowns, const struct periodogram *periodogram, int mocks,
                   double noise);

/* What is known of the unknowns near some values of them. */
struct curvatures {
  struct matrix fisher, prior;
};

/* Under the priors, from the unknowns as they were measured. False if the sums are not finite. */
bool whittle_maximise(const struct whittle *whittle, double *unknowns,
                      struct curvatures *curvatures);

/* The change of ln T in each bin of the periodogram, along a direction of the unknowns. Returns the
 * information that the stand-in supposes the mocks to have on it. */
double whittle_changes(const struct whittle *whittle, const double *direction, double *changes);

#endif
