/* The validation of inference/validation.h for the first data set that was measured at points. It
 * hides a tenth of their places, at random. */
#ifndef INFERENCE_JOINT_HIDDEN_POINTS_H
#define INFERENCE_JOINT_HIDDEN_POINTS_H

#include "inference/validation.h"

void point_validation_plan(struct validation *validation, const struct joint *joint);

/* For a prepared posterior. The data are lost. */
rec_status validate_points(struct validation *validation, const struct fit_context *context);

#endif
