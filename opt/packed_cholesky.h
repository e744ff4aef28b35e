/* The Cholesky factor of a matrix of up to about a thousand rows, in vector code. A lower triangle
 * lies row after row. It is worked out in double, and kept as floats. */
#ifndef OPT_PACKED_CHOLESKY_H
#define OPT_PACKED_CHOLESKY_H

#include "base/variants.h"

#include <stdbool.h>

static inline int64_t triangle(int64_t rows) { return rows * (rows + 1) / 2; }

struct packed_cholesky {
  /* A = L L'. It destroys A, and returns false if that is not positive. */
  bool (*factorise)(double *matrix, int64_t rows, float *factor);

  /* x = L^-1 x, which returns x' x; and x = L'^-1 x. */
  double (*solve_lower)(const float *factor, int64_t rows, double *x);
  void (*solve_upper)(const float *factor, int64_t rows, double *x);
};

DECLARE_VARIANTS(packed_cholesky)

#endif
