/* Redshift space about an observer: each particle moves by the growth rate times the part of
 * psi1 + 2 psi2 that lies along the line from the observer to where gravity has brought it. */
#ifndef MODEL_GRAVITY_SIGHT_H
#define MODEL_GRAVITY_SIGHT_H

#include "engine/clouds.h"
#include "model/gravity/perturbation.h"

struct sightlines {
  const struct perturbation *perturbation;
  const struct clouds *clouds;
  struct by_axis position, velocity; /* of the last shift */
  double growth_rate;
  double cell_size[3], corner[3]; /* the second is the first centre, seen from the observer */
  double across_squared;          /* the distance along any axis of one cell */
};

void sight_plan(struct sightlines *sight, struct workspace *workspace, const struct clouds *clouds,
                const struct perturbation *perturbation, const char *name);

void sight_prepare(struct sightlines *sight, const struct gravity_settings *settings,
                   double length_unit);

/* Adds the shift to the clouds' displacement. */
void sight_shift(const struct sightlines *sight, const struct vector *modes);

/* Its derivative, on a change of that displacement; and the adjoint, which also pulls the gradient
 * by the velocity. Both overwrite `spare`. */
void sight_shift_change(const struct sightlines *sight, const struct vector *modes,
                        struct by_axis change, const struct vector *spare);
void sight_pull(const struct sightlines *sight, struct by_axis slope, const struct vector *spare);

/* The side of a cell along one of the grid's n[3]; infinite for a dropped axis. */
static inline double cell_side(const struct grid *grid, int axis) {
  return grid->axis[axis] < 0 ? INFINITY : grid->box[grid->axis[axis]] / (double)grid->n[axis];
}

#endif
