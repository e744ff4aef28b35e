/* What a fit is asked for and what it finds, by either of its methods; and the steps they share. */
#ifndef INFERENCE_ESTIMATE_H
#define INFERENCE_ESTIMATE_H

#include "inference/bands.h"
#include "inference/trend_fit.h"
#include "model/fitted.h"
#include "opt/cholesky.h"

enum { MOST_ROUNDS = 60 };

/* The bias, the noise and the anisotropy themselves are left in the problem's model. */
struct estimate {
  bool of_power, of_bias, of_noise; /* not both of the first two; the last is a factor on sigma */
  bool of_sigma, of_anisotropy;     /* by inference/covariance_fit.h */
  uint64_t seed;

  rec_stop stop;
  int rounds, rows;
  double k[MOST_NODES], power[MOST_NODES], power_error[MOST_NODES];
  double bias_error, noise_factor_error;
  double unknowns[MOST_ROWS]; /* as a covariance fit left them, to go on from in double */
  double sigma_bound;         /* the white noise that would account for all of the least power */
  double anisotropy[9], anisotropy_error[9]; /* row by row */

  /* By inference/mcmc/. */
  struct fitted_list fitted;
  int64_t gradients;
};

/* What a fit works with. */
struct fit_context {
  struct estimate *estimate;
  struct problem *problem;
  struct minimiser *minimiser; /* in data space */
  struct posterior *posterior;
  struct trend_fit *trend;
  const struct controls *controls;
};

/* After a change of the problem: builds its prior, fits its trend, and takes in the data. */
rec_status refresh_posterior(const struct fit_context *context);

/* While they are marked, reading leaves out more of the cells whose sigma may stand for a gap. */
void mark_fits_of_noise(struct problem *first, bool is_fitting);

/* Sets P = A k^index, with the variance that the data have beyond their noise. */
rec_status guess_spectrum(const struct fit_context *context, double index);

/* At most `most`, for the data that the posterior holds. */
struct bands choose_nodes(const struct posterior *posterior, int most);

/* Sets the estimate's rows and the problem's spectrum. */
rec_status set_fitted_spectrum(const struct fit_context *context, const struct bands *nodes,
                               const double *log_power);

#endif
