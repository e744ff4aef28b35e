/* Weak priors on the unknowns of a joint fit, which decide what the data leave open. */
#ifndef INFERENCE_JOINT_PRIORS_H
#define INFERENCE_JOINT_PRIORS_H

#include "inference/joint/unknowns.h"

/* Returns the logarithm of the prior at these values. Adds its slopes to SLOPES, and to `curvature`
 * that of a Gaussian with the same slopes. */
double add_joint_priors(const struct joint_fit *fit, const double *values);

#endif
