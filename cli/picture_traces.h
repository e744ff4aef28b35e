/* The traces of Markov chains, for --plot. */
#ifndef CLI_PICTURE_TRACES_H
#define CLI_PICTURE_TRACES_H

#include "cli/job.h"
#include "plot/sheet.h"

/* Of chi2, of the quantity that mixes worst, and of the fitted numbers. They last until the next
 * call. */
void gather_traces(const struct job *job, struct sheet *sheet);

#endif
