/* Carries the longest waves between a grid and a coarser one of the workspace, on the CPU. They are
 * the modes that lie below the coarse grid's Nyquist modes along every axis. */
#ifndef ENGINE_COARSENING_H
#define ENGINE_COARSENING_H

#include "engine/workspace.h"

struct coarsening {
  struct engine *fine, *coarse;
  void *doubles; /* as many as the coarse grid's modes have parts */
};

/* Asks for the next coarse engine, with these sides along the user's axes. */
void coarsening_plan(struct coarsening *coarsening, struct workspace *workspace,
                     struct engine *fine, const int64_t *shape);

/* For modes or a table. The rest of the coarse vector becomes 0. */
void coarsen(const struct coarsening *coarsening, const struct vector *fine,
             const struct vector *coarse);

/* For modes. The rest of the fine vector stays as it is. */
void refine(const struct coarsening *coarsening, const struct vector *coarse,
            const struct vector *fine);

#endif
