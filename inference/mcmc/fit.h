/* Fits the numbers and the spectrum of a nonlinear problem: they are the means of a short chain,
 * which integrates the field out. Their joint maximum with the field would be biased. */
#ifndef INFERENCE_MCMC_FIT_H
#define INFERENCE_MCMC_FIT_H

#include "inference/mcmc/sampler.h"

/* It leaves them in the estimate and the problem, and the posterior prepared. A rough fit only
 * brings them near, for chains that are to follow. */
rec_status chain_fit_run(struct sampler *sampler, const struct fit_context *context,
                         double step_error, bool is_rough);

void chain_fit_snapshot(struct sampler *sampler, struct estimate *estimate,
                        const struct snapshot *snapshot);

#endif
