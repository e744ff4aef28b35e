/* The spectra and cross spectra of a linear joint posterior, and each set's bias and noise, by
 * maximum marginal likelihood. */
#ifndef INFERENCE_JOINT_FIT_H
#define INFERENCE_JOINT_FIT_H

#include "inference/joint/unknowns.h"

void joint_fit_plan(struct joint_fit *fit, struct joint *joint);

/* Changes the problems' spectra and models, and leaves the posterior ready with them. */
rec_status joint_fit_run(struct joint_fit *fit, const struct fit_context *context);

/* It holds the start of a round. */
void joint_fit_snapshot(struct joint_fit *fit, struct estimate *estimate,
                        const struct snapshot *snapshot);

#endif
