/* Refuses a run that lacks an input, or has one too many. */
#ifndef SETUP_WHOLENESS_H
#define SETUP_WHOLENESS_H

#include "setup/request.h"

/* After state_problem. */
rec_status check_whole(const struct request *request, enum purpose purpose);

#endif
