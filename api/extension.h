/* What libreconstruct_petsc adds to a solver, besides a communicator. */
#ifndef API_EXTENSION_H
#define API_EXTENSION_H

#include "base/communicator.h"

struct extension {
  /* Before each run reads its inputs. */
  rec_status (*gather_inputs)(struct communicator *communicator, const struct grid *grid);

  rec_status (*solve_with_tao)(struct communicator *communicator);
  void (*destroy)(struct communicator *communicator);
};

#endif
