/* Compiled for each precision and instruction set. A local copy of the pass tells the compiler that
 * no store changes it. */
#include "engine/cpu/point_loops.h"

#include "engine/kernel.h"

#include <string.h>

static void interpolate(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                        MAYBE_UNUSED double *sums) {
  const struct point_pass pass = *(const struct point_pass *)context;
  for (int64_t point = first; point < end; point++) {
    interpolate_point(&pass, point);
  }
}

INLINE void add_to_row(real *row, struct span column, real value) {
  row[column.below] += (1 - column.share) * value;
  row[column.above] += column.share * value;
}

INLINE void add_points_of_plane(const struct point_pass *pass, int64_t plane, bool is_above,
                                real *out) {
  const int64_t *n = pass->n;
  const int64_t end = pass->row_start[(plane + 1) * n[1]];
  for (int64_t point = pass->row_start[plane * n[1]]; point < end; point++) {
    const real value = value_for_plane(pass, point, is_above);
    const struct span column = span_of(pass->along[2][point], n[2]);
    if (n[1] == 1) {
      add_to_row(out, column, value);
    } else {
      const struct span row = span_of(pass->along[1][point], n[1]);
      add_to_row(out + row.below * n[2], column, (1 - row.share) * value);
      add_to_row(out + row.above * n[2], column, row.share * value);
    }
  }
}

static void spread(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                   MAYBE_UNUSED double *sums) {
  const struct point_pass pass = *(const struct point_pass *)context;
  const int64_t plane_cells = pass.n[1] * pass.n[2];
  for (int64_t plane = first; plane < end; plane++) {
    const bool is_own = plane < pass.planes;
    real *out = is_own ? (real *)pass.cells + plane * plane_cells : pass.plane_after;
    if (!pass.adds || !is_own) {
      memset(out, 0, sizeof(real) * (size_t)plane_cells);
    }
    if (plane > 0 || pass.plane_after == pass.cells) {
      add_points_of_plane(&pass, (plane > 0 ? plane : pass.planes) - 1, true, out);
    }
    if (is_own) {
      add_points_of_plane(&pass, plane, false, out);
    }
  }
}

static void multiply_sparse(const void *context, MAYBE_UNUSED char *scratch, int64_t first,
                            int64_t end, MAYBE_UNUSED double *sums) {
  const struct sparse_pass pass = *(const struct sparse_pass *)context;
  for (int64_t row = first; row < end; row++) {
    multiply_sparse_row(&pass, row);
  }
}

const struct point_loops THIS_VARIANT(point_loops) = {interpolate, spread, multiply_sparse};
