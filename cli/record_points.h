/* What a job writes for its tables of points. */
#ifndef CLI_RECORD_POINTS_H
#define CLI_RECORD_POINTS_H

#include "cli/job.h"

/* Each catalogue's counts and exposure, while the output is shared. */
rec_status record_counts(struct job *job);

/* The residuals at points, and the predictions. All processes call it, once the output is the
 * first's alone. */
rec_status record_point_results(struct job *job);

#endif
