/* The spectrum, the bias and a factor on the noise, by maximum marginal likelihood. */
#ifndef INFERENCE_FIT_H
#define INFERENCE_FIT_H

#include "inference/scoring.h"

enum { MOST_ROUNDS = 60 };

struct fit {
  bool of_power, of_bias, of_noise; /* not both of the first two */
  uint64_t seed;

  rec_stop stop;
  int rounds, rows;
  double k[MOST_NODES], power[MOST_NODES], power_error[MOST_NODES];
  double bias_error, noise_factor_error;

  struct marginal marginal;
  struct scoring scoring;
};

int probes_for(const struct grid *grid);

/* What to fit and the seed must be set, and the marginal's minimiser, posterior and vectors.
 * Changes the problem's spectrum or model, and leaves the minimiser ready to resume with them. With
 * `warm`, a spectrum starts from the problem's. A fit that has converged, and is given the problem
 * as it was at first, goes on from there, as to confirm it in another precision. */
rec_status fit_run(struct fit *fit, struct problem *problem, const struct controls *controls,
                   bool warm);

void fit_snapshot(struct fit *fit, struct model *model, const struct snapshot *snapshot);

#endif
