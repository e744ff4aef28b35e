/* L-BFGS over the whitened modes: what the methods that use it have in common. */
#ifndef SOLVER_LBFGS_VECTORS_H
#define SOLVER_LBFGS_VECTORS_H

#include "solver/method.h"

/* The usual balance between the iterations that pairs save, and their memory and passes. */
enum { USUAL_HISTORY = 5 };

/* Sets all but the objective and `spare`. */
void lbfgs_plan(struct lbfgs *lbfgs, struct workspace *workspace, int history);

/* The same for a position that is already planned, which may be a stack. */
void lbfgs_plan_at(struct lbfgs *lbfgs, struct workspace *workspace, int history,
                   struct vector *position);

/* For when the objective's `solve` has led nowhere: an iteration without it, or any history. */
enum step_result lbfgs_iterate_unaided(struct lbfgs *lbfgs);

/* The first release kept a history of another length, which is dropped. */
bool lbfgs_snapshot_has_history(const struct snapshot *snapshot);

void lbfgs_snapshot(struct lbfgs *lbfgs, const struct snapshot *snapshot, bool goes_on);

/* Another optimiser keeps a history of its own, so the first pair is free. */
static inline struct loan lbfgs_loan(struct lbfgs *lbfgs) {
  return (struct loan){
      &lbfgs->objective, lbfgs->gradient, {lbfgs->directions[0], lbfgs->changes[0]}};
}

#endif
