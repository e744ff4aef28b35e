/* What comes before any run: checks, the plan, and the memory. */
#ifndef API_PREPARE_H
#define API_PREPARE_H

#include "api/handle.h"

/* Sets solver->plan from the options, even if a budget refuses it. */
rec_status plan_run(rec_solver *solver, enum purpose purpose);

/* Checks that the problem is whole, and readies the assembly. */
rec_status prepare_run(rec_solver *solver, enum purpose purpose);

/* After plan_run in mixed precision: what the run may turn to, and whether the budget allows it. */
struct run_plan plan_in_double(const rec_solver *solver, enum purpose purpose,
                               bool with_ample_room);
bool fits_in_double(const rec_solver *solver, bool with_ample_room);

#endif
