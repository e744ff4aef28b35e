/* Runs a sampler's trajectories. Before each it tells the caller, and offers a checkpoint. */
#ifndef INFERENCE_MCMC_TURNS_H
#define INFERENCE_MCMC_TURNS_H

#include "inference/mcmc/sampler.h"

/* Finishes any warm-up, and travels to the next sample. REC_STOP_NONE means that it has, and that
 * sampler_rest must follow. `ends_work` is worth a checkpoint, from which the chains can go on. */
rec_stop take_turn(struct sampler *sampler, const struct controls *controls,
                   struct trajectory *trajectory);

/* Sets the estimate's numbers and band powers, and their errors, from the trace. */
void estimate_from_trace(struct estimate *estimate, const struct trace *trace);

#endif
