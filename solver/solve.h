/* Minimises chi2 to a tolerance. */
#ifndef SOLVER_SOLVE_H
#define SOLVER_SOLVE_H

#include "solver/controls.h"
#include "solver/stopping.h"

struct solution {
  rec_stop stop;
  rec_progress progress;
  double iteration_seconds;
  double offset, mean, field_rms; /* in the user's units */
};

/* A solve in progress. */
struct run {
  struct minimiser *minimiser;
  struct controls controls;
  struct stopping stopping;
  rec_progress progress;
  rec_stop verdict;   /* the reason to stop, if it would still hold for a resumed run */
  bool is_on_plateau; /* and so has failed, by solve_end */
  double loop_start;
};

/* For a prepared posterior, whose data it takes in. `from_here` skips any continuation. */
rec_status solve_begin(struct run *run, struct minimiser *minimiser, struct posterior *posterior,
                       const struct controls *controls, bool from_here);

/* The same, from zero, for data that the posterior already holds. */
void solve_begin_again(struct run *run, struct minimiser *minimiser, struct posterior *posterior,
                       const struct controls *controls);

/* Iterates until there is a reason to stop. */
rec_stop solve_iterate(struct run *run);

/* For another optimiser than ours: counts the step that the minimiser has just taken, and judges
 * it. */
rec_stop solve_count_step(struct run *run);

/* Sets the posterior's field, less solution->offset and in the prior's field_unit. */
rec_status solve_end(struct run *run, rec_stop stop, struct solution *solution);

void solve_snapshot(struct run *run, const struct snapshot *snapshot);

#endif
