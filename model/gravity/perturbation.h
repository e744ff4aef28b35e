/* Lagrangian perturbation theory (Zel'dovich 1970; Bouchet et al. 1995), for the linear density s:
 *
 *   psi1 = (i k / k^2) s,   psi2 = (3/7) (i k / k^2) q,   phi_ab = (k_a k_b / k^2) s,
 *   q = sum over a < b of phi_aa phi_bb - phi_ab^2.
 *
 * In d dimensions q = s^2 (d - 1) / 2d - sum of t^2, over the tides t: the 5 components of the part
 * of phi that has no trace, or 2 in a map. So one tide at a time will do, and the adjoint works
 * each out again rather than keep it. */
#ifndef MODEL_GRAVITY_PERTURBATION_H
#define MODEL_GRAVITY_PERTURBATION_H

#include "model/gravity/kernels.h"
#include "model/operator.h"

struct perturbation {
  struct engine *engine;
  int order;
  struct triple fundamental;
  double field_unit;
  /* Modes: of s; of its change, or the gradient by it; and of q, its change or the gradient by it.
   * The first order needs only one vector for all three. */
  struct vector *field, *first, *second;
  struct vector *source, *tide; /* cells, which it overwrites and does not own */
};

/* A sum of psi1 and psi2, with these weights, along one of the grid's n[3]. */
struct flow {
  int axis;
  double of_first, of_second;
};

void perturbation_plan(struct perturbation *own, struct workspace *workspace, int order,
                       const char *name);

/* Lengths are to be in this unit. */
void perturbation_prepare(struct perturbation *own, double field_unit, double length_unit);

/* Each takes in a field, and returns the modes to give to perturbation_synthesise. The second takes
 * a change of the field that the first last took, which is `centre`. */
const struct vector *perturbation_expand(const struct perturbation *own, struct position at);
const struct vector *perturbation_expand_change(const struct perturbation *own,
                                                const struct vector *centre,
                                                struct position change);

/* An engine_store then gives the flow. */
void perturbation_synthesise(const struct perturbation *own, const struct vector *modes,
                             struct flow flow);

/* The adjoint, in three parts. Each pull takes the gradient by one flow from an engine_load. */
void perturbation_begin_adjoint(const struct perturbation *own);
void perturbation_pull(const struct perturbation *own, struct flow flow);
void perturbation_end_adjoint(const struct perturbation *own, struct position at,
                              const struct vector *gradient);

#endif
