#include "solver/joint/strip_inverse.h"

#include <float.h>

void strip_clear(struct matrix_strip matrix, int size, int64_t count) {
  for (int i = 0; i < size * size; i++) {
    memset(real_parts(matrix, i / size, i % size), 0, sizeof(double) * (size_t)count);
    memset(imaginary_parts(matrix, i / size, i % size), 0, sizeof(double) * (size_t)count);
  }
}

struct strip_entry strip_entry_of(const struct mode_matrix *matrix, struct matrix_strip strip,
                                  int row, int column) {
  const struct matrix_entry *entry = entry_at(matrix, row, column);
  return (struct strip_entry){entry->real ? real_parts(strip, row, column) : NULL,
                              entry->imaginary ? imaginary_parts(strip, row, column) : NULL};
}

static void add_products(double *restrict out, double weight, const double *scale, const double *a,
                         const double *b, int64_t count) {
  for (int64_t j = 0; a && b && j < count; j++) {
    out[j] += weight * (scale ? scale[j] : 1) * a[j] * b[j];
  }
}

void strip_add_product(struct matrix_strip matrix, int row, int column, double weight,
                       const double *scale, struct strip_entry a, struct strip_entry b,
                       int64_t count) {
  add_products(real_parts(matrix, row, column), weight, scale, a.real, b.real, count);
  add_products(real_parts(matrix, row, column), weight, scale, a.imaginary, b.imaginary, count);
  add_products(imaginary_parts(matrix, row, column), weight, scale, a.imaginary, b.real, count);
  add_products(imaginary_parts(matrix, row, column), -weight, scale, a.real, b.imaginary, count);
}

/* (row, column) -= (row, pivot) (pivot, column) */
static void eliminate(struct matrix_strip matrix, int row, int column, int pivot, bool is_complex,
                      int64_t count) {
  const struct strip_entry a = {real_parts(matrix, row, pivot),
                                is_complex ? imaginary_parts(matrix, row, pivot) : NULL};
  const struct strip_entry b = {real_parts(matrix, pivot, column),
                                is_complex ? imaginary_parts(matrix, pivot, column) : NULL};
  add_products(real_parts(matrix, row, column), -1, NULL, a.real, b.real, count);
  add_products(real_parts(matrix, row, column), 1, NULL, a.imaginary, b.imaginary, count);
  add_products(imaginary_parts(matrix, row, column), -1, NULL, a.imaginary, b.real, count);
  add_products(imaginary_parts(matrix, row, column), -1, NULL, a.real, b.imaginary, count);
}

static void scale_entry(struct matrix_strip matrix, int row, int column, double sign,
                        const double *restrict factors, int64_t count) {
  for (int64_t j = 0; j < count; j++) {
    real_parts(matrix, row, column)[j] *= sign * factors[j];
    imaginary_parts(matrix, row, column)[j] *= sign * factors[j];
  }
}

/* Gauss-Jordan elimination, whose pivots are real and positive but for rounding. */
void strip_invert(struct matrix_strip matrix, int size, bool is_complex, int64_t count) {
  for (int row = 0; row < size; row++) {
    for (int column = 0; column < row; column++) {
      for (int64_t j = 0; j < count; j++) {
        real_parts(matrix, column, row)[j] = real_parts(matrix, row, column)[j];
        imaginary_parts(matrix, column, row)[j] = -imaginary_parts(matrix, row, column)[j];
      }
    }
  }
  for (int pivot = 0; pivot < size; pivot++) {
    double *inverse = real_parts(matrix, pivot, pivot);
    for (int64_t j = 0; j < count; j++) {
      inverse[j] = 1 / larger(fabs(inverse[j]), FLT_MIN);
    }
    for (int column = 0; column < size; column++) {
      if (column != pivot) {
        scale_entry(matrix, pivot, column, 1, inverse, count);
      }
    }
    for (int row = 0; row < size; row++) {
      for (int column = 0; column < size && row != pivot; column++) {
        if (column != pivot) {
          eliminate(matrix, row, column, pivot, is_complex, count);
        }
      }
      if (row != pivot) {
        scale_entry(matrix, row, pivot, -1, inverse, count);
      }
    }
  }
}
