#include "model/psf.h"

#include <stdlib.h>

/* A sum under this share of the values' sizes is mostly their rounding, or their noise. */
static const double least_sum = 1e-6;

static rec_status check_shape(const char *label, const struct grid *grid, const int64_t *shape) {
  for (int axis = 0; axis < grid->ndim; axis++) {
    if (shape[axis] < 1 || shape[axis] > grid->shape[axis]) {
      return BAD_INPUT(
          "%s has the shape %s, and the grid %s; give a point-spread function with the "
          "grid's cell size, and crop it about its centre to fit",
          label, integers_text(shape, grid->ndim, "x").text,
          integers_text(grid->shape, grid->ndim, "x").text);
    }
  }
  return REC_OK;
}

static void find_centroid(struct psf *psf, int ndim) {
  int64_t index[3] = {0};
  for (int64_t cell = 0; cell < psf->cells; cell++) {
    for (int axis = 0; axis < ndim; axis++) {
      const int64_t offset = index[axis] - psf->shape[axis] / 2;
      psf->centroid[axis] += psf->values[cell] * (double)offset;
    }
    for (int axis = ndim - 1; axis >= 0 && ++index[axis] == psf->shape[axis]; axis--) {
      index[axis] = 0;
    }
  }
}

static rec_status copy_scaled(struct psf *psf, const char *label, const double *values) {
  double sum = 0;
  double sizes = 0;
  for (int64_t cell = 0; cell < psf->cells; cell++) {
    if (!isfinite(values[cell])) {
      return BAD_INPUT("%s holds %g; a point-spread function needs a number in every cell, so "
                       "replace it by 0",
                       label, values[cell]);
    }
    sum += values[cell];
    sizes += fabs(values[cell]);
    psf->has_negatives |= values[cell] < 0;
  }
  if (!(sum > least_sum * sizes && isfinite(sizes))) {
    return BAD_INPUT("%s sums to %g, so it cannot be scaled to a sum of 1; give the image of a "
                     "point source, with no background taken out twice",
                     label, sum);
  }
  if (!(psf->values = calloc((size_t)psf->cells, sizeof(double)))) {
    return NO_MEMORY(label);
  }
  for (int64_t cell = 0; cell < psf->cells; cell++) {
    psf->values[cell] = values[cell] / sum;
  }
  psf->peak = sizes / sum;
  return REC_OK;
}

rec_status psf_set(struct psf *psf, const char *label, const struct grid *grid,
                   const int64_t *shape, const double *values) {
  struct psf made = {0};
  if (values) {
    TRY(check_shape(label, grid, shape));
    made.cells = 1;
    for (int axis = 0; axis < grid->ndim; axis++) {
      made.cells *= made.shape[axis] = shape[axis];
    }
    TRY(copy_scaled(&made, label, values));
    find_centroid(&made, grid->ndim);
  }
  free(psf->values);
  *psf = made;
  return REC_OK;
}

/* Where a cell of the grid lies in the image along one axis; past its end if it does not. */
static int64_t index_in_image(const struct psf *psf, const struct grid *grid, int axis,
                              int64_t index) {
  return (index + psf->shape[axis] / 2) % grid->shape[axis];
}

static void place_row(const struct psf *psf, const struct grid *grid, const int64_t *start,
                      int64_t length, double *cells) {
  const int last = grid->ndim - 1;
  int64_t row = 0;
  for (int axis = 0; axis < last; axis++) {
    const int64_t index = index_in_image(psf, grid, axis, start[axis]);
    if (index >= psf->shape[axis]) {
      return;
    }
    row = row * psf->shape[axis] + index;
  }
  for (int64_t j = 0; j < length; j++) {
    const int64_t index = index_in_image(psf, grid, last, start[last] + j);
    cells[j] = index < psf->shape[last] ? psf->values[row * psf->shape[last] + index] : 0;
  }
}

void psf_place(const struct psf *psf, struct workspace *workspace, const struct vector *cells) {
  const struct grid *grid = &workspace->grid;
  double *values = workspace->blocks[0];
  for (struct block block = {0}; grid_next_block(grid, &block);) {
    const int64_t length = block.count[grid->ndim - 1];
    memset(values, 0, sizeof(double) * (size_t)block.cells);
    for (int64_t row = 0; row < block_rows(grid, &block); row++) {
      int64_t start[3];
      block_row_start(grid, &block, row, start);
      place_row(psf, grid, start, length, values + row * length);
    }
    engine_write(&workspace->engine, cells, block.offset, block.cells, values);
  }
}
