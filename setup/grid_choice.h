/* A grid for tables of points: whatever of its shape, box and origin was not given. */
#ifndef SETUP_GRID_CHOICE_H
#define SETUP_GRID_CHOICE_H

#include "setup/survey.h"

/* Each is unknown if its first element is 0, or for the origin NaN. */
struct grid_choice {
  int ndim;
  int64_t shape[3];
  double box[3], origin[3];
};

/* The side of a cell that suits the points' spacing, and that the spectrum's table covers. */
double cell_for_points(const struct request *request, const struct survey *survey,
                       const struct grid_choice *given);

/* `cell` counts only if the shape is unknown. A chosen box leaves a cell round the points. */
rec_status complete_grid(const struct survey *survey, double cell, struct grid_choice *grid);

#endif
