/* Compiled for each precision and instruction set. */
#include "engine/cpu/banded_loops.h"

#include "engine/kernel.h"

#include <string.h>

static int pairs_of_bands(const struct point_pass *points) {
  return points->n[1] > 1 ? MOMENTS * MOMENTS : MOMENTS;
}

INLINE void moments_of(const double *along, int64_t point, double *moments) {
  const double share = along ? along[point] - (double)(int64_t)along[point] : 0;
  moments[0] = (1 - share) * (1 - share);
  moments[1] = share * (1 - share);
  moments[2] = share * share;
}

/* Adds the points of one cell, from `point` on. Returns the next cell's first. */
static int64_t add_cell(const struct banded_pass *pass, int64_t row, int64_t point) {
  const struct point_pass *points = &pass->points;
  const struct span column = span_of(points->along[2][point], points->n[2]);
  const int pairs = pairs_of_bands(points);
  double sums[MOMENTS * MOMENTS][MOMENTS] = {{0}};
  for (; point < points->row_start[row + 1] && (int64_t)points->along[2][point] == column.below;
       point++) {
    double moments[3][MOMENTS];
    for (int axis = 0; axis < 3; axis++) {
      moments_of(points->along[axis], point, moments[axis]);
    }
    const double weight = reciprocal(((const real *)points->values)[point]);
    for (int pair = 0; pair < pairs; pair++) {
      const double across = weight * moments[1][pair / MOMENTS] * moments[0][pair % MOMENTS];
      for (int i = 0; i < MOMENTS; i++) {
        sums[pair][i] += across * moments[2][i];
      }
    }
  }
  for (ptrdiff_t pair = 0; pair < pairs; pair++) {
    real *diagonal = (real *)pass->bands[2 * pair] + row * points->n[2];
    real *off = (real *)pass->bands[2 * pair + 1] + row * points->n[2];
    diagonal[column.below] += (real)sums[pair][0];
    off[column.below] = (real)sums[pair][1];
    diagonal[column.above] += (real)sums[pair][2];
  }
  return point;
}

static void sum_moments(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                        MAYBE_UNUSED double *sums) {
  const struct banded_pass *pass = context;
  const struct point_pass *points = &pass->points;
  const int64_t *n = points->n;
  for (int64_t row = first * n[1]; row < end * n[1]; row++) {
    for (int band = 0; band < 2 * pairs_of_bands(points); band++) {
      memset((real *)pass->bands[band] + row * n[2], 0, sizeof(real) * (size_t)n[2]);
    }
    for (int64_t point = points->row_start[row]; point < points->row_start[row + 1];) {
      point = add_cell(pass, row, point);
    }
  }
}

/* A row has two cells or more. */
static void add_cyclic(const real *diagonal, const real *off, const real *in, int64_t length,
                       real *restrict out) {
  const int64_t last = length - 1;
  out[0] += diagonal[0] * in[0] + off[0] * in[1] + off[last] * in[last];
  for (int64_t j = 1; j < last; j++) {
    out[j] += diagonal[j] * in[j] + off[j] * in[j + 1] + off[j - 1] * in[j - 1];
  }
  out[last] += diagonal[last] * in[last] + off[last] * in[0] + off[last - 1] * in[last - 1];
}

/* What the points past a plane give to it, or with `is_above` to the next. */
static void add_layer(const struct banded_pass *pass, int64_t plane, int is_above, real *out) {
  const struct point_pass *points = &pass->points;
  const int64_t *n = points->n;
  const real *below = (const real *)points->cells + plane * n[1] * n[2];
  const real *const planes[] = {below, plane + 1 < points->planes ? below + n[1] * n[2]
                                                                  : points->plane_after};
  for (int64_t row = 0; row < n[1]; row++) {
    const int64_t start = (plane * n[1] + row) * n[2];
    const int64_t rows[] = {row * n[2], (row + 1) % n[1] * n[2]};
    for (int corners = 0; corners < (n[1] > 1 ? 8 : 2); corners++) {
      const int from_plane = corners & 1;
      const int from_row = corners >> 1 & 1;
      const int to_row = corners >> 2;
      const ptrdiff_t pair = (from_row + to_row) * MOMENTS + from_plane + is_above;
      add_cyclic((const real *)pass->bands[2 * pair] + start,
                 (const real *)pass->bands[2 * pair + 1] + start,
                 planes[from_plane] + rows[from_row], n[2], out + rows[to_row]);
    }
  }
}

static void apply(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                  MAYBE_UNUSED double *sums) {
  const struct banded_pass *pass = context;
  const int64_t planes = pass->points.planes;
  const int64_t plane_cells = pass->points.n[1] * pass->points.n[2];
  for (int64_t plane = first; plane < end; plane++) {
    real *out = plane < planes ? (real *)pass->out + plane * plane_cells : pass->out_after;
    memset(out, 0, sizeof(real) * (size_t)plane_cells);
    if (plane > 0 || pass->out_after == pass->out) {
      add_layer(pass, (plane > 0 ? plane : planes) - 1, 1, out);
    }
    if (plane < planes) {
      add_layer(pass, plane, 0, out);
    }
  }
}

const struct banded_loops THIS_VARIANT(banded_loops) = {sum_moments, apply};
