/* Works on the host with the tables of mode matrices, strip by strip, for any back end. */
#ifndef ENGINE_MATRIX_TABLES_H
#define ENGINE_MATRIX_TABLES_H

#include "engine/mode_matrix.h"
#include "engine/tables.h"

enum { MOST_MATRICES = 20 };

/* A matrix over the entries of a strip. Each part of each entry is an array. */
struct matrix_strip {
  int columns;
  int64_t spacing;
  double *values;
};

static inline double *real_parts(struct matrix_strip matrix, int row, int column) {
  return matrix.values + 2 * matrix.spacing * (row * matrix.columns + column);
}

static inline double *imaginary_parts(struct matrix_strip matrix, int row, int column) {
  return real_parts(matrix, row, column) + matrix.spacing;
}

struct matrix_pass {
  /* The first `read_count` are read, and the rest are written. A part that has no table must be
   * neither read nor relied on, and of a Hermitian matrix only the lower triangle is written. */
  const struct mode_matrix *matrices[MOST_MATRICES];
  int count, read_count;

  /* Called from several threads, unless `is_serial`. It may add to `sums`. */
  void (*function)(const void *context, const struct strip *strip,
                   const struct matrix_strip *matrices, double *sums);
  bool is_serial;

  /* Called on the caller's thread before each batch of at most REC_BLOCK_CELLS entries; or NULL. */
  rec_status (*before_batch)(void *context, int64_t first, int64_t count);
  void *context;
};

/* The memory that passes work in. */
struct matrix_room {
  struct workspace *workspace;
  int64_t doubles;
  void *values;
};

/* For passes whose matrices have at most this many entries in all. */
void matrix_room_plan(struct matrix_room *room, struct workspace *workspace, int entries);

/* `sums` must start as zeros, and are over all ranks. */
rec_status run_matrix_pass(const struct matrix_room *room, const struct matrix_pass *pass,
                           double *sums, int sum_count);

#endif
