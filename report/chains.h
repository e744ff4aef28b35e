/* What Markov chains have found, and whether they can be trusted. */
#ifndef REPORT_CHAINS_H
#define REPORT_CHAINS_H

#include "report/report.h"

/* The estimate's numbers, in place of any that a linear fit gave. */
void report_fitted_numbers(struct report *report, const struct estimate *estimate);

/* Of the samples so far. */
void report_chains(struct report *report, const struct sampler *sampler);

/* After that: REC_STOPPED_EARLY, and how many samples they need, unless they have mixed. */
rec_status judge_chains(struct report *report, const struct sampler *sampler);

#endif
