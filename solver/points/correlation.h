/* The prior covariance of a channel between two of this rank's points, from the correlation
 * functions of the components that it sees. Those are real and even. */
#ifndef SOLVER_POINTS_CORRELATION_H
#define SOLVER_POINTS_CORRELATION_H

#include "model/joint/joint.h"

struct correlation {
  const struct data_set *set;
  int channel; /* of the set */

  /* For each pair of components, the planes of lags from -1 to as far as a slab reaches. */
  int64_t planes;
  double *lags;
};

void correlation_plan(struct correlation *correlation, const struct joint *joint);

/* It overwrites the stacks that the posterior works in. */
void correlation_build(struct correlation *correlation, const struct data_set *set, int channel);

/* A point as the covariance needs it. */
struct site {
  struct span along[3];
  double sights[MOST_SIGHTS];
};

struct site site_of(const struct correlation *correlation, int64_t point);
double covariance_between(const struct correlation *correlation, const struct site *a,
                          const struct site *b);

#endif
