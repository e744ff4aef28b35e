/* Fits before a solve; diagnostics and samples after it. */
#ifndef API_INFERENCE_H
#define API_INFERENCE_H

#include "api/handle.h"

/* These lie between enter_engine and leave_engine. The second may change the report's stop reason.
 */
rec_status inference_before(rec_solver *solver, struct controls *controls);
rec_status inference_after(rec_solver *solver);

#endif
