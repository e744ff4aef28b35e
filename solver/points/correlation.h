/* The prior covariance of a channel between two of this rank's points, from the correlation
 * functions of the components that it sees. Those are real and even. */
#ifndef SOLVER_POINTS_CORRELATION_H
#define SOLVER_POINTS_CORRELATION_H

#include "model/joint/joint.h"
#include "solver/points/covariance_loops.h"

struct correlation {
  const struct data_set *set;
  int channel;    /* of the set */
  int64_t planes; /* of lags, for each pair of components */
  struct lag_table table;
};

void correlation_plan(struct correlation *correlation, const struct joint *joint);

/* It overwrites the stacks that the posterior works in. */
void correlation_build(struct correlation *correlation, const struct data_set *set, int channel);

/* Sets the lower triangle of the covariance of these points. */
void find_covariances(const struct correlation *correlation, const int32_t *points, int count,
                      double (*covariance)[MOST_SITES]);

#endif
