/* Why a run stopped early, and what would help. */
#ifndef API_ADVICE_H
#define API_ADVICE_H

#include "api/handle.h"

/* The status and the message for the report's stop. */
rec_status explain_stop(const rec_solver *solver, long long iterations);

#endif
