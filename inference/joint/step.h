/* Fisher scoring under weak priors, for the unknowns of a joint posterior. */
#ifndef INFERENCE_JOINT_STEP_H
#define INFERENCE_JOINT_STEP_H

#include "inference/joint/unknowns.h"

/* From the scores and the information, which are lost: sets STEP and ERRORS. Returns the size of
 * the step's largest part, in errors; NaN if there is none. */
double find_joint_step(struct joint_fit *fit);

/* Moves the values by a share of it, which a secant through the last step tells. */
void take_joint_step(struct joint_fit *fit);

#endif
