/* The kernels of this folder. */
#ifndef SOLVER_CG_KERNELS_H
#define SOLVER_CG_KERNELS_H

#include "solver/cg/completion_kernels.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/grading_kernels.h"
#include "solver/cg/refinement_kernels.h"
#include "solver/cg/salvage_kernels.h"

#define CG_KERNELS(CELL, MODE)                                                                     \
  PRECONDITIONER_KERNELS(CELL, MODE)                                                               \
  GRADING_KERNELS(CELL, MODE)                                                                      \
  DATA_SPACE_KERNELS(CELL, MODE)                                                                   \
  COMPLETION_KERNELS(CELL, MODE) REFINEMENT_KERNELS(CELL, MODE) SALVAGE_KERNELS(CELL, MODE)

#endif
