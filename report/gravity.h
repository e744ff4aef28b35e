/* What a run under gravity reports. */
#ifndef REPORT_GRAVITY_H
#define REPORT_GRAVITY_H

#include "report/report.h"

/* After a solve or a simulation: how far the particles have moved, and a warning if the model
 * cannot hold. It does nothing without gravity. */
void report_gravity(struct report *report, const struct posterior *posterior);

#endif
