/* A long wave carries the structure on small scales along with it, and the data resist that far
 * more than they do the wave's own density. The Wiener filter knows nothing of it. But the
 * structure stays in place if its initial conditions move the other way, so a step u for that
 * filter becomes
 *
 *   V u = u + psi(u) . grad x,
 *
 * where psi is the long waves' part of the displacement, and x the whitened field. */
#ifndef SOLVER_GRAVITY_ADVECTION_H
#define SOLVER_GRAVITY_ADVECTION_H

#include "model/posterior.h"

struct advection {
  const struct posterior *posterior;
  struct vector *long_waves; /* sqrt(S), smoothed */
  struct vector *modes;      /* to work in, as is the posterior's field */
};

void advection_plan(struct advection *own, const struct posterior *posterior, struct vector *modes);

/* Before each solve. */
void advection_begin(struct advection *own, const struct posterior *posterior);

/* Keeps grad x in gravity's spare cells, for the two below. */
void advection_follow(const struct advection *own, const struct vector *x);

/* V and V', in place. */
void advection_apply(const struct advection *own, struct vector *modes);
void advection_adjoint(const struct advection *own, struct vector *modes);

#endif
