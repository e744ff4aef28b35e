/* The dual's preconditioner for points: M = G' G, with G a sparse inverse Cholesky factor of
 * R R' + N (Vecchia 1988). A row of G takes from a datum what its nearest earlier neighbours
 * predict, and divides by the rms of what is left. Each channel and each rank has its own. */
#ifndef SOLVER_POINTS_VECCHIA_H
#define SOLVER_POINTS_VECCHIA_H

#include "solver/joint/dual_preconditioner.h"

/* For a posterior whose sets are all linear, and at points. */
struct dual_preconditioner *vecchia_plan(const struct joint *joint);

#endif
