/* What engine/clouds.h asks of a back end. */
#ifndef ENGINE_CLOUD_CALL_H
#define ENGINE_CLOUD_CALL_H

#include "engine/engine.h"

/* A vector of cells for each of the grid's n[3]. The middle one is NULL if n[1] is 1. */
struct by_axis {
  struct vector *along[3];
};

/* After the first, the members are those of struct cloud_pass. */
struct cloud_call {
  struct cpu_clouds *cpu; /* NULL on a GPU */
  struct by_axis displacement;
  const struct vector *cells;
  struct by_axis change, slope;
  double mass, background;
};

#endif
