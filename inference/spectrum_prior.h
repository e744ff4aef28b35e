/* White noise adds a floor to the spectrum, so only a prior on P can tell them apart: that it is a
 * power law unless the data show a bend. The change of its slope over an e-fold of k follows
 * Cauchy's distribution, whose tails allow any shape at little cost. */
#ifndef INFERENCE_SPECTRUM_PRIOR_H
#define INFERENCE_SPECTRUM_PRIOR_H

struct bend {
  double taps[3], size; /* the second is the sum of taps times ln P */
  double log_prior;
  double weight; /* 1 / variance of the Gaussian with the same slope there */
};

/* At three consecutive nodes. */
struct bend bend_of(const double *log_k, const double *log_power);

#endif
