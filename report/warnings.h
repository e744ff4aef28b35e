/* Notes on signs that the data are not what the options say. */
#ifndef REPORT_WARNINGS_H
#define REPORT_WARNINGS_H

#include "report/report.h"

/* After the report of a solve, and of its fit and its validation. */
void add_warnings(struct report *report, const struct assembly *assembly);

#endif
