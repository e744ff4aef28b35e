/* What a round's scores g and information F say of the likelihood nearby: ln L = g' c - c' F c / 2,
 * for the changes c. It is exact where noise dominates, and has the right maximum where the signal
 * does. With the priors it is maximised in full, which takes no solve. */
#ifndef INFERENCE_JOINT_SURROGATE_H
#define INFERENCE_JOINT_SURROGATE_H

#include "inference/joint/unknowns.h"

/* Sets TARGET, its CHANGES, and `curvature` to the Cholesky factor of that in the unknowns there.
 * Returns what that gains in the logarithm; NaN if there is no maximum. */
double maximise_surrogate(const struct joint_fit *fit);

/* a' F b */
double information_between(const struct joint_fit *fit, const double *a, const double *b);

#endif
