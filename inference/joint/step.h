/* A round's move towards the maximum of its surrogate. */
#ifndef INFERENCE_JOINT_STEP_H
#define INFERENCE_JOINT_STEP_H

#include "inference/joint/unknowns.h"

/* From the scores and the information: sets TARGET and `curvature`, as maximise_surrogate does.
 * Returns how far the data can see that from the values, in errors; NaN if there is none. */
double find_joint_step(const struct joint_fit *fit);

/* Moves the values a share of the way, which a secant through the last step tells. */
void take_joint_step(struct joint_fit *fit);

#endif
