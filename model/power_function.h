/* A prior that the caller gives as a function of the wave vector. */
#ifndef MODEL_POWER_FUNCTION_H
#define MODEL_POWER_FUNCTION_H

#include "engine/tables.h"
#include "model/problem.h"

/* P for `count` entries of a table, from `first`. That at k = 0 is a neighbour's. */
rec_status power_function_block(const struct problem *problem, const struct engine *engine,
                                int64_t first, int64_t count, double *power);

/* Among the `entries` of this rank's table. */
rec_status power_function_peak(const struct problem *problem, struct workspace *workspace,
                               int64_t entries, double *peak);

#endif
