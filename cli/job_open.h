/* The order in which a job is set up. */
#ifndef CLI_JOB_OPEN_H
#define CLI_JOB_OPEN_H

#include "cli/job.h"

/* The job must start zeroed, and be closed whether or not this succeeds. No grid is read yet. */
rec_status job_open(struct job *job, const struct command_line *line);

#endif
