/* Why a run stopped early, and what would help. */
#ifndef REPORT_ADVICE_H
#define REPORT_ADVICE_H

#include "report/report.h"

/* The status and the message for the report's stop. */
rec_status explain_stop(const struct report *report, const struct assembly *assembly,
                        long long iterations);

#endif
