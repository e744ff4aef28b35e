/* L-BFGS over the whitened modes x, along the lines of model/evaluator.h: what the methods for a
 * nonlinear model have in common. */
#ifndef SOLVER_DESCENT_H
#define SOLVER_DESCENT_H

#include "model/evaluator.h"
#include "solver/lbfgs_vectors.h"

/* The first member of a method's own state, and so the context of the objective's functions. */
struct descent {
  struct minimiser minimiser;
  struct evaluator evaluator;
  struct lbfgs lbfgs;
  struct map_compare_sums here; /* at the iterate */
  double last_step;
};

/* After the evaluator is planned, and the objective's `line.slope_fraction` set. */
void descent_plan(struct descent *own, const struct method *method, int history);

/* As the objective's functions. The last one may be wrapped. */
void descent_set_direction(void *context, const struct vector *direction);
struct line_point descent_try_step(void *context, double step);
void descent_take_step(void *context, double step, struct vector *gradient);

/* Evaluates afresh at x, and forgets the history. */
void descent_restart(struct descent *own, bool is_zero);

/* After the evaluator's slack or weight has changed a little. It keeps the history. */
void descent_revalue(struct descent *own);

struct loan descent_lend(struct minimiser *minimiser);

#endif
