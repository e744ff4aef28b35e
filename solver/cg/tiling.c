#include "solver/cg/tiling.h"

int count_tilings(const struct grid *grid) {
  return 1 + (grid->n[0] > 1) + (grid->n[1] > 1) + (grid->n[2] > 1);
}

struct tiling tiling_of(const struct grid *grid, int64_t side, int number) {
  struct tiling tiling = {.length = {grid->planes, grid->n[1], grid->n[2]}};
  for (int axis = 0; axis < 3; axis++) {
    const int64_t length = tiling.length[axis];
    tiling.wraps[axis] = length == grid->n[axis];
    tiling.side[axis] = least(side, grid->n[axis]);
    tiling.shift[axis] = side < grid->n[axis] ? side * number / count_tilings(grid) : 0;
    tiling.tiles[axis] =
        divide_up(length + (tiling.wraps[axis] ? 0 : tiling.shift[axis]), tiling.side[axis]);
  }
  return tiling;
}

int64_t tile_cell(const struct tiling *tiling, int64_t tile, const int64_t *place) {
  const int64_t *tiles = tiling->tiles;
  const int64_t number[] = {tile / tiles[2] / tiles[1], tile / tiles[2] % tiles[1],
                            tile % tiles[2]};
  int64_t cell = 0;
  for (int axis = 0; axis < 3; axis++) {
    const int64_t length = tiling->length[axis];
    const int64_t shifted = number[axis] * tiling->side[axis] + place[axis];
    const int64_t index = shifted - tiling->shift[axis];
    if (tiling->wraps[axis] ? shifted >= length : index < 0 || index >= length) {
      return -1;
    }
    cell = cell * length + (index < 0 ? index + length : index);
  }
  return cell;
}
