/* Where the cells of a FITS image lie, by its world coordinates. */
#ifndef IO_FITS_COORDINATES_H
#define IO_FITS_COORDINATES_H

#include "io/fits/header.h"
#include "io/fits/world.h"

/* Whether the header gives the size of the cells along that axis. */
bool states_step(fitsfile *file, int number);

struct coordinates {
  const struct wcs_module *module;
  struct world world;
  int ndim; /* the world's first axes are the grid's of more than one cell, fastest first */
  struct range ranges[MOST_WORLD_AXES];
  int longitude, latitude; /* among the world's axes; both -1 unless it has both */
  /* What a place is measured in: radians for any angle, and one unit for all that convert. */
  struct phrase units[MOST_WORLD_AXES];
  double scales[MOST_WORLD_AXES];
};

/* False if the header has none that can be read, with the reason in `doubt` if it has any. They
 * must be closed either way. */
bool coordinates_open(struct coordinates *coordinates, const struct dataset *dataset,
                      struct phrase *doubt);
void coordinates_close(struct coordinates *coordinates);

/* A point, or a step between two, in a space where lengths are true. */
struct place {
  double sky[3];                 /* on the unit sphere */
  double along[MOST_WORLD_AXES]; /* each axis that is not the sky's */
};

double place_dot(const struct place *one, const struct place *other);

/* `cell` counts from 0 along the grid's axes, fastest first. False where there is no sky. */
bool place_of(const struct coordinates *coordinates, const double *cell, struct place *place);

/* The derivative of that along one axis. */
bool step_at(const struct coordinates *coordinates, const double *cell, int axis,
             struct place *step);

/* Its length; 0 where there is no sky. */
double cell_size_at(const struct coordinates *coordinates, const double *cell, int axis);

void centre_of(const struct coordinates *coordinates, double cell[3]);

/* One of a few cells spread over the grid, with its corners; false past the last. */
bool sample_cell(const struct coordinates *coordinates, int index, double cell[3]);

#endif
