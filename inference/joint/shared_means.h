/* The sets share the fields' free means, so a set's bias also scales the constant in its data. What
 * other means can take up of that is left out, since a solve that ends early would not cancel it.
 * Call the rest m_i. */
#ifndef INFERENCE_JOINT_SHARED_MEANS_H
#define INFERENCE_JOINT_SHARED_MEANS_H

#include "inference/joint/unknowns.h"

/* After the solve for the data: sets the fit's `means`, and what each set's bias `shifts` them. */
void find_shared_means(struct joint_fit *fit);

/* products[i] += weight m_i' y */
void add_products_of_means(const struct joint_fit *fit, const struct vector *y, double weight,
                           double *products);

/* information += m_i' N^-1 m_j, which is near m_i' K^-1 m_j where the sets overlap. */
void add_information_of_means(const struct joint_fit *fit);

/* Sets the means of x, so that they give one set the sum of weight changes[i] m_i. */
void set_means_along(const struct joint_fit *fit, int set, double weight, const double *changes,
                     const struct vector *x);

#endif
