#include "solver/points/covariance_loops.h"

#include "engine/kernel.h"

#include <stdlib.h>
#include <string.h>

/* Three neighbouring lags of a row, and a fourth that is not used. */
typedef double lag_lanes __attribute__((vector_size(4 * sizeof(double))));

/* Along each axis, the cells of two points lie three distances apart. */
struct overlap {
  int64_t first[3]; /* the least of those, as a place in the table; it may lie off its ends */
  double weights[3][3];
};

INLINE void set_overlap(struct overlap *overlap, int axis, const struct site *a,
                        const struct site *b, int64_t middle) {
  const double nearer = (1 - a->share[axis]) * b->share[axis];
  const double further = a->share[axis] * (1 - b->share[axis]);
  overlap->first[axis] = middle + a->below[axis] - b->below[axis] - 1;
  overlap->weights[axis][0] = nearer;
  overlap->weights[axis][1] = 1 - nearer - further;
  overlap->weights[axis][2] = further;
}

INLINE int64_t wrapped(int64_t place, int64_t side, bool may_wrap) {
  return may_wrap ? (place + 2 * side) % side : place;
}

INLINE void load_lags(const double *row, int64_t first, int64_t side, bool may_wrap,
                      lag_lanes *lags) {
  if (may_wrap) {
    *lags = (lag_lanes){row[wrapped(first, side, true)], row[wrapped(first + 1, side, true)],
                        row[wrapped(first + 2, side, true)]};
  } else {
    memcpy(lags, row + first, sizeof *lags);
  }
}

INLINE double sum_over_lags(const double *lags, const struct overlap *overlap, const int64_t *n,
                            int rows, bool may_wrap) {
  lag_lanes sum = {0};
  for (int plane = 0; plane < 3; plane++) {
    lag_lanes of_plane = {0};
    for (int row = 0; row < rows; row++) {
      const int64_t own_row = rows > 1 ? wrapped(overlap->first[1] + row, n[1], may_wrap) : 0;
      lag_lanes of_row;
      load_lags(lags + ((overlap->first[0] + plane) * n[1] + own_row) * n[2], overlap->first[2],
                n[2], may_wrap, &of_row);
      of_plane += (rows > 1 ? overlap->weights[1][row] : 1) * of_row;
    }
    sum += overlap->weights[0][plane] * of_plane;
  }
  const double *weights = overlap->weights[2];
  return weights[0] * sum[0] + weights[1] * sum[1] + weights[2] * sum[2];
}

/* Constant arguments give the common cases their own unrolled code. */
INLINE double over_lags(const double *lags, const struct overlap *overlap, const int64_t *n) {
  const int64_t *first = overlap->first;
  if (first[2] < 0 || first[2] + 3 > n[2] || (n[1] > 1 && (first[1] < 0 || first[1] + 3 > n[1]))) {
    return sum_over_lags(lags, overlap, n, n[1] > 1 ? 3 : 1, true);
  }
  return n[1] > 1 ? sum_over_lags(lags, overlap, n, 3, false)
                  : sum_over_lags(lags, overlap, n, 1, false);
}

/* The points are taken in the order that makes the shorter lag between their planes positive. */
INLINE double covariance_between(const struct lag_table *table, const struct site *a,
                                 const struct site *b) {
  const int64_t *n = table->n;
  const int64_t apart = a->below[0] - b->below[0];
  const bool wraps = 2 * llabs(apart) > n[0];
  const struct site *const pair[] = {a, b};
  const bool b_is_later = (apart >= 0) == wraps;
  struct overlap overlap;
  for (int axis = 0; axis < 3; axis++) {
    set_overlap(&overlap, axis, pair[b_is_later], pair[!b_is_later],
                axis > 0 ? n[axis] >> 1 : 1 + wraps * n[0]);
  }
  const double *lags = table->lags;
  if (table->seen == 1) {
    return over_lags(lags, &overlap, n);
  }
  const double *u = a->sight;
  const double *v = b->sight;
  double sum = 0;
  for (int i = 0; i < table->seen; i++) {
    for (int j = 0; j <= i; j++, lags += table->lags_of_pair) {
      sum += (u[i] * v[j] + (i == j ? 0 : u[j] * v[i])) * over_lags(lags, &overlap, n);
    }
  }
  return sum;
}

static void between_sites(const struct lag_table *table, const struct site *sites, int count,
                          double (*covariance)[MOST_SITES]) {
  for (int i = 0; i < count; i++) {
    for (int j = 0; j <= i; j++) {
      covariance[i][j] = covariance_between(table, &sites[i], &sites[j]);
    }
  }
}

const struct covariance_loops THIS_VARIANT(covariance_loops) = {between_sites};
