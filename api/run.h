/* The parts of rec_solve. */
#ifndef API_RUN_H
#define API_RUN_H

#include "api/handle.h"

/* These lie between enter_engine and leave_engine. */
rec_status run_begin(rec_solver *solver, bool from_here);
rec_status run_end(rec_solver *solver, rec_stop stop);

#endif
