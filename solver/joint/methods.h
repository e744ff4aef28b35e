/* The methods for a joint posterior. */
#ifndef SOLVER_JOINT_METHODS_H
#define SOLVER_JOINT_METHODS_H

#include "solver/method.h"

const struct method *joint_method_for(const struct joint_layout *layout, int64_t cells);

#endif
