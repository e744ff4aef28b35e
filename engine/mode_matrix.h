/* A small complex matrix for each Fourier mode, held as a table for each part of an entry that is
 * not always zero. It acts on a stack of modes, which has a part for each column. */
#ifndef ENGINE_MODE_MATRIX_H
#define ENGINE_MODE_MATRIX_H

#include "engine/workspace.h"

struct matrix_entry {
  struct vector *real, *imaginary; /* NULL for zeros */
  bool is_conjugate;               /* of the entry whose tables it shares */
};

struct mode_matrix {
  struct engine *engine;
  int rows, columns;
  struct matrix_entry *entries;
  struct vector *scratch; /* modes, for a row that is more than one real table */
};

static inline struct matrix_entry *entry_at(const struct mode_matrix *matrix, int row, int column) {
  return &matrix->entries[row * matrix->columns + column];
}

enum entry_parts { REAL_PART = 1, IMAGINARY_PART = 2, BOTH_PARTS = 3 };

/* It starts with no tables. */
struct mode_matrix mode_matrix_begin(struct workspace *workspace, int rows, int columns,
                                     struct vector *scratch);
void mode_matrix_plan_entry(const struct mode_matrix *matrix, struct workspace *workspace,
                            const char *name, int row, int column, enum entry_parts parts);

/* Its two triangles share their tables. */
struct mode_matrix mode_matrix_plan_hermitian(struct workspace *workspace, const char *name,
                                              int size, bool is_complex, struct vector *scratch);

/* out = matrix in, for different stacks. */
void mode_matrix_apply(const struct mode_matrix *matrix, const struct vector *in,
                       const struct vector *out);

/* Transforms one row of that product back, for engine_store or engine_relay to read. */
void mode_matrix_synthesise(const struct mode_matrix *matrix, int row, const struct vector *in);

/* After engine_load or engine_relay: adds the adjoint of one row, applied to those cells. */
void mode_matrix_analyse(const struct mode_matrix *matrix, int row, const struct vector *total);

#endif
