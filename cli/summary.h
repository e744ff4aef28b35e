/* What the program says about a finished run. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "cli/job.h"

/* On stderr, and as JSON on stdout, as the flags ask. All processes call it together. */
void print_summary(struct job *job);

/* Opens a JSON object with the job's shape; the caller adds members and closes it. */
void print_json_shape(const struct job *job);

#endif
