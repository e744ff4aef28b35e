/* A set's tables of points, and where their rows are. */
#ifndef CLI_JOB_POINTS_H
#define CLI_JOB_POINTS_H

#include "cli/job.h"

/* Gives the selected set those that its flags name. */
rec_status job_open_points(struct job *job, struct data_set *set);

rec_status find_listed_column(struct row_table *table, const struct named_columns *list, int entry,
                              struct row_column **column);

/* A rec_reader, whose context is a position_column. */
rec_status position_read(void *context, const int64_t *start, const int64_t *count, double *values);

/* What the library calls the set's column of positions along that axis. */
struct phrase position_name(const struct data_set *set, int axis);

#endif
