#include "io/axes.h"

#include "base/grid.h"

#include <string.h>

struct axes without_singletons(const struct axes *axes) {
  struct axes kept = {0};
  for (int i = 0; i < axes->ndim; i++) {
    kept.shape[kept.ndim] = axes->shape[i];
    kept.ndim += axes->shape[i] != 1;
  }
  return kept;
}

struct axes reversed_axes(const struct axes *axes) {
  struct axes reversed = {.ndim = axes->ndim};
  for (int i = 0; i < axes->ndim; i++) {
    reversed.shape[axes->ndim - 1 - i] = axes->shape[i];
  }
  return reversed;
}

bool same_but_for_singletons(const struct axes *one, const struct axes *other) {
  const struct axes a = without_singletons(one);
  const struct axes b = without_singletons(other);
  return a.ndim == b.ndim && memcmp(a.shape, b.shape, sizeof(int64_t) * (size_t)a.ndim) == 0;
}

int64_t count_cells(const struct axes *axes) {
  int64_t cells = 1;
  for (int i = 0; i < axes->ndim; i++) {
    if (__builtin_mul_overflow(cells, axes->shape[i], &cells)) {
      cells = INT64_MAX;
    }
  }
  return cells;
}

int64_t flatten_block(const struct axes *axes, const int64_t *start, const int64_t *count,
                      int64_t *first) {
  int64_t cells = 1;
  *first = 0;
  for (int i = 0; i < axes->ndim; i++) {
    *first = *first * axes->shape[i] + start[i];
    cells *= count[i];
  }
  return cells;
}

void unflatten_block(const struct axes *axes, int64_t first, int64_t cells, int64_t *start,
                     int64_t *count) {
  for (int i = axes->ndim - 1; i >= 0; i--) {
    const int64_t side = axes->shape[i];
    start[i] = first % side;
    count[i] = least(cells, side);
    first /= side;
    cells /= count[i];
  }
}
