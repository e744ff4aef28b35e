/* The linear model in data space, (C + N) y = d - mean with s = S B y, as the files of this folder
 * share it. A free mean adds the constraint sum y = 0. */
#ifndef SOLVER_CG_SYSTEM_H
#define SOLVER_CG_SYSTEM_H

#include "solver/method.h"

/* On the observed cells, residual - shift = d - mean - (C + N) y; elsewhere it is 0. That holds
 * except while solver/cg/completion.h has the vectors. */
struct wiener_system {
  struct minimiser minimiser; /* its unknowns are y */
  struct workspace *workspace;
  const struct prior *prior;
  struct vector *data; /* the residual's vector, unless it must last */
  struct vector *residual, *direction, *noise;
  bool free_mean;
  double shift; /* the part of the mean that the residual still holds */
};

static inline struct engine *engine_of_system(const struct wiener_system *system) {
  return &system->workspace->engine;
}

/* Of a step of the field: |S B p|, and that of the mean in the data's unit. */
static inline void record_step(struct wiener_system *system, double field_step, double mean_step) {
  struct iterate *now = &system->minimiser.now;
  now->step = hypot(field_step, mean_step * system->prior->mean_unit *
                                    sqrt((double)system->workspace->grid.cells));
  now->field_norm = hypot(now->field_norm, field_step); /* steps are nearly orthogonal */
}

#endif
