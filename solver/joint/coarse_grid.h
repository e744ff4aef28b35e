/* Holes and uneven noise slow conjugate gradients only on the modes that the data measure well. In
 * noisy data those are the longest, so the same problem on a coarse grid holds them all. Solving
 * that roughly, at a small share of the cost, gives their part of the preconditioner. A large
 * coarse grid has a coarser one in turn. */
#ifndef SOLVER_JOINT_COARSE_GRID_H
#define SOLVER_JOINT_COARSE_GRID_H

#include "engine/coarsening.h"
#include "solver/joint/normal_cg.h"

struct coarse_grid {
  struct coarse_grid *finer, *coarser; /* either may be NULL */
  struct coarsening coarsening;
  struct normal_cg system;
  struct mode_matrix *responses; /* of each set */
  struct mode_matrix column_norm;
  struct vector *noise, *smoothing;
};

/* The |k| below which a coarse grid holds every mode. */
double coarse_grid_edge(const struct grid *grid);

/* NULL where it cannot help: on a small grid or a GPU, or if a set is not stationary. */
struct coarse_grid *coarse_grid_plan(const struct joint *joint, const struct mode_matrix *inverse);

/* From the posterior's tables and noise, and `inverse`. It overwrites the modes `spare`. */
void coarse_grid_build(struct coarse_grid *coarse, const struct mode_matrix *inverse,
                       const struct vector *spare);

/* Replaces the coarse grid's modes of z by about those of H^-1 r. */
void coarse_grid_improve(struct coarse_grid *coarse, const struct vector *r,
                         const struct vector *z);

#endif
