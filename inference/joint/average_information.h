/* The average information F_ij = (K_i y)' K^-1 (K_j y) / 2, whose mean over the data is Fisher's.
 * It holds for any mask or operator, but takes a solve for each column. These functions come after
 * the scores and the supposed information. */
#ifndef INFERENCE_JOINT_AVERAGE_INFORMATION_H
#define INFERENCE_JOINT_AVERAGE_INFORMATION_H

#include "inference/joint/unknowns.h"

/* Whether the fit's `information` is near that: along these changes; or along a few directions that
 * matter for the errors, which overwrites `curvature`. */
bool information_holds_along(struct joint_fit *fit, const double *changes);
bool information_holds_for_errors(struct joint_fit *fit);

/* Replaces `information`, and overwrites `curvature`. False if the first was not positive. */
bool measure_information(struct joint_fit *fit);

#endif
