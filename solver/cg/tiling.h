/* Overlapping tiles of this rank's cells. There is one more tiling than there are axes, each
 * shifted along the diagonal, so that every cell lies well inside a tile of one of them. */
#ifndef SOLVER_CG_TILING_H
#define SOLVER_CG_TILING_H

#include "base/grid.h"

enum { MOST_TILINGS = 4 };

struct tiling {
  int64_t length[3], side[3]; /* of the slab, and of a whole tile */
  int64_t shift[3], tiles[3];
  bool wraps[3]; /* all but the first axis of a slab that is not the whole grid */
};

int count_tilings(const struct grid *grid);

/* A tile is no longer than its axis. */
struct tiling tiling_of(const struct grid *grid, int64_t side, int number);

static inline int64_t tiles_in(const struct tiling *tiling) {
  return tiling->tiles[0] * tiling->tiles[1] * tiling->tiles[2];
}

static inline int64_t tile_volume(const struct tiling *tiling) {
  return tiling->side[0] * tiling->side[1] * tiling->side[2];
}

/* The cell of the slab at `place` within a tile; or -1, where the tile is cut short. */
int64_t tile_cell(const struct tiling *tiling, int64_t tile, const int64_t *place);

#endif
