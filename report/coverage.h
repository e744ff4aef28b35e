/* Whether the caller's tables cover the grid, and what the instrument takes from the field. */
#ifndef REPORT_COVERAGE_H
#define REPORT_COVERAGE_H

#include "report/report.h"

/* Adds notes, or refuses a table that falls far short. The problem must be stated. */
rec_status check_coverage(struct report *report, const struct request *request);

#endif
