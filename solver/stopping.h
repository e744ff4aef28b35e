/* How far the field still is from the exact one. Distances are norms over the whole grid. */
#ifndef SOLVER_STOPPING_H
#define SOLVER_STOPPING_H

#include "solver/method.h"

enum { STOPPING_WIDEST_WINDOW = 1024 };

struct stopping {
  int64_t steps;

  double largest_step;
  bool is_warm;         /* so that what error is left decays slowly */
  bool is_at_floor;     /* rounding has ended the run */
  double earlier_decay; /* of a solve of the same system, for a warm start; or 0 */
  double recent[2 * STOPPING_WIDEST_WINDOW];
};

void stopping_record(struct stopping *stopping, double step);

/* The ratio of one step to the last; 1 until it can be trusted. */
double stopping_decay(const struct stopping *stopping);

/* An estimate from the decay of the steps so far, held between a share of the bound that the gap
 * gives and that bound itself; or far more, where the bound is not proven. */
double stopping_distance(const struct stopping *stopping, const struct minimiser *minimiser);

/* Whether what is to come is lost in rounding, or the steps have stopped shrinking at a size that
 * it explains. */
bool stopping_is_at_floor(const struct stopping *stopping, double to_come, double rounding);

/* |field|, less any fixed mean. */
double norm_with_mean(const struct minimiser *minimiser);

/* An estimate of the error that rounding leaves, however long the solver goes on. */
double stopping_floor(const struct minimiser *minimiser, int64_t iterations);

void stopping_snapshot(struct stopping *stopping, const struct snapshot *snapshot);

#endif
