/* Preconditioned conjugate gradients on A y = d. The system owns the vectors, so that it can fuse
 * each update with its neighbours; this file owns the recurrence. */
#ifndef OPT_CG_H
#define OPT_CG_H

#include "opt/step.h"

struct cg_system {
  void *context;
  double (*precondition)(void *context); /* z = M r; returns r' z */
  /* p = z + beta p. Sets *slope to r' p, and returns p' A p. */
  double (*update_direction)(void *context, double beta, double *slope);
  void (*advance)(void *context, double alpha); /* y += alpha p, r -= alpha A p */
};

struct cg {
  struct cg_system system;
  double rho;   /* the last r' z; 0 to start afresh */
  double alpha; /* the last step; 1 / alpha is a mean eigenvalue of M A */

  /* The least r' M r of any mixture of the iterates, which falls steadily where rho does not. It is
   * near e' A e for the error e, unless M A has small eigenvalues. */
  double least_rho;
};

/* An iteration in its two halves: all but `advance`, which is to follow if this succeeds. */
enum step_result cg_find_step(struct cg *cg);
void cg_take_step(const struct cg *cg);

enum step_result cg_iterate(struct cg *cg);

#endif
