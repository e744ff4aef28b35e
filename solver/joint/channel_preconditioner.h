/* The preconditioner of solver/cg/preconditioner.h for several channels, M = D E' (C + n)^-1 E D.
 * Each channel has its own D, E and n, and (C + n)^-1 is a small matrix for each mode. */
#ifndef SOLVER_JOINT_CHANNEL_PRECONDITIONER_H
#define SOLVER_JOINT_CHANNEL_PRECONDITIONER_H

#include "solver/joint/dual_preconditioner.h"

struct dual_preconditioner *channel_preconditioner_plan(const struct joint *joint);

#endif
