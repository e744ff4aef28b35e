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

static double solve_lower(const float *factor, int64_t rows, double *x) {
  double squares = 0;
  for (int64_t i = 0; i < rows; factor += ++i) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t k = 0; k < i; k++) {
      sum += factor[k] * x[k];
    }
    x[i] = (x[i] - sum) * factor[i];
    squares += x[i] * x[i];
  }
  return squares;
}

static void solve_upper(const float *restrict factor, int64_t rows, double *restrict x) {
  for (int64_t i = rows - 1; i >= 0; i--) {
    const float *row = factor + triangle(i);
    const double known = x[i] *= row[i];
    for (int64_t k = 0; k < i; k++) {
      x[k] -= row[k] * known;
    }
  }
}

const struct packed_cholesky THIS_VARIANT(packed_cholesky) = {factorise, solve_lower, solve_upper};
