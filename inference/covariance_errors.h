/* The errors of a covariance fit that has settled. */
#ifndef INFERENCE_COVARIANCE_ERRORS_H
#define INFERENCE_COVARIANCE_ERRORS_H

#include "inference/covariance_state.h"

/* Straight after the last round, whose last mock it solves again in other forms. `covariance` is
 * the inverse of the stand-in's curvatures. */
void find_covariance_errors(struct covariance_fit *fit, const double *unknowns,
                            const struct curvatures *curvatures, const struct matrix *covariance,
                            struct estimate *estimate);

#endif
