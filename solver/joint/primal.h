/* The method for any linear joint posterior: conjugate gradients on its normal equations. An
 * iteration takes two transforms for each channel, and its preconditioner none. */
#ifndef SOLVER_JOINT_PRIMAL_H
#define SOLVER_JOINT_PRIMAL_H

#include "solver/joint/coarse_grid.h"
#include "solver/joint/hole_term.h"
#include "solver/joint/stationary.h"
#include "solver/method.h"
#include "solver/points/crowds.h"

extern const struct method joint_primal_method;

struct primal {
  struct minimiser minimiser; /* its unknowns are the posterior's x */
  struct normal_cg system;
  struct coarse_grid *coarse; /* or NULL */
  struct hole_term holes;
  struct crowds crowds;
  bool uses_coarse, uses_holes;

  struct contrast contrast;
  bool is_built; /* the preconditioner is, for these: */
  uint64_t prior_revision, noise_hash;

  double tolerance;
  int64_t steps;
  double first_chi2, settled_chi2; /* the second is where the residual was last worked out afresh */
};

void primal_plan(struct primal *primal, struct posterior *posterior);

/* At the posterior's last linearisation. */
void primal_build_preconditioner(struct primal *primal);

/* These two serve any method whose unknowns give the posterior's x, and that has a stack of modes
 * to spare. They make the norm exact, and the second sets the field. */
void measure_joint_field(struct minimiser *minimiser, const struct vector *spare);
void finish_joint_field(struct minimiser *minimiser, const struct vector *spare);

#endif
