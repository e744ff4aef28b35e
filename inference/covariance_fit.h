/* A uniform noise and the anisotropy, beside the spectrum or for a given one, by maximum marginal
 * likelihood. Each round solves the data and some mocks, and moves to the maximum of the stand-in
 * of inference/whittle.h. That follows the narrow ridge between a spectrum and its noise, on which
 * the scoring of inference/fit.h would need its information to many digits. */
#ifndef INFERENCE_COVARIANCE_FIT_H
#define INFERENCE_COVARIANCE_FIT_H

#include "inference/covariance_state.h"

void covariance_fit_plan(struct covariance_fit *fit, struct mode_pair modes);

/* Changes the problem's spectrum and model. A fitted sigma is its noise factor on a noise of 1, and
 * must start as the data's range. With `warm`, a spectrum starts from the problem's. An
 * estimate that has had rounds goes on from its unknowns; one that needs double precision stops at
 * the precision floor. */
rec_status covariance_fit_run(struct covariance_fit *fit, const struct fit_context *context,
                              bool warm);

/* It holds the start of a round, and a resumed run does that round again. */
void covariance_fit_snapshot(struct covariance_fit *fit, struct estimate *estimate,
                             const struct snapshot *snapshot);

#endif
