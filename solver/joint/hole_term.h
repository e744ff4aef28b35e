/* In quiet data the stationary inverse holds back the fine detail inside a hole, where only the
 * prior should. This term, T D^-1 T, frees it. T x is a smooth bump of the field about a cell wide,
 * and D is H's curvature along the bump at each cell, which is small only where little is observed
 * nearby. */
#ifndef SOLVER_JOINT_HOLE_TERM_H
#define SOLVER_JOINT_HOLE_TERM_H

#include "model/joint/joint.h"

struct hole_term {
  const struct joint *joint;
  struct mode_matrix bumps;  /* T, which is diagonal over the fields */
  struct vector *curvatures; /* D, a stack of cells */
};

void hole_term_plan(struct hole_term *term, const struct joint *joint);

/* For sets that are all stationary. It overwrites four spare vectors of modes. */
void hole_term_build(const struct hole_term *term, struct vector *const *spares);

/* z += T D^-1 T r */
void hole_term_add(const struct hole_term *term, const struct vector *r, const struct vector *z);

#endif
