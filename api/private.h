/* What libreconstruct_petsc needs of libreconstruct. The two must be of one release. */
#ifndef API_PRIVATE_H
#define API_PRIVATE_H

#include "api/extension.h"

struct rec_private {
  const char *version;
  rec_status (*fail)(rec_status status, const char *message);

  /* To a new solver, which lets the extension, if there is one, destroy it in the end. */
  void (*attach)(rec_solver *solver, struct communicator *communicator,
                 const struct extension *extension);
  struct communicator *(*communicator_of)(const rec_solver *solver);

  /* As the present options pad and divide it. */
  rec_status (*grid_of)(const rec_solver *solver, struct grid *grid);
  const struct grid *(*grid_of_result)(const rec_solver *solver);

  /* A solve by another optimiser, as in solver/external.h. `begin` gives this rank's length. */
  rec_status (*begin)(rec_solver *solver, int64_t *length);
  void (*start)(rec_solver *solver, double *x);
  double (*evaluate)(rec_solver *solver, const double *x, double *gradient);
  rec_stop (*accept)(rec_solver *solver, const double *x);
  rec_status (*end)(rec_solver *solver, const double *x, rec_stop stop, int64_t iterations);

  /* For the program, after rec_plan: the most that a turn from mixed precision to double takes. */
  int64_t (*bytes_if_hard)(const rec_solver *solver);

  int (*selected_set)(const rec_solver *solver);
};

extern const struct rec_private rec_private;

#endif
