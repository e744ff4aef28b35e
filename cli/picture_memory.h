/* How large the sheet of --plot is. */
#ifndef CLI_PICTURE_MEMORY_H
#define CLI_PICTURE_MEMORY_H

#include "cli/job.h"

/* Data and residual for each component, and result and uncertainty for each field. */
int picture_map_count(const struct job *job);

/* What gathering and drawing it take; 0 without that flag. */
int64_t picture_bytes(const struct job *job);

#endif
