#include "base/grid.h"

#include <math.h>
#include <string.h>

/* FFTW counts a line in an int, and every size in bytes must fit in 63 bits. */
static const int64_t most_cells_per_axis = INT64_C(1) << 28;
static const int64_t most_cells = INT64_C(1) << 48;

static rec_status check_axes(int ndim, const int64_t *shape, const double *box) {
  if (ndim != 2 && ndim != 3) {
    return BAD_INPUT("the grid has %d axes; give a 2D or 3D grid", ndim);
  }
  const struct phrase name = integers_text(shape, ndim, "x");
  int64_t cells = 1;
  for (int i = 0; i < ndim; i++) {
    if (shape[i] < 1) {
      return BAD_INPUT("the shape %s has an empty axis; each needs a cell or more", name.text);
    }
    if (shape[i] > most_cells_per_axis || shape[i] > most_cells / cells) {
      return BAD_INPUT("the shape %s is too large; keep to 2^28 cells per axis and 2^48 in all",
                       name.text);
    }
    if (!(box[i] >= 1e-60 && box[i] <= 1e60)) {
      return BAD_INPUT("the box has a side of %g; give positive lengths, from 1e-60 to 1e60",
                       box[i]);
    }
    cells *= shape[i];
  }
  return cells > 1 ? REC_OK : BAD_INPUT("the grid has a single cell; give two or more");
}

static void drop_single_axes(struct grid *grid) {
  int kept[3] = {0};
  int count = 0;
  for (int i = 0; i < grid->ndim; i++) {
    if (grid->shape[i] > 1) {
      kept[count++] = i;
    }
  }
  grid->axis[0] = count > 1 ? kept[0] : -1;
  grid->axis[1] = count > 2 ? kept[1] : -1;
  grid->axis[2] = kept[count > 0 ? count - 1 : 0];
}

rec_status grid_init(struct grid *grid, int ndim, const int64_t *shape, const double *box) {
  TRY(check_axes(ndim, shape, box));
  *grid = (struct grid){.ndim = ndim, .cells = 1, .cell_volume = 1, .k_min = INFINITY};
  for (int i = 0; i < ndim; i++) {
    grid->inner[i] = grid->shape[i] = shape[i];
    grid->box[i] = box[i];
    grid->cells *= shape[i];
    grid->cell_volume *= box[i] / (double)shape[i];
  }
  grid->inner_cells = grid->cells;
  drop_single_axes(grid);
  for (int i = 0; i < 3; i++) {
    grid->n[i] = grid->axis[i] < 0 ? 1 : shape[grid->axis[i]];
    if (grid->n[i] > 1) {
      const int64_t highest_mode = grid->n[i] / 2;
      grid->k_min = fmin(grid->k_min, grid_fundamental(grid, i));
      grid->k_max = hypot(grid->k_max, grid_fundamental(grid, i) * (double)highest_mode);
    }
  }
  grid_divide(grid, 0, 1);
  return REC_OK;
}

rec_status grid_pad(struct grid *padded, const struct grid *grid, const int64_t *padding) {
  int64_t shape[3] = {0};
  double box[3] = {0};
  for (int i = 0; i < grid->ndim; i++) {
    shape[i] = grid->shape[i] + padding[i];
    box[i] = grid->box[i] * ((double)shape[i] / (double)grid->shape[i]);
  }
  TRY(grid_init(padded, grid->ndim, shape, box));
  memcpy(padded->inner, grid->shape, sizeof padded->inner);
  padded->inner_cells = grid->cells;
  return REC_OK;
}

void grid_divide(struct grid *grid, int rank, int ranks) {
  const int64_t share = divide_up(grid->n[0], ranks);
  grid->first_plane = least(rank * share, grid->n[0]);
  grid->planes = least(share, grid->n[0] - grid->first_plane);
  grid->first_cell = grid->first_plane * grid->n[1] * grid->n[2];
  grid->own_cells = grid->planes * grid->n[1] * grid->n[2];
}

bool is_quick_side(int64_t side) {
  int64_t rest = side;
  for (int64_t factor = 2; factor <= 5; factor++) {
    while (rest % factor == 0) {
      rest /= factor;
    }
  }
  return rest == 1 && side % 2 == 0;
}

