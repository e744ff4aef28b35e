/* The spectrum, the bias and a factor on the noise, by maximum marginal likelihood. */
#ifndef INFERENCE_FIT_H
#define INFERENCE_FIT_H

#include "inference/estimate.h"
#include "inference/scoring.h"

struct fit {
  struct marginal marginal;
  struct scoring scoring;
};

int probes_for(const struct grid *grid);

/* The marginal's vectors must be set.
 * Changes the problem's spectrum or model, and leaves the minimiser ready to resume with them. With
 * `warm`, a spectrum starts from the problem's. A fit that has converged, and is given the problem
 * as it was at first, goes on from there, as to confirm it in another precision. */
rec_status fit_run(struct fit *fit, const struct fit_context *context, bool warm);

void fit_snapshot(struct fit *fit, struct estimate *estimate, struct model *model,
                  const struct snapshot *snapshot);

#endif
