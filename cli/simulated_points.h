/* The table that simulate writes for a set of points: their positions, values and noise. */
#ifndef CLI_SIMULATED_POINTS_H
#define CLI_SIMULATED_POINTS_H

#include "cli/flag_line.h"
#include "cli/job.h"

/* All processes call it, once the output is the first's alone. */
rec_status record_simulated_points(struct job *job, const struct data_set *set);

/* Whether the output's format has an array for each column, in place of a table. */
bool has_loose_columns(const struct job *job);

/* The flags that name its columns. */
void add_simulated_columns(struct flag_line *line, const struct job *job,
                           const struct data_set *set);

#endif
