/* Samples by Markov chains. */
#ifndef API_CHAINS_H
#define API_CHAINS_H

#include "api/handle.h"

/* Straight after the solve, before any draw overwrites it. */
void chains_keep_maximum(rec_solver *solver);

/* After the diagnostics: starts the chains, or resumes them. It may cancel the run. */
rec_status chains_begin(rec_solver *solver, const struct controls *controls);

/* For rec_sample. The last sample that was planned also judges them all. */
rec_status chains_draw(rec_solver *solver, const struct controls *controls);

#endif
