/* A preconditioner for the completion: the sum of the exact inverses of P + V on overlapping
 * patches of the holes (additive Schwarz). It sees the shape of a hole's edge, which no filter can.
 *
 * A patch is the part of a tile that is unobserved, or nearly so. Its Cholesky factor is kept, so
 * the tiles are as large as the planned room and the time allow. It runs on the CPU, in double. */
#ifndef SOLVER_CG_PATCHES_H
#define SOLVER_CG_PATCHES_H

#include "engine/workspace.h"
#include "solver/cg/tiling.h"

struct patches {
  struct workspace *workspace;
  void *room;
  int64_t room_bytes;

  int64_t side;      /* of the tiles; 0 for none */
  double transforms; /* that take as long as applying them */
  int tilings;
  struct patch *list; /* in the room, tiling after tiling */
  int64_t first[MOST_TILINGS + 1];
};

/* What they are built for. */
struct patch_problem {
  const struct vector *noise;
  double least_noise;
};

void patches_plan(struct patches *patches, struct workspace *workspace);

/* The largest side whose patches take no longer to build than so many transforms; or 0. */
int64_t patches_choose_side(const struct patches *patches, const struct patch_problem *problem,
                            double transforms);

/* `kernel` is P applied to the first cell. There are none if they do not fit the room. */
void patches_build(struct patches *patches, const struct patch_problem *problem, int64_t side,
                   const struct vector *kernel);

/* z = M r in two halves. The first returns r' z, and the second adds z to the direction. */
double patches_begin(const struct patches *patches, const struct vector *residual);
void patches_finish(const struct patches *patches, const struct vector *direction);

#endif
