/* The solves within a fit: y = K^-1 d for the posterior's data, to an error in chi2. */
#ifndef INFERENCE_INNER_SOLVE_H
#define INFERENCE_INNER_SOLVE_H

#include "solver/solve.h"

enum { DUALS_KEPT = 3, MOST_INNER_STEPS = 2000 };

struct inner_solver {
  struct minimiser *minimiser; /* in data space */
  struct posterior *posterior;
  const struct controls *controls;

  int64_t steps; /* of the present solve */
  double duals[DUALS_KEPT];
  rec_progress progress;
  bool is_cancelled;
};

/* A solve ends when the chi2 still to be gained is under accuracy + share y' d. */
struct inner_goal {
  double accuracy, share;
  int64_t most_steps;
};

/* Leaves y in the minimiser's unknowns, and the data are lost. False if it ran out of steps. */
bool inner_solve(struct inner_solver *solver, bool resume, struct inner_goal goal);

void inner_solver_snapshot(struct inner_solver *solver, const struct snapshot *snapshot);

#endif
