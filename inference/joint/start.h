/* Where a joint fit begins. */
#ifndef INFERENCE_JOINT_START_H
#define INFERENCE_JOINT_START_H

#include "inference/joint/unknowns.h"

/* Guesses what is unknown, reads the data, and chooses the unknowns and their start. */
rec_status choose_joint_unknowns(struct joint_fit *fit, const struct fit_context *context);

#endif
