/* The cells of solver/gravity/preconditioner.h. */
#ifndef SOLVER_GRAVITY_KERNELS_H
#define SOLVER_GRAVITY_KERNELS_H

#include "base/real_math.h"
#include "engine/kernel.h"

CELL_KERNEL(weigh_by_crowding, READS(density), READS_FLOATS(damping), WRITES(curvature),
            SCALARS(unit, floor, power)) {
  const real crowd = larger(1 + arg->unit * arg->density[i], arg->floor);
  arg->curvature[i] =
      (reciprocal((real)arg->damping[i]) - 1) * real_exp(arg->power * real_log(crowd));
  return 0;
}

CELL_KERNEL(damp_by_curvature, READS(curvature), WRITES_FLOATS(damping), SCALARS(strength),
            SUMS(damping, damped_curvature)) {
  const real curvature = larger(arg->curvature[i], 0);
  const real damping = 1 / (1 + arg->strength * curvature);
  arg->damping[i] = (float)damping;
  term->damping = damping;
  term->damped_curvature = damping * curvature;
  return 0;
}

#define GRAVITY_METHOD_KERNELS(CELL, MODE)                                                         \
  CELL(weigh_by_crowding)                                                                          \
  CELL(damp_by_curvature)

#endif
