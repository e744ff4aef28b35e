/* In quiet data the stationary inverse holds back the fine detail inside a hole, where only the
 * prior should. This term, T D^-1 T, frees it. T x is a smooth bump of the field about a cell wide,
 * and D is H's curvature along the bump at each cell, which is small only where little is observed
 * nearby. Points crowd and thin out on every scale, so for them it is a sum over bumps of many
 * widths. */
#ifndef SOLVER_JOINT_HOLE_TERM_H
#define SOLVER_JOINT_HOLE_TERM_H

#include "model/joint/joint.h"

enum { MOST_BUMP_WIDTHS = 6 };

struct bump_level {
  double width, share;
  struct mode_matrix bumps;  /* T, which is diagonal over the fields */
  struct vector *curvatures; /* D, a stack of cells */
};

struct hole_term {
  const struct joint *joint;
  int level_count;
  struct bump_level levels[MOST_BUMP_WIDTHS];
};

void hole_term_plan(struct hole_term *term, const struct joint *joint);

/* For sets that are all stationary. It overwrites four spare vectors of modes. */
void hole_term_build(const struct hole_term *term, struct vector *const *spares);

/* z += T D^-1 T r */
void hole_term_add(const struct hole_term *term, const struct vector *r, const struct vector *z);

#endif
