/* The vector loop of solver/points/correlation.c: the covariance of interpolated values, from a
 * table of that of the cells. It is in double for any working precision. */
#ifndef SOLVER_POINTS_COVARIANCE_LOOPS_H
#define SOLVER_POINTS_COVARIANCE_LOOPS_H

#include "base/variants.h"

enum { MOST_SITES = 33, MOST_SEEN = 3 };

/* For each pair of the components that a channel sees, the planes of lags from -1 to as far as a
 * slab reaches. Within a plane the lag 0 is in the middle. One spare number follows them all. */
struct lag_table {
  int seen; /* components */
  int64_t n[3];
  int64_t lags_of_pair;
  double *lags;
};

struct site {
  int64_t below[3];        /* the cell before a point, along each axis */
  double share[3];         /* of the next cell */
  double sight[MOST_SEEN]; /* the weight of each component, if several are seen */
};

struct covariance_loops {
  /* Sets the lower triangle. */
  void (*between_sites)(const struct lag_table *table, const struct site *sites, int count,
                        double (*covariance)[MOST_SITES]);
};

DECLARE_VARIANTS(covariance_loops)

#endif
