/* Small Hermitian matrices, one for each entry of a strip. */
#ifndef SOLVER_JOINT_STRIP_INVERSE_H
#define SOLVER_JOINT_STRIP_INVERSE_H

#include "engine/matrix_tables.h"

/* Sets the first `size` rows and columns to 0. */
void strip_clear(struct matrix_strip matrix, int size, int64_t count);

/* One entry of a mode matrix in a strip. A part that has no table is NULL. */
struct strip_entry {
  const double *real, *imaginary;
};

struct strip_entry strip_entry_of(const struct mode_matrix *matrix, struct matrix_strip strip,
                                  int row, int column);

/* (row, column) += weight a b*, each part times `scale` unless that is NULL. */
void strip_add_product(struct matrix_strip matrix, int row, int column, double weight,
                       const double *scale, struct strip_entry a, struct strip_entry b,
                       int64_t count);

/* In place, from the lower triangle of a positive definite one. */
void strip_invert(struct matrix_strip matrix, int size, bool is_complex, int64_t count);

#endif
