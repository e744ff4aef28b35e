/* The preconditioner of solver/cg/preconditioner.h for several channels, M = D E' (C + n)^-1 E D.
 * Each channel has its own D, E and n, and (C + n)^-1 is a small matrix for each mode. */
#ifndef SOLVER_JOINT_CHANNEL_PRECONDITIONER_H
#define SOLVER_JOINT_CHANNEL_PRECONDITIONER_H

#include "model/joint/joint.h"
#include "solver/cg/preconditioner.h"

struct channel_preconditioner {
  const struct joint *joint;
  struct preconditioner *of_channel;
  struct mode_matrix inverse;
};

void channel_preconditioner_plan(struct channel_preconditioner *own, const struct joint *joint);
void channel_preconditioner_build(struct channel_preconditioner *own);

/* The first half of z = M r, for r = residual - a shift for each channel. It works in both of the
 * posterior's stacks of modes. Returns r' z. */
double channel_preconditioner_begin(const struct channel_preconditioner *own,
                                    const struct vector *residual, const double *shifts);

/* The second half: direction = z + keep direction. Sets the sum of each of its channels. */
void channel_preconditioner_finish(const struct channel_preconditioner *own,
                                   const struct vector *residual, const double *shifts, double keep,
                                   const struct vector *direction, double *sums);

#endif
