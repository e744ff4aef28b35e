/* The summary's part for points. */
#ifndef CLI_POINT_REPORT_H
#define CLI_POINT_REPORT_H

#include "cli/job.h"

/* What the set has data in, "cell" or "point". */
const char *place_of_data(const struct data_set *set);

/* The same for all the sets, or "place" if they differ. */
const char *place_of_all_data(const struct job *job);

/* The line `origin`, if the grid has one. */
void print_placement(const struct job *job);

/* What the line `data` adds for the set's tables. */
void print_tables_of_set(const struct data_set *set);

/* The lines `points` and `predict`. */
void print_point_counts(const struct job *job);

void print_point_notes(const struct job *job);

/* The members "box", "origin" and "centre". */
void print_json_placement(const struct job *job);

#endif
