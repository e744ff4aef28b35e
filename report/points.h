/* What became of the rows of the tables of points, and whether the grid suits them. */
#ifndef REPORT_POINTS_H
#define REPORT_POINTS_H

#include "report/report.h"

/* After report_inputs. */
void report_points(struct report *report, const struct posterior *posterior);

#endif
