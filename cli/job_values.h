/* The columns of what was measured at a set's points: values, noise and mask. */
#ifndef CLI_JOB_VALUES_H
#define CLI_JOB_VALUES_H

#include "cli/job.h"

/* Gives the selected set its values. Its noise and mask are only found. */
rec_status job_open_values(struct job *job, struct data_set *set);

#endif
