/* L-BFGS for a joint posterior under gravity, with the large scales first. Its initial inverse
 * Hessian is that of solver/joint/stationary.h, and its samples are solved by
 * solver/joint/primal.h.
 */
#ifndef SOLVER_GRAVITY_JOINT_H
#define SOLVER_GRAVITY_JOINT_H

#include "solver/method.h"

extern const struct method joint_gravity_method;

#endif
