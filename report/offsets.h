/* A constant in the data that no field explains: sets with different zero levels, or a mean under a
 * response that loses it. A fitted noise would swallow it, and leave chi2 at 1. */
#ifndef REPORT_OFFSETS_H
#define REPORT_OFFSETS_H

#include "report/report.h"

/* After joint_evaluate at the solution. It overwrites the stacks that the posterior works in. */
void warn_of_offsets(struct report *report, const struct joint *joint);

#endif
