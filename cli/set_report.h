/* What the solver reports of each data set and component, and the summary's part for those. */
#ifndef CLI_SET_REPORT_H
#define CLI_SET_REPORT_H

#include "cli/job.h"

/* The names of a set's numbers, from 0; NULL past the last. */
const char *set_number_at(int index);

/* Such as "bias" or "b_mode_error"; NaN where it does not apply. */
double set_number(const struct job *job, const struct data_set *set, const char *name);
bool any_set_has(const struct job *job, const char *name);

/* "set 2: " if there are several; else empty. */
struct phrase set_prefix(const struct job *job, const struct data_set *set);

/* The set's "model" or "likelihood" as it ran. */
struct phrase set_word(const struct job *job, const struct data_set *set, const char *name);

/* The lines `data`; and those of each component's chi2 and the B modes. */
void print_data_of_sets(const struct job *job);
void print_checks_of_sets(const struct job *job);

/* The member "sets" of the JSON summary. */
void print_json_sets(const struct job *job);

#endif
