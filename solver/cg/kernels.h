/* The kernels of this folder. */
#ifndef SOLVER_CG_KERNELS_H
#define SOLVER_CG_KERNELS_H

#include "solver/cg/data_space_kernels.h"
#include "solver/cg/preconditioner_kernels.h"

#define CG_KERNELS(CELL, MODE) PRECONDITIONER_KERNELS(CELL, MODE) DATA_SPACE_KERNELS(CELL, MODE)

#endif
