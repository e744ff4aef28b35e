#include "opt/cholesky.h"

#include <math.h>
#include <stddef.h>

/* Of its diagonal element. A smaller pivot is mostly rounding. */
static const double least_pivot = 1e-10;

/* By columns, whose elements do not wait for each other. */
bool cholesky_factorise(const double *matrix, int size, int stride, double *lower) {
  for (int j = 0; j < size; j++) {
    const double *earlier = lower + (ptrdiff_t)j * stride;
    for (int i = j; i < size; i++) {
      const double *given = matrix + (ptrdiff_t)i * stride;
      double *row = lower + (ptrdiff_t)i * stride;
      double rest = given[j];
      for (int k = 0; k < j; k++) {
        rest -= row[k] * earlier[k];
      }
      if (i == j && !(rest > least_pivot * given[i])) {
        return false;
      }
      row[j] = i == j ? sqrt(rest) : rest / earlier[j];
    }
  }
  return true;
}

void cholesky_solve(const double *lower, int size, int stride, double *x) {
  for (ptrdiff_t i = 0; i < size; i++) {
    for (ptrdiff_t k = 0; k < i; k++) {
      x[i] -= lower[i * stride + k] * x[k];
    }
    x[i] /= lower[i * stride + i];
  }
  for (ptrdiff_t i = size - 1; i >= 0; i--) {
    for (ptrdiff_t k = i + 1; k < size; k++) {
      x[i] -= lower[k * stride + i] * x[k];
    }
    x[i] /= lower[i * stride + i];
  }
}

bool matrix_factorise(const struct matrix *matrix, int size, struct matrix *lower) {
  return cholesky_factorise((const double *)matrix->at, size, MOST_ROWS, (double *)lower->at);
}

bool matrix_invert(const struct matrix *matrix, int size, struct matrix *inverse) {
  struct matrix lower = {0};
  if (!matrix_factorise(matrix, size, &lower)) {
    return false;
  }
  for (int column = 0; column < size; column++) {
    for (int i = 0; i < size; i++) {
      inverse->at[column][i] = i == column;
    }
    cholesky_solve((const double *)lower.at, size, MOST_ROWS, inverse->at[column]);
  }
  return true;
}

bool matrix_solve(struct matrix *matrix, int size, double *x) {
  for (int i = 0; i < size; i++) {
    if (!isnormal(matrix->at[i][i])) {
      return false;
    }
    for (int j = i + 1; j < size; j++) {
      const double share = matrix->at[j][i] / matrix->at[i][i];
      for (int k = i; k < size; k++) {
        matrix->at[j][k] -= share * matrix->at[i][k];
      }
      x[j] -= share * x[i];
    }
  }
  bool is_finite = true;
  for (int i = size - 1; i >= 0; i--) {
    for (int k = i + 1; k < size; k++) {
      x[i] -= matrix->at[i][k] * x[k];
    }
    x[i] /= matrix->at[i][i];
    is_finite = is_finite && isfinite(x[i]);
  }
  return is_finite;
}

struct matrix matrix_sum(const struct matrix *a, const struct matrix *b) {
  struct matrix sum;
  for (int i = 0; i < MOST_ROWS; i++) {
    for (int j = 0; j < MOST_ROWS; j++) {
      sum.at[i][j] = a->at[i][j] + b->at[i][j];
    }
  }
  return sum;
}

double matrix_quadratic(const struct matrix *matrix, int size, const double *x) {
  double sum = 0;
  for (int i = 0; i < size; i++) {
    for (int j = 0; j < size; j++) {
      sum += x[i] * matrix->at[i][j] * x[j];
    }
  }
  return sum;
}
