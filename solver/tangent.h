/* A chain's derivative at the iterate, over a gain in each cell: A = g^-1 B f' sqrt(S).
 *
 * The gain takes out how the model's slope varies from place to place. A A' is then near the
 * stationary covariance of `likeness`, whose Wiener filter can precondition it. */
#ifndef SOLVER_TANGENT_H
#define SOLVER_TANGENT_H

#include "model/evaluator.h"
#include "solver/method.h"
#include "solver/probes.h"

struct tangent {
  struct evaluator *evaluator; /* whose vectors it works in, between line searches */
  struct chain chain;          /* linearised */
  struct vector *inverse_gain;
  struct likeness likeness;
  struct probes *probes; /* where the model is not pointwise; else NULL */
};

/* Whether it passes the longest waves along every axis, so that a gain can vary under it. */
bool is_blur(const struct instrument *instrument, const struct grid *grid);

struct tangent *tangent_plan(struct evaluator *evaluator);

/* At the chain's point. Sets `predicted`, and not the evaluator's last trial. */
void tangent_update(struct tangent *tangent, struct vector *predicted);

void tangent_apply(const struct tangent *tangent, struct vector *modes, struct vector *out);

/* All of A' but the chain's first stage. Returns the components that this must still be given. */
struct vector *const *tangent_adjoint(const struct tangent *tangent, const struct vector *cells);

/* Conjugate gradients on (A A' + N) y = d, with the system's data and noise. It can only start from
 * zero and iterate, and of `now` it sets chi2 and the gap, as data_space_method does. */
struct minimiser *tangent_cg_plan(struct posterior *system, struct tangent *tangent);

#endif
