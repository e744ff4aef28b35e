/* The name of an axis, and the positions of its cells. */
#ifndef IO_COORDINATE_H
#define IO_COORDINATE_H

#include "io/dataset.h"

struct coordinate {
  struct phrase dimension; /* empty if the axis has no name */
  struct phrase name, unit;
  bool is_longitude, is_latitude; /* in degrees */
  int64_t count;
  double *values; /* of the cells in the slice; NULL if the file has none */
};

/* Of a stored axis. The caller frees `values`. */
rec_status coordinate_read(struct coordinate *coordinate, const struct dataset *dataset, int axis);

/* The rest are for two or more values. This is the mean distance from one to the next. */
double coordinate_step(const struct coordinate *coordinate);

bool coordinate_is_even(const struct coordinate *coordinate);

/* One of its units in those of `other`; 0 if the two cannot be compared. */
double coordinate_in_units_of(const struct coordinate *coordinate, const struct coordinate *other);

/* The first cell that `other`, of as many, puts elsewhere; or -1. */
int64_t coordinate_first_difference(const struct coordinate *coordinate,
                                    const struct coordinate *other);

#endif
