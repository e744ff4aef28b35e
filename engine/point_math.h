/* Multilinear interpolation at points, and sparse products, for the CPU and the GPU alike. */
#ifndef ENGINE_POINT_MATH_H
#define ENGINE_POINT_MATH_H

#include "base/real.h"

/* The points of one slab, sorted by the cell whose centre lies below them on every axis. */
struct point_pass {
  int64_t n[3], planes, count;
  const double *along[3];   /* in cells from the slab's first centre; along[1] only if n[1] > 1 */
  const int64_t *row_start; /* the first point of each row of cells, and then their count */

  void *cells, *values;
  void *plane_after;   /* the slab's last: its own first, unless there are several ranks */
  const void *factors; /* one on each point's weights; or NULL */
  int64_t adds;        /* to the output, in place of setting it */
};

/* The two centres that a point lies between along an axis, and its share in the second. */
struct span {
  int64_t below, above;
  real share;
};

INLINE struct span span_of(double place, int64_t side) {
  const int64_t below = (int64_t)place;
  return (struct span){below, below + 1 == side ? 0 : below + 1, (real)(place - (double)below)};
}

INLINE real between(real below, real above, real share) { return below + share * (above - below); }

INLINE real in_row(const real *row, struct span column) {
  return between(row[column.below], row[column.above], column.share);
}

INLINE real in_plane(const struct point_pass *pass, const real *plane, int64_t point) {
  const struct span column = span_of(pass->along[2][point], pass->n[2]);
  if (pass->n[1] == 1) {
    return in_row(plane, column);
  }
  const struct span row = span_of(pass->along[1][point], pass->n[1]);
  return between(in_row(plane + row.below * pass->n[2], column),
                 in_row(plane + row.above * pass->n[2], column), row.share);
}

INLINE real factor_of(const struct point_pass *pass, int64_t point) {
  return pass->factors ? ((const real *)pass->factors)[point] : 1;
}

INLINE void interpolate_point(const struct point_pass *pass, int64_t point) {
  const int64_t plane_cells = pass->n[1] * pass->n[2];
  const struct span plane = span_of(pass->along[0][point], pass->planes);
  const real *below = (const real *)pass->cells + plane.below * plane_cells;
  const real *above = plane.above == 0 ? (const real *)pass->plane_after : below + plane_cells;
  const real value = factor_of(pass, point) * between(in_plane(pass, below, point),
                                                      in_plane(pass, above, point), plane.share);
  real *values = (real *)pass->values;
  values[point] = pass->adds ? values[point] + value : value;
}

/* What a point gives to the plane below it, or with `is_above` to the next. */
INLINE real value_for_plane(const struct point_pass *pass, int64_t point, bool is_above) {
  const real share = span_of(pass->along[0][point], pass->planes).share;
  return factor_of(pass, point) * ((const real *)pass->values)[point] *
         (is_above ? share : 1 - share);
}

/* out = matrix in, for a matrix in compressed rows. */
struct sparse_pass {
  int64_t rows;
  const int64_t *row_start;
  const int32_t *columns;
  const float *entries;
  const void *in;
  void *out;
};

INLINE void multiply_sparse_row(const struct sparse_pass *pass, int64_t row) {
  double sum = 0;
  for (int64_t i = pass->row_start[row]; i < pass->row_start[row + 1]; i++) {
    sum += product(pass->entries[i], ((const real *)pass->in)[pass->columns[i]]);
  }
  ((real *)pass->out)[row] = (real)sum;
}

#endif
