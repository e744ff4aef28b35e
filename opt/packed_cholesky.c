#include "opt/packed_cholesky.h"

#include <math.h>

/* Rows go together, so that each number that is loaded serves all of them. */
enum { ROWS_TOGETHER = 4 };

static double dot(const double *a, const double *b, int64_t count) {
  double sum = 0;
#pragma omp simd reduction(+ : sum)
  for (int64_t k = 0; k < count; k++) {
    sum += a[k] * b[k];
  }
  return sum;
}

/* Of the rows from `first`, in the columns before it. */
static void eliminate_together(double *matrix, int64_t first) {
  double *a = matrix + triangle(first);
  double *b = matrix + triangle(first + 1);
  double *c = matrix + triangle(first + 2);
  double *d = matrix + triangle(first + 3);
  for (int64_t j = 0; j < first; j++) {
    const double *pivot = matrix + triangle(j);
    double of_a = 0;
    double of_b = 0;
    double of_c = 0;
    double of_d = 0;
#pragma omp simd reduction(+ : of_a, of_b, of_c, of_d)
    for (int64_t k = 0; k < j; k++) {
      of_a += a[k] * pivot[k];
      of_b += b[k] * pivot[k];
      of_c += c[k] * pivot[k];
      of_d += d[k] * pivot[k];
    }
    a[j] = (a[j] - of_a) * pivot[j];
    b[j] = (b[j] - of_b) * pivot[j];
    c[j] = (c[j] - of_c) * pivot[j];
    d[j] = (d[j] - of_d) * pivot[j];
  }
}

/* The diagonal holds 1 / L_ii, which spares the solves a division. */
static bool factorise(double *matrix, int64_t rows, float *factor) {
  int64_t eliminated = 0; /* columns, of the present rows */
  for (int64_t i = 0; i < rows; i++) {
    if (i % ROWS_TOGETHER == 0) {
      eliminated = i + ROWS_TOGETHER <= rows ? i : 0;
      if (eliminated > 0) {
        eliminate_together(matrix, i);
      }
    }
    double *row = matrix + triangle(i);
    for (int64_t j = eliminated; j < i; j++) {
      row[j] = (row[j] - dot(row, matrix + triangle(j), j)) * matrix[triangle(j) + j];
    }
    const double square = row[i] - dot(row, row, i);
    if (!(square > 0)) {
      return false;
    }
    row[i] = 1 / sqrt(square);
  }
  for (int64_t k = 0; k < triangle(rows); k++) {
    factor[k] = (float)matrix[k];
  }
  return true;
}

/* A panel's columns before its own triangle fill whole vectors. */
enum { PANEL = 4 * ROWS_TOGETHER };

/* x_i -= sum of L_ik x_k over the first `columns`, for the rows from `first`. */
static void subtract_rows(const float *factor, int64_t first, int64_t columns, double *x) {
  const float *a = factor + triangle(first);
  const float *b = factor + triangle(first + 1);
  const float *c = factor + triangle(first + 2);
  const float *d = factor + triangle(first + 3);
  double of_a = 0;
  double of_b = 0;
  double of_c = 0;
  double of_d = 0;
#pragma omp simd reduction(+ : of_a, of_b, of_c, of_d)
  for (int64_t k = 0; k < columns; k++) {
    of_a += a[k] * x[k];
    of_b += b[k] * x[k];
    of_c += c[k] * x[k];
    of_d += d[k] * x[k];
  }
  x[first] -= of_a;
  x[first + 1] -= of_b;
  x[first + 2] -= of_c;
  x[first + 3] -= of_d;
}

/* Its transpose: x_k -= sum of L_ik x_i. */
static void subtract_columns(const float *factor, int64_t first, int64_t columns, double *x) {
  const float *a = factor + triangle(first);
  const float *b = factor + triangle(first + 1);
  const float *c = factor + triangle(first + 2);
  const float *d = factor + triangle(first + 3);
  const double known[] = {x[first], x[first + 1], x[first + 2], x[first + 3]};
#pragma omp simd
  for (int64_t k = 0; k < columns; k++) {
    x[k] -= a[k] * known[0] + b[k] * known[1] + (c[k] * known[2] + d[k] * known[3]);
  }
}

/* The columns of a row that go with those of its neighbours. The last few rows go alone. */
static int64_t shared_columns(int64_t row, int64_t rows) {
  return row < rows - rows % ROWS_TOGETHER ? row - row % PANEL : 0;
}

static double solve_lower(const float *factor, int64_t rows, double *x) {
  double squares = 0;
  for (int64_t i = 0; i < rows; i++) {
    const float *row = factor + triangle(i);
    const int64_t shared = shared_columns(i, rows);
    if (shared > 0 && i % ROWS_TOGETHER == 0) {
      subtract_rows(factor, i, shared, x);
    }
    double left = x[i];
    for (int64_t k = shared; k < i; k++) {
      left -= row[k] * x[k];
    }
    x[i] = left * row[i];
    squares += x[i] * x[i];
  }
  return squares;
}

static void solve_upper(const float *factor, int64_t rows, double *x) {
  for (int64_t i = rows - 1; i >= 0; i--) {
    const float *row = factor + triangle(i);
    const int64_t shared = shared_columns(i, rows);
    const double known = x[i] *= row[i];
    for (int64_t k = shared; k < i; k++) {
      x[k] -= row[k] * known;
    }
    if (shared > 0 && i % ROWS_TOGETHER == 0) {
      subtract_columns(factor, i, shared, x);
    }
  }
}

const struct packed_cholesky THIS_VARIANT(packed_cholesky) = {factorise, solve_lower, solve_upper};
