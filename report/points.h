/* What became of the rows of the tables of points, and whether the grid suits them. */
#ifndef REPORT_POINTS_H
#define REPORT_POINTS_H

#include "report/report.h"

/* After report_inputs. */
void report_points(struct report *report, const struct posterior *posterior);

/* After a solve. A spectrum that was estimated is known only down to the points' spacing. */
void warn_of_coarse_cells(struct report *report, const struct joint *joint, bool is_estimated);

#endif
