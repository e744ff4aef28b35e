/* The lines of the summary that give flags for a later run. */
#ifndef CLI_REPEAT_H
#define CLI_REPEAT_H

#include "cli/job.h"

/* Those that solve what simulate wrote. */
void print_flags_to_solve(const struct job *job);

/* Those that would give the same field again, if the solve chose anything. */
void print_choices(const struct job *job);

#endif
