#include "model/joint/callers_operator.h"

#include "base/random.h"

/* Functions that work in single precision pass these, and a wrong adjoint seldom does. */
static const double most_mismatch = 1e-4;
static const double least_mean_gain = 1e-5;

struct own_operator {
  struct op op;
  struct callers_operator functions;
  double scale;
  double *cells, *data; /* the second has room for whole grids, and zeros past its length */
};

static void call(const struct own_operator *own, rec_linear_map function, const double *in,
                 double *out) {
  struct workspace *workspace = own->op.workspace;
  if (workspace->callers_failure.status == REC_OK && workspace->engine.failure.status == REC_OK) {
    const unsigned before = errors_set();
    const rec_status status =
        explain_callback(function(own->functions.context, in, out), before, "the operator");
    if (status != REC_OK) {
      keep_failure(&workspace->callers_failure, status, "%s", rec_error());
    }
  }
}

static void read_grids(const struct own_operator *own, struct vector *const *grids, int count,
                       double *values) {
  const int64_t cells = own->op.workspace->grid.cells;
  for (int i = 0; i < count; i++) {
    (void)engine_read(&own->op.workspace->engine, grids[i], 0, cells, values + i * cells);
  }
}

/* After a failure they are NaN, which ends any solve. */
static void write_grids(const struct own_operator *own, double *values, int64_t length,
                        struct vector *const *grids, int count) {
  struct workspace *workspace = own->op.workspace;
  const int64_t cells = workspace->grid.cells;
  const double scale = workspace->callers_failure.status == REC_OK ? own->scale : NAN;
  for (int64_t i = 0; i < count * cells; i++) {
    values[i] = i < length ? scale * values[i] : 0;
  }
  for (int i = 0; i < count; i++) {
    engine_write(&workspace->engine, grids[i], 0, cells, values + i * cells);
  }
}

static void apply(struct op *op, struct position at, struct vector *const *out) {
  const struct own_operator *own = (const struct own_operator *)op;
  read_grids(own, at.origin, 1, own->cells);
  call(own, own->functions.forward, own->cells, own->data);
  write_grids(own, own->data, own->functions.length, out, op->range.components);
}

static void adjoint(struct op *op, MAYBE_UNUSED struct position at, struct vector *const *in,
                    struct vector *const *out) {
  const struct own_operator *own = (const struct own_operator *)op;
  read_grids(own, in, op->range.components, own->data);
  call(own, own->functions.adjoint, own->data, own->cells);
  write_grids(own, own->cells, op->workspace->grid.cells, out, 1);
}

struct op *callers_operator_plan(struct workspace *workspace, int64_t length, int channels) {
  static const struct op_functions functions = {
      .apply = apply, .adjoint = adjoint, .tangent = tangent_of_linear};
  const int64_t grid_bytes = workspace->grid.cells * (int64_t)sizeof(double);
  struct own_operator *own = workspace_state(workspace, sizeof *own);
  own->op =
      (struct op){&functions, workspace, {VECTOR_CELLS, 1}, .range = {VECTOR_CELLS, channels}};
  own->functions.length = length;
  arena_request(&workspace->arena, "caller's model", grid_bytes, (void **)&own->cells);
  arena_request(&workspace->arena, "caller's model", channels * grid_bytes, (void **)&own->data);
  return &own->op;
}

static void draw(const struct own_operator *own, int64_t first, int64_t count, double *out) {
  random_loops_for(PRECISION_DOUBLE, own->op.workspace->engine.settings.instructions)
      ->normals(0, STREAM_FIELD, first, count, out);
}

static double squares_of_image(const struct own_operator *own) {
  call(own, own->functions.forward, own->cells, own->data);
  return own->op.workspace->engine.double_loops->dot(own->data, own->data, own->functions.length);
}

/* u' A' (A u), where the cells held u and the data hold A u. */
static double back_along_draw(const struct own_operator *own) {
  const struct workspace *workspace = own->op.workspace;
  double *white = workspace->blocks[0];
  double sum = 0;
  call(own, own->functions.adjoint, own->data, own->cells);
  for (int64_t first = 0; first < workspace->grid.cells; first += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, workspace->grid.cells - first);
    draw(own, first, count, white);
    sum += workspace->engine.double_loops->dot(white, own->cells + first, count);
  }
  return sum;
}

rec_status callers_operator_try(struct op *op, const struct model *model,
                                struct operator_trial *trial) {
  struct own_operator *own = (struct own_operator *)op;
  const int64_t cells = op->workspace->grid.cells;
  own->functions = model->callers_operator;
  for (int64_t i = 0; i < cells; i++) {
    own->cells[i] = 1;
  }
  const double of_ones = squares_of_image(own);
  draw(own, 0, cells, own->cells);
  const double forward = squares_of_image(own);
  const double back = back_along_draw(own);
  TRY(failure_status(&op->workspace->callers_failure));
  if (!(isnormal(forward) && isfinite(of_ones + back))) {
    return BAD_INPUT("the operator gives only zeros, or numbers that are not finite; make both of "
                     "its functions set every element of their output");
  }
  if (fabs(back - forward) > most_mismatch * forward) {
    return BAD_INPUT(
        "the operator's adjoint is not its transpose: for a random u, u' A' A u is %.6g "
        "times |A u|^2; correct the adjoint, and keep any constant out of both",
        back / forward);
  }
  const double length = (double)own->functions.length;
  trial->gain = model->has_counts ? 1 : sqrt(forward / length);
  trial->mean_gain =
      sqrt(of_ones) > least_mean_gain * sqrt(forward) ? sqrt(of_ones / length) / trial->gain : 0;
  own->scale = 1 / trial->gain;
  return REC_OK;
}
