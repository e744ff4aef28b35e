#include "engine/mode_matrix.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"

struct mode_matrix mode_matrix_begin(struct workspace *workspace, int rows, int columns,
                                     struct vector *scratch) {
  const size_t bytes = sizeof(struct matrix_entry) * (size_t)rows * (size_t)columns;
  return (struct mode_matrix){&workspace->engine, rows, columns, workspace_state(workspace, bytes),
                              scratch};
}

void mode_matrix_plan_entry(const struct mode_matrix *matrix, struct workspace *workspace,
                            const char *name, int row, int column, enum entry_parts parts) {
  struct matrix_entry *entry = entry_at(matrix, row, column);
  entry->real = parts & REAL_PART ? workspace_vector(workspace, name, VECTOR_TABLE) : NULL;
  entry->imaginary =
      parts & IMAGINARY_PART ? workspace_vector(workspace, name, VECTOR_TABLE) : NULL;
}

struct mode_matrix mode_matrix_plan_hermitian(struct workspace *workspace, const char *name,
                                              int size, bool is_complex, struct vector *scratch) {
  const struct mode_matrix matrix = mode_matrix_begin(workspace, size, size, scratch);
  for (int i = 0; i < size; i++) {
    mode_matrix_plan_entry(&matrix, workspace, name, i, i, REAL_PART);
    for (int j = 0; j < i; j++) {
      mode_matrix_plan_entry(&matrix, workspace, name, i, j, is_complex ? BOTH_PARTS : REAL_PART);
      *entry_at(&matrix, j, i) = *entry_at(&matrix, i, j);
      entry_at(&matrix, j, i)->is_conjugate = true;
    }
  }
  return matrix;
}

/* The column of a row's only table, if that is real; or -1. */
static int lone_column(const struct mode_matrix *matrix, int row) {
  int lone = -1;
  for (int column = 0; column < matrix->columns; column++) {
    const struct matrix_entry *entry = entry_at(matrix, row, column);
    if (entry->imaginary || (entry->real && lone >= 0)) {
      return -1;
    }
    lone = entry->real ? column : lone;
  }
  return lone;
}

static void add_imaginary(struct engine *engine, const struct matrix_entry *entry, double sign,
                          const struct vector *source, const struct vector *total) {
  if (entry->imaginary) {
    engine_sweep(engine,
                 CALL(add_imaginary_product, NULL, .factor = entry->imaginary, .source = source,
                      .total = total, .sign = entry->is_conjugate ? -sign : sign));
  }
}

static void apply_row(const struct mode_matrix *matrix, int row, const struct vector *in,
                      struct vector *out) {
  struct engine *engine = matrix->engine;
  bool is_set = false;
  for (int column = 0; column < matrix->columns; column++) {
    const struct vector *table = entry_at(matrix, row, column)->real;
    const struct vector *source = part_of(in, column);
    if (table && is_set) {
      engine_sweep(engine, CALL(add_product, NULL, table, source, out));
    } else if (table) {
      engine_sweep(engine, CALL(set_product, NULL, table, source, out));
      is_set = true;
    }
  }
  if (!is_set) {
    vector_zero(engine, out);
  }
  for (int column = 0; column < matrix->columns; column++) {
    add_imaginary(engine, entry_at(matrix, row, column), 1, part_of(in, column), out);
  }
}

void mode_matrix_apply(const struct mode_matrix *matrix, const struct vector *in,
                       const struct vector *out) {
  for (int row = 0; row < matrix->rows; row++) {
    apply_row(matrix, row, in, part_of(out, row));
  }
}

void mode_matrix_synthesise(const struct mode_matrix *matrix, int row, const struct vector *in) {
  const int lone = lone_column(matrix, row);
  if (lone >= 0) {
    engine_modes(matrix->engine, SYNTHESISE,
                 CALL(multiply_in, NULL, .factor = entry_at(matrix, row, lone)->real,
                      .source = part_of(in, lone)));
    return;
  }
  apply_row(matrix, row, in, matrix->scratch);
  engine_modes(matrix->engine, SYNTHESISE, CALL(copy_modes_in, NULL, .source = matrix->scratch));
}

void mode_matrix_analyse(const struct mode_matrix *matrix, int row, const struct vector *total) {
  struct engine *engine = matrix->engine;
  const int lone = lone_column(matrix, row);
  if (lone >= 0) {
    engine_modes(engine, ANALYSE,
                 CALL(add_modes, NULL, .factor = entry_at(matrix, row, lone)->real,
                      .total = part_of(total, lone)));
    return;
  }
  engine_modes(engine, ANALYSE, CALL(copy_modes_out, NULL, .target = matrix->scratch));
  for (int column = 0; column < matrix->columns; column++) {
    const struct matrix_entry *entry = entry_at(matrix, row, column);
    if (entry->real) {
      engine_sweep(engine,
                   CALL(add_product, NULL, entry->real, matrix->scratch, part_of(total, column)));
    }
    add_imaginary(engine, entry, -1, matrix->scratch, part_of(total, column));
  }
}
