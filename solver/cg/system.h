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

#endif
