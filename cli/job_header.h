/* What the FITS header of a set's data adds to it: a beam, and notes. */
#ifndef CLI_JOB_HEADER_H
#define CLI_JOB_HEADER_H

#include "cli/job.h"

/* Applies the beam if --beam is "header", and otherwise notes that there is one. */
rec_status job_read_header(struct job *job, struct data_set *set);

#endif
