/* The files NAME.DATASET.npy beside an output NAME.npy. For other outputs these do nothing. */
#ifndef CLI_SIBLINGS_H
#define CLI_SIBLINGS_H

#include "cli/job.h"

/* Refuses an output whose siblings could replace an input. */
rec_status siblings_spare_inputs(const struct job *job, const char *name);

/* Commits the output, and then removes the siblings of an earlier run that it did not replace. */
rec_status siblings_export(struct job *job, const char *leader);

#endif
