/* The slopes of the marginal likelihood of a joint posterior. With K the data's covariance, K_i its
 * derivative and y = K^-1 d, they are (y' K_i y - tr K^-1 K_i) / 2; and the trace is the mean of
 * y' K_i y over mocks, which are data made up with the covariance K. */
#ifndef INFERENCE_JOINT_SCORES_H
#define INFERENCE_JOINT_SCORES_H

#include "inference/joint/unknowns.h"

/* Sets SCORES and MOCK_TRACES, and what the fit keeps of the data's solve. The posterior must hold
 * the data, which are lost. False if that solve ran out of steps. */
bool measure_scores(struct joint_fit *fit, uint64_t seed);

/* Solves for the posterior's made-up data. It takes as many steps as the real ones did, so that
 * what both lack cancels. */
struct joint_solution solve_as_for_data(struct joint_fit *fit);

#endif
