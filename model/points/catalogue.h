/* Counts a catalogue in the cells, and its randoms into an exposure.
 *
 * A sum of weights w has <w^2> / <w> times the variance of a count with the same mean. So the
 * likelihood takes both grids times <w> / <w^2>, and the weights' own scale does not matter. */
#ifndef MODEL_POINTS_CATALOGUE_H
#define MODEL_POINTS_CATALOGUE_H

#include "model/problem.h"

/* The rec_readers of the data and, with randoms, the exposure. Their context is the problem. */
rec_status read_counts(void *problem, const int64_t *start, const int64_t *count, double *values);
rec_status read_exposure(void *problem, const int64_t *start, const int64_t *count, double *values);

struct catalogue {
  struct vector counts, exposure; /* of this rank's slab, as doubles on the host */
  double scale;
  struct point_counts of_objects;
  double objects_used, randoms_used, observed_cells;
};

void catalogue_plan(struct catalogue *catalogue, struct workspace *workspace);

/* Gives the problem this catalogue to read from, and its model the scale of the exposure. */
rec_status catalogue_count(struct catalogue *catalogue, struct workspace *workspace,
                           struct problem *problem);

#endif
