/* Conjugate gradients on the normal equations of a joint posterior, H x = b with H = 1 + A' N^-1 A,
 * on either of its grids. */
#ifndef SOLVER_JOINT_NORMAL_CG_H
#define SOLVER_JOINT_NORMAL_CG_H

#include "model/joint/joint.h"
#include "opt/cg.h"

struct normal_cg {
  /* Set by the owner. */
  const struct joint *joint;
  struct vector *x, *residual, *direction, *image, *preconditioned; /* stacks of modes */
  struct mode_matrix inverse;                                       /* near H^-1, mode by mode */
  const struct mode_matrix *column_norm; /* a row of tables that weigh x in `step` and `norm` */

  /* total += A' N^-1 A p. Returns its product with p. */
  double (*add_curvature)(void *context, const struct vector *p, const struct vector *total);

  /* Improves on z = inverse r, or NULL. */
  void (*improve)(void *context, const struct vector *r, const struct vector *z);
  bool is_flexible; /* since that differs from one iteration to the next */
  void *context;

  struct cg cg;
  double slope, curvature; /* r' p and p' H p */

  /* Of the last iteration: the fall in chi2, r' r, and the norms of the field's change and of the
   * field. Those two neglect that several columns of L can act on one field. */
  double gain, gap, step, norm;
};

/* For the x and the residual that it holds. */
void normal_cg_start(struct normal_cg *own);

/* From x = 0, until r' M r has fallen by this factor. Returns the fall in chi2. */
double normal_cg_reduce(struct normal_cg *own, double factor, int most_iterations);

#endif
