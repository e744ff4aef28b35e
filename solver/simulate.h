/* Draws a field from the prior, and observes it. */
#ifndef SOLVER_SIMULATE_H
#define SOLVER_SIMULATE_H

#include "base/random.h"
#include "solver/observation.h"

/* Unit Gaussians in every cell. */
void draw_white(struct workspace *workspace, uint64_t seed, uint32_t stream,
                const struct vector *vector);

/* Leaves the field in the workspace's `direction` and the data, NaN where unobserved, in its
 * `residual`: both in the solver's units, and without the mean. A nonlinear f is left in `pull`. */
rec_status simulate(const struct problem *problem, const struct prior *prior, uint64_t seed,
                    struct workspace *workspace, struct observation *observation);

/* Of a field drawn from the prior, which is left in the workspace's `direction`. */
void draw_whitened_modes(struct workspace *workspace, uint64_t seed, struct vector *modes);

#endif
