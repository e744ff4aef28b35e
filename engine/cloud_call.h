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

/* The pass over this rank's particles and its own slab. */
static inline struct cloud_pass cloud_pass_of(const struct grid *grid,
                                              const struct cloud_call *call) {
  struct cloud_pass pass = {{grid->n[0], grid->n[1], grid->n[2]},
                            grid->first_plane,
                            grid->planes,
                            .window_first = grid->first_plane,
                            grid->planes,
                            call->cells->values,
                            call->mass,
                            call->background};
  for (int axis = 0; axis < 3; axis++) {
    pass.displacement[axis] = values_of(call->displacement.along[axis]);
    pass.change[axis] = values_of(call->change.along[axis]);
    pass.slope[axis] = values_of(call->slope.along[axis]);
  }
  return pass;
}

#endif
