/* Tunes a sampler while its chains find the posterior's bulk. Each window of trajectories ends in a
 * new metric. The first few are short, and bring the field to its temperature. The later ones also
 * set the trajectories' duration, and go on until that and the unknowns have settled. */
#ifndef INFERENCE_MCMC_WARM_UP_H
#define INFERENCE_MCMC_WARM_UP_H

#include "inference/mcmc/sampler.h"

/* One trajectory. After the last, the sampler is no longer warming up, and its trace is empty. */
void warm_up(struct sampler *sampler);

/* After each later trajectory. Whenever the samples have doubled, it lengthens the trajectories if
 * they show a slow motion that the warm-up was too short to see. */
void review_duration(struct sampler *sampler);

#endif
