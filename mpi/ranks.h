/* What a solver holds of MPI, FFTW-MPI and PETSc. */
#ifndef MPI_RANKS_H
#define MPI_RANKS_H

#include "api/private.h"

#include <fftw3-mpi.h>
#include <reconstruct_petsc.h>

/* Each set has a family of routes for each of the 5 input grids: one for the name without a number,
 * and one for each number. */
enum {
  FAMILIES_OF_A_SET = 5,
  ROUTES_OF_A_FAMILY = 1 + REC_MOST_FIELDS,
  MOST_VECS = REC_MOST_SETS * FAMILIES_OF_A_SET * ROUTES_OF_A_FAMILY
};

/* A caller's Vec, and its cells in this rank's slab. */
struct route {
  Vec vec, slab;
  VecScatter scatter;
  int64_t first, count; /* in C order, without padding */
  int64_t inner[3];
  int ndim;
};

struct ranks {
  struct communicator communicator; /* first, so that each converts to the other */
  rec_solver *solver;
  MPI_Comm comm;
  bool uses_our_petsc;

  fftw_plan transposes[2][2]; /* by precision and direction */

  struct route inputs[MOST_VECS], output;
};

/* Refuses a solver that rec_petsc_create did not make. */
rec_status ranks_of(const rec_solver *solver, struct ranks **ranks);

rec_status refuse(rec_status status, const char *format, ...) PRINTF_LIKE(2);

/* Runs a PETSc call without its printing, and turns its error into ours. */
#define QUIETLY(call) (PetscPushErrorHandler(PetscReturnErrorHandler, NULL), after_petsc(call))
rec_status after_petsc(PetscErrorCode error);

/* Refuses more entries than this PETSc can number. */
rec_status check_petsc_size(int64_t entries, const char *what);

rec_status agree_over(MPI_Comm comm, rec_status status);

/* The functions of the communicator and the extension, in exchange.c, vecs.c and tao.c. */
void ranks_reduce(struct communicator *self, double *values, int count, int first_maximum);
rec_status ranks_agree(struct communicator *self, rec_status status);
rec_status ranks_connect(struct communicator *self, enum precision precision,
                         const struct exchanges *exchanges);
void ranks_disconnect(struct communicator *self, enum precision precision);
void ranks_transpose(struct communicator *self, enum precision precision, int from);

void ranks_swap(struct communicator *self, struct parcel sent, struct parcel received);
rec_status ranks_gather_inputs(struct communicator *self, const struct grid *grid);
rec_status ranks_solve_with_tao(struct communicator *self);

void route_free(struct route *route);

#endif
