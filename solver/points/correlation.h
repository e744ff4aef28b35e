/* The prior covariance of a channel between two of this rank's points, from the correlation
 * functions of the components that it sees. Those are real and even. */
#ifndef SOLVER_POINTS_CORRELATION_H
#define SOLVER_POINTS_CORRELATION_H

#include "model/joint/joint.h"

struct correlation {
  const struct data_set *set;
  int channel; /* of the set */

  int seen; /* components */
  int64_t n[3];

  /* For each pair of those, the planes of lags from -1 to as far as a slab reaches. Within a plane
   * the lag 0 is in the middle. */
  int64_t planes;
  double *lags;
};

void correlation_plan(struct correlation *correlation, const struct joint *joint);

/* It overwrites the stacks that the posterior works in. */
void correlation_build(struct correlation *correlation, const struct data_set *set, int channel);

enum { MOST_SITES = 33 };

/* Sets the lower triangle of the covariance of these points. */
void find_covariances(const struct correlation *correlation, const int32_t *points, int count,
                      double (*covariance)[MOST_SITES]);

#endif
