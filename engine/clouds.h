/* Particles that gravity has moved from the cells' centres: their deposit as triangular-shaped
 * clouds, and its derivatives. Each gives the same bits for any number of threads. */
#ifndef ENGINE_CLOUDS_H
#define ENGINE_CLOUDS_H

#include "engine/workspace.h"

/* A vector of cells for each of the grid's n[3]. The middle one is NULL if n[1] is 1. */
struct by_axis {
  struct vector *along[3];
};

struct by_axis by_axis_plan(struct workspace *workspace, const char *name);

struct clouds {
  struct engine *engine;
  struct by_axis displacement; /* in cells */
  void *state;                 /* the CPU's */
};

/* What a back end is asked for. The members are those of struct cloud_pass. */
struct cloud_call {
  const struct clouds *clouds;
  const struct vector *cells;
  struct by_axis change, slope;
  double mass, background;
};

/* It must not move afterwards. */
void clouds_plan(struct clouds *clouds, struct workspace *workspace, const char *name);

/* contrast = mass (count - 1) */
void clouds_deposit(const struct clouds *clouds, double mass, const struct vector *contrast);

/* The derivative of that along a change of the displacement, and its adjoint. */
void clouds_deposit_change(const struct clouds *clouds, double mass, struct by_axis change,
                           const struct vector *contrast);
void clouds_gather_slopes(const struct clouds *clouds, double mass, const struct vector *cells,
                          struct by_axis slope);

/* Along one axis: cell_size (index + displacement) + corner. A particle that starts in the padding
 * is placed on the side of the caller's cells that it is nearer to. */
void clouds_locate(const struct clouds *clouds, int axis, double cell_size, double corner,
                   const struct vector *position);

/* For a back end: the pass over this rank's particles and its own slab. */
static inline struct cloud_pass cloud_pass_of(const struct cloud_call *call) {
  const struct grid *grid = call->clouds->engine->grid;
  struct cloud_pass pass = {{grid->n[0], grid->n[1], grid->n[2]},
                            grid->first_plane,
                            grid->planes,
                            .window_first = grid->first_plane,
                            grid->planes,
                            call->cells->values,
                            call->mass,
                            call->background};
  for (int axis = 0; axis < 3; axis++) {
    pass.displacement[axis] = values_of(call->clouds->displacement.along[axis]);
    pass.change[axis] = values_of(call->change.along[axis]);
    pass.slope[axis] = values_of(call->slope.along[axis]);
  }
  return pass;
}

#endif
