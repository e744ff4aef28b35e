/* The operator that multiplies each Fourier mode by a table, with one table for each component of
 * its output. One whose domain is the modes may also be applied to cells. */
#ifndef MODEL_MULTIPLIER_H
#define MODEL_MULTIPLIER_H

#include "model/operator.h"

struct multiplier {
  struct op op;
  const struct vector *table[MOST_COMPONENTS];
};

struct multiplier *multiplier_plan(struct workspace *workspace, enum vector_kind domain,
                                   const struct vector *table);

#endif
