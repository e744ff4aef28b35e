/* Chooses between the dual and the completion. The dual's stiffness, a mean eigenvalue of M (C + N)
 * that is 1 at best, foretells its cost. The completion's cost shows only as it runs. So where the
 * dual is stiff the completion goes first, for as long as it promises to end sooner. */
#ifndef SOLVER_CG_RIVALRY_H
#define SOLVER_CG_RIVALRY_H

#include "solver/cg/completion.h"

/* It starts as zeros, and serves every solve with one prior and noise. */
struct rivalry {
  enum { UNTRIED, COMPLETION_LEADS, DUAL_LEADS } leader;
  double dual_transforms;      /* as foretold */
  double first_gap, least_gap; /* of the completion, in the present solve */
};

/* Whether the completion is to go first. If so it is ready to start, and the direction is lost. */
bool rivalry_opens(struct rivalry *rivalry, struct completion *completion, double stiffness);

/* After the completion has started. */
void rivalry_begin(struct rivalry *rivalry, const struct wiener_system *system);

/* Before each of its iterations, when it has taken so many steps. */
bool rivalry_goes_on(struct rivalry *rivalry, const struct completion *completion, int64_t steps,
                     double tolerance);

/* Loading makes the completion ready, if it leads, and overwrites the direction. */
void rivalry_snapshot(struct rivalry *rivalry, struct completion *completion,
                      const struct snapshot *file);

#endif
