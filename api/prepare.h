/* What comes before any run: checks, the plan, and the memory. */
#ifndef API_PREPARE_H
#define API_PREPARE_H

#include "api/handle.h"

/* Sets solver->plan from the options, even if a budget refuses it. */
rec_status plan_run(rec_solver *solver, enum purpose purpose);

/* Checks that the problem is whole, and readies the assembly. */
rec_status prepare_run(rec_solver *solver, enum purpose purpose);

/* After that: whether the budget would allow the solve in double. */
bool fits_in_double(rec_solver *solver, bool with_ample_room);

#endif
