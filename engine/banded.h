/* I' N^-1 I, for the interpolation I to points, as a banded matrix over the cells. Applying it
 * costs the same however many points there are. It needs the CPU. */
#ifndef ENGINE_BANDED_H
#define ENGINE_BANDED_H

#include "engine/points.h"

struct banded_matrix {
  const struct point_places *places;
  struct vector *bands; /* a stack of cells */
};

struct banded_matrix banded_plan(struct workspace *workspace, const struct point_places *places);

/* For this variance at each point, with 0 where unobserved. */
void banded_build(const struct banded_matrix *matrix, const struct vector *noise);

/* For different vectors of cells. */
void banded_apply(const struct banded_matrix *matrix, const struct vector *in,
                  const struct vector *out);

#endif
