/* Starts each chain from a Laplace sample of its own, so that the chains begin far apart. */
#ifndef INFERENCE_MCMC_START_H
#define INFERENCE_MCMC_START_H

#include "inference/mcmc/sampler.h"
#include "inference/sampling.h"

/* Straight after a solve: keeps its whitened modes, in the sampler's velocity. */
void keep_maximum(const struct sampler *sampler);

/* After that, sampling_begin and sampler_begin: sets what sampler_start_chain takes. The data are
 * lost. *stop is the solve's, and changes if this is cancelled. */
rec_status draw_starts(struct sampler *sampler, struct sampling *sampling,
                       const struct controls *controls, rec_stop *stop);

#endif
