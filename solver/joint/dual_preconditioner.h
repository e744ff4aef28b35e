/* What solver/joint/dual.h needs of a preconditioner M. It is the first member of that one's state.
 * The first two functions may overwrite the stacks that the posterior works in. */
#ifndef SOLVER_JOINT_DUAL_PRECONDITIONER_H
#define SOLVER_JOINT_DUAL_PRECONDITIONER_H

#include "model/joint/joint.h"

struct dual_preconditioner {
  void (*build)(struct dual_preconditioner *self);

  /* The first half of z = M r, for r = residual - a shift for each channel. Returns r' z. */
  double (*begin)(const struct dual_preconditioner *self, const struct vector *residual,
                  const double *shifts);

  /* The second half: direction = z + keep direction. Sets the sum of each of its channels. */
  void (*finish)(const struct dual_preconditioner *self, const struct vector *residual,
                 const double *shifts, double keep, const struct vector *direction, double *sums);
};

#endif
