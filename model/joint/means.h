/* The means of the fields of a joint posterior. */
#ifndef MODEL_JOINT_MEANS_H
#define MODEL_JOINT_MEANS_H

#include "model/joint/joint.h"

/* From the channels' gains: frees each mean that the data can tell from the earlier fields'. */
void choose_free_means(struct joint *joint, bool are_wanted);

/* The free means that best explain a sum of datum / N for each channel, in the solver's units. Sets
 * the constant that they give each channel, and returns the fall in chi2. */
double fit_free_means(const struct joint *joint, const double *weighted_sums, double *means,
                      double *constants);

/* Sets those that are free in a stack of modes, in the solver's units. */
void joint_set_free_means(const struct joint *joint, const struct vector *x, const double *means);

#endif
