/* The derivatives K_i of the data's covariance by each change, applied to solutions of K y = d. */
#ifndef INFERENCE_JOINT_DERIVATIVES_H
#define INFERENCE_JOINT_DERIVATIVES_H

#include "inference/joint/unknowns.h"

/* Of the solve that has just ended. It lasts until the posterior takes other data. */
struct joint_solution last_solution(const struct joint_fit *fit);

/* products[i] += weight a' K_i b. */
void add_products(const struct joint_fit *fit, struct joint_solution a, struct joint_solution b,
                  double weight, double *products);

/* Gives the posterior the sum of changes[i] (K_i y + of_means m_i) as its data, for the y that the
 * fit keeps, and the m_i of inference/joint/shared_means.h. */
void set_data_along(const struct joint_fit *fit, const double *changes, double of_means);

#endif
