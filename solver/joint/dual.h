/* The method for a linear joint posterior with no more channels than latent fields, or at points:
 * conjugate gradients on (R R' + N) y = d - mean, with x = R' y. Free means add the constraint that
 * their constants are orthogonal to y. An iteration takes eight transforms for each channel on a
 * grid, and two at points. */
#ifndef SOLVER_JOINT_DUAL_H
#define SOLVER_JOINT_DUAL_H

#include "solver/method.h"

extern const struct method joint_dual_method;

#endif