bool same_grid(const struct grid *a, const struct grid *b) {
  return memcmp(a->shape, b->shape, sizeof a->shape) == 0;
}

double grid_fundamental(const struct grid *grid, int axis) {
  return grid->axis[axis] < 0 ? 0 : 2 * M_PI / grid->box[grid->axis[axis]];
}

static void unravel(const struct grid *grid, int64_t cell, int64_t *index) {
  for (int i = grid->ndim - 1; i >= 0; i--) {
    index[i] = cell % grid->shape[i];
    cell /= grid->shape[i];
  }
}

struct phrase grid_cell_text(const struct grid *grid, int64_t cell) {
  int64_t index[3] = {0};
  unravel(grid, cell, index);
  struct phrase phrase = {""};
  append(phrase.text, sizeof phrase.text, "[%s]", integers_text(index, grid->ndim, ", ").text);
  return phrase;
}

bool grid_next_block(const struct grid *grid, struct block *block) {
  block->offset += block->cells;
  block->first = grid->first_cell + block->offset;
  if (block->offset >= grid->own_cells) {
    return false;
  }
  unravel(grid, block->first, block->start);
  block->cells = 1;
  bool inner_axes_whole = true;
  for (int i = grid->ndim - 1; i >= 0; i--) {
    const int64_t room =
        inner_axes_whole ? least(REC_BLOCK_CELLS, grid->own_cells - block->offset) / block->cells
                         : 1;
    block->count[i] = least(room, grid->shape[i] - block->start[i]);
    block->cells *= block->count[i];
    inner_axes_whole = inner_axes_whole && block->count[i] == grid->shape[i];
  }
  return true;
}

struct block block_inner(const struct grid *grid, const struct block *block) {
  struct block inner = *block;
  inner.cells = 1;
  for (int i = 0; i < grid->ndim; i++) {
    inner.count[i] = greatest(0, least(block->count[i], grid->inner[i] - block->start[i]));
    inner.cells *= inner.count[i];
  }
  return inner;
}

int64_t block_rows(const struct grid *grid, const struct block *block) {
  return block->cells / block->count[grid->ndim - 1];
}

void block_row_start(const struct grid *grid, const struct block *block, int64_t row,
                     int64_t *index) {
  unravel(grid, block->first + row * block->count[grid->ndim - 1], index);
}

int64_t inner_length(const struct grid *grid, const int64_t *index, int64_t length) {
  const int last = grid->ndim - 1;
  for (int axis = 0; axis < last; axis++) {
    length = index[axis] < grid->inner[axis] ? length : 0;
  }
  return greatest(0, least(length, grid->inner[last] - index[last]));
}

/* Where a row of the inner part starts in the whole block. */
static int64_t row_start(int ndim, const struct block *block, const struct block *inner,
                         int64_t row) {
  const int64_t whole_row =
      ndim == 3 ? row / inner->count[1] * block->count[1] + row % inner->count[1] : row;
  return whole_row * block->count[ndim - 1];
}

void block_expand(const struct grid *grid, const struct block *block, double padding,
                  double *values) {
  const struct block inner = block_inner(grid, block);
  if (inner.cells == block->cells) {
    return;
  }
  const int64_t length = inner.count[grid->ndim - 1];
  int64_t end = block->cells;
  for (int64_t row = inner.cells > 0 ? inner.cells / length : 0; row-- > 0;) {
    const int64_t start = row_start(grid->ndim, block, &inner, row);
    memmove(values + start, values + row * length, sizeof(double) * (size_t)length);
    while (end > start + length) {
      values[--end] = padding;
    }
    end = start;
  }
  while (end > 0) {
    values[--end] = padding;
  }
}

void block_crop(const struct grid *grid, const struct block *block, double *values) {
  const struct block inner = block_inner(grid, block);
  const int64_t length = inner.count[grid->ndim - 1];
  for (int64_t row = 0; inner.cells < block->cells && row * length < inner.cells; row++) {
    memmove(values + row * length, values + row_start(grid->ndim, block, &inner, row),
            sizeof(double) * (size_t)length);
  }
}
