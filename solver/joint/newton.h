/* The method for a joint posterior with a nonlinear set: Gauss-Newton steps, each solved roughly as
 * solver/joint/primal.h does, with a line search. */
#ifndef SOLVER_JOINT_NEWTON_H
#define SOLVER_JOINT_NEWTON_H

#include "solver/method.h"

extern const struct method joint_newton_method;

#endif
