/* What a joint solve reports of each data set, component and field. */
#ifndef REPORT_SETS_H
#define REPORT_SETS_H

#include "report/report.h"

/* After report_solution and report_fit, while the posterior still holds the data and its x. */
rec_status report_sets(struct report *report, const struct assembly *assembly);

#endif
