/* How the program runs: as one process (cli/one_process.c), or as MPI's ranks
 * (cli/mpi_processes.c), all of which then call each function together. */
#ifndef CLI_PROCESSES_H
#define CLI_PROCESSES_H

#include "io/output.h"

/* It may take words off the command line. processes_end follows, whatever it returns. */
rec_status processes_start(int *count, char **words);
void processes_end(rec_status status);

/* Refuses a run that was started in the wrong way. */
rec_status processes_check(void);

/* The one that speaks, and that writes all but the grids. */
bool is_first_process(void);

/* The status and the message of the first that failed. */
rec_status processes_agree(rec_status status);

/* Element by element, in place. */
void processes_sum(double *values, int count);

rec_status processes_create_solver(rec_solver **solver, int ndim, const int64_t *shape,
                                   const double *box);

/* Between these, all have the output open, and each may write its own part of a grid. Whatever was
 * open in it before either is not to be used after. */
rec_status processes_share(struct output *output);
rec_status processes_unshare(struct output *output);

#endif
