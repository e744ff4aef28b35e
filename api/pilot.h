/* A first look at the data, for what must be known before a run can be laid out. */
#ifndef API_PILOT_H
#define API_PILOT_H

#include "api/handle.h"

/* Sets the request's chosen padding and the data's range, if the solve needs either. */
rec_status run_pilot(rec_solver *solver);

#endif
