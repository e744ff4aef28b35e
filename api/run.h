/* The parts of rec_solve. */
#ifndef API_RUN_H
#define API_RUN_H

#include "api/handle.h"

/* Checks that the problem is whole, and readies the workspace. */
rec_status run_prepare(rec_solver *solver, bool simulating);

/* These lie between engine_enter and leave_engine. */
rec_status run_ready_prior(rec_solver *solver);
rec_status run_begin(rec_solver *solver, bool from_here);
rec_status run_end(rec_solver *solver, rec_stop stop);

#endif
