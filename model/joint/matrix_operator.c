#include "model/joint/matrix_operator.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"

#include <assert.h>

struct matrix_operator {
  struct op op;
  const struct mode_matrix *matrix;
  struct vector *through; /* NULL on modes */
};

void matrix_to_cells(const struct mode_matrix *matrix, const struct vector *modes,
                     struct vector *const *cells) {
  for (int row = 0; row < matrix->rows; row++) {
    mode_matrix_synthesise(matrix, row, modes);
    engine_store(matrix->engine, CALL(copy_out, NULL, .target = cells[row]));
  }
}

void matrix_add_adjoint(const struct mode_matrix *matrix, struct vector *const *cells,
                        const struct vector *total) {
  for (int row = 0; row < matrix->rows; row++) {
    engine_load(matrix->engine, CALL(copy_in, NULL, .source = cells[row]));
    mode_matrix_analyse(matrix, row, total);
  }
}

static void apply(struct op *op, struct position at, struct vector *const *out) {
  const struct matrix_operator *own = (const struct matrix_operator *)op;
  const struct vector in = stack_of(at.origin, op->domain.components);
  assert(at.step == 0);
  if (own->through) {
    vector_to_modes(own->matrix->engine, at.origin[0], own->through);
  }
  matrix_to_cells(own->matrix, own->through ? own->through : &in, out);
}

static void adjoint(struct op *op, MAYBE_UNUSED struct position at, struct vector *const *in,
                    struct vector *const *out) {
  const struct matrix_operator *own = (const struct matrix_operator *)op;
  struct vector total = stack_of(own->through ? &own->through : out, op->domain.components);
  vector_zero(own->matrix->engine, &total);
  matrix_add_adjoint(own->matrix, in, &total);
  if (own->through) {
    vector_to_cells(own->matrix->engine, own->through, out[0]);
  }
}

static void plan_filter(struct op *op, struct prior *prior, spectral_filter filter) {
  prior->filter = filter;
  op->range.components++;
}

static struct op *plan(struct workspace *workspace, struct space domain, int rows,
                       const struct mode_matrix *matrix, struct vector *through) {
  static const struct op_functions functions = {
      .apply = apply, .adjoint = adjoint, .tangent = tangent_of_linear, .plan_filter = plan_filter};
  struct matrix_operator *own = workspace_state(workspace, sizeof *own);
  *own = (struct matrix_operator){
      {&functions, workspace, domain, .range = {VECTOR_CELLS, rows}}, matrix, through};
  return &own->op;
}

struct op *matrix_operator_on_modes(struct workspace *workspace, const struct mode_matrix *matrix,
                                    int rows, int columns) {
  return plan(workspace, (struct space){VECTOR_MODES, columns}, rows, matrix, NULL);
}

struct op *matrix_operator_on_cells(struct workspace *workspace, const struct mode_matrix *matrix,
                                    struct vector *through) {
  return plan(workspace, (struct space){VECTOR_CELLS, 1}, matrix->rows, matrix, through);
}
