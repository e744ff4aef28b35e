#include "model/callers_model.h"

#include "engine/vector_algebra.h"
#include "model/chain.h"

/* Of the central difference that stands for a tangent, over the prior's rms. It suits single
 * precision too. */
static const double difference_step = 1e-3;

struct callback {
  struct op op;
  struct callers_functions functions;
  double field_unit, signal_unit, mean;
  double prior_norm; /* of a typical field */
};

static void prepare(struct op *op, const struct model *model, const struct prior *prior) {
  struct callback *own = (struct callback *)op;
  *own = (struct callback){*op,
                           model->callers,
                           prior->field_unit,
                           prior->signal_unit,
                           model->mean,
                           sqrt(prior->field_variance * (double)op->workspace->grid.cells)};
}

static struct op scalar_op(const struct op_functions *functions, struct workspace *workspace) {
  return (struct op){functions, workspace, {VECTOR_CELLS, 1}, .range = {VECTOR_CELLS, 1}};
}

static void rescale(double *values, int64_t count, double factor, double offset) {
  for (int64_t i = 0; i < count; i++) {
    values[i] = values[i] * factor + offset;
  }
}

static void read_field(const struct callback *own, const struct vector *field, int64_t first,
                       int64_t count, double *values) {
  (void)engine_read(&own->op.workspace->engine, field, first, count, values);
  rescale(values, count, own->field_unit, own->mean);
}

/* `values` are in the unit of f, over `per`. */
static void write_result(const struct callback *own, double *values, double per, int64_t first,
                         int64_t count, const struct vector *result) {
  rescale(values, count, per / own->signal_unit, 0);
  engine_write(&own->op.workspace->engine, result, first, count, values);
}

static void keep_status(struct workspace *workspace, rec_status status) {
  if (status != REC_OK) {
    keep_failure(&workspace->callers_failure, status, "%s", rec_error());
  }
}

#define CALL_BACK(own, function, ...)                                                              \
  do {                                                                                             \
    struct workspace *const of_call = (own)->op.workspace;                                         \
    if (of_call->callers_failure.status == REC_OK && of_call->engine.failure.status == REC_OK) {   \
      const unsigned before = errors_set();                                                        \
      const rec_status status = (own)->functions.function((own)->functions.context, __VA_ARGS__);  \
      keep_status(of_call, explain_callback(status, before, "the model"));                         \
    }                                                                                              \
  } while (0)

static void share_failure(struct workspace *workspace) {
  keep_status(workspace,
              engine_agree(&workspace->engine, failure_status(&workspace->callers_failure)));
}

/* ---- A function of each cell fills the tables of a pointwise operator ---- */

struct cell_callback {
  struct callback callback;
  struct vector *value, *slope;
  struct op *tabulated;
};

static void tabulate_cells(const struct cell_callback *own, struct position at) {
  const struct callback *callback = &own->callback;
  struct workspace *workspace = callback->op.workspace;
  void *const *blocks = workspace->blocks;
  vector_add(&workspace->engine, at.origin[0], at.step, at.direction[0], own->value);
  for (struct block block = {0}; grid_next_block(&workspace->grid, &block);) {
    read_field(callback, own->value, block.offset, block.cells, blocks[0]);
    CALL_BACK(callback, per_cell, block.first, block.cells, blocks[0], blocks[1], blocks[2]);
    write_result(callback, blocks[1], 1, block.offset, block.cells, own->value);
    write_result(callback, blocks[2], callback->field_unit, block.offset, block.cells, own->slope);
  }
  share_failure(workspace);
}

static void apply_cells(struct op *op, struct position at, struct vector *const *out) {
  const struct cell_callback *own = (const struct cell_callback *)op;
  tabulate_cells(own, at);
  vector_copy(&op->workspace->engine, own->value, out[0]);
}

static void adjoint_cells(struct op *op, struct position at, struct vector *const *in,
                          struct vector *const *out) {
  struct op *tabulated = ((const struct cell_callback *)op)->tabulated;
  tabulated->functions->adjoint(tabulated, at, in, out);
}

static struct op *tangent_of_cells(struct op *op, struct vector *const *at) {
  struct op *tabulated = ((const struct cell_callback *)op)->tabulated;
  return tabulated->functions->tangent(tabulated, at);
}

static struct map_compare_sums compare_cells(struct op *op, struct position at,
                                             const struct comparison *comparison) {
  const struct cell_callback *own = (const struct cell_callback *)op;
  if (!comparison->is_applied) {
    tabulate_cells(own, at);
  }
  return own->tabulated->functions->compare(own->tabulated, at, comparison);
}

static void compose_cells(struct chain *chain) {
  static const struct op_functions functions = {prepare, apply_cells, adjoint_cells,
                                                tangent_of_cells, .compare = compare_cells};
  struct workspace *workspace = chain->workspace;
  struct cell_callback *own = workspace_state(workspace, sizeof *own);
  own->callback.op = scalar_op(&functions, workspace);
  own->value = workspace_vector(workspace, "model", VECTOR_CELLS);
  own->slope = workspace_vector(workspace, "model", VECTOR_CELLS);
  own->tabulated = pointwise_plan_tabulated(workspace, own->value, own->slope);
  chain_append(chain, &own->callback.op);
}

const struct model_kind callers_cell_model = {"own", compose_cells,
                                              .callers_derivative = "derivative"};

/* ---- A forward function and its adjoint, on the whole grid ---- */

struct grid_callback {
  struct callback callback;
  void *field, *signal, *spare;  /* grids of doubles; the first is that of the last forward call */
  struct grid_callback *tangent; /* which shares them */
  struct vector *centre;         /* of a tangent */
};

static void call_forward(const struct grid_callback *own, const struct vector *field,
                         double *signal) {
  read_field(&own->callback, field, 0, field->length, own->field);
  CALL_BACK(&own->callback, forward, own->field, signal);
  share_failure(own->callback.op.workspace);
}

static void apply_grid(struct op *op, struct position at, struct vector *const *out) {
  const struct grid_callback *own = (const struct grid_callback *)op;
  vector_add(&op->workspace->engine, at.origin[0], at.step, at.direction[0], out[0]);
  call_forward(own, out[0], own->signal);
  write_result(&own->callback, own->signal, 1, 0, out[0]->length, out[0]);
}

static void adjoint_grid(struct op *op, MAYBE_UNUSED struct position at, struct vector *const *in,
                         struct vector *const *out) {
  const struct grid_callback *own = (const struct grid_callback *)op;
  (void)engine_read(&op->workspace->engine, in[0], 0, in[0]->length, own->signal);
  CALL_BACK(&own->callback, adjoint, own->field, own->signal, own->spare);
  share_failure(op->workspace);
  write_result(&own->callback, own->spare, own->callback.field_unit, 0, out[0]->length, out[0]);
}

/* The last call is at the centre itself, where the adjoint will be. The output holds each field in
 * turn, so it cannot be the input. */
static void apply_difference(struct op *op, struct position at, struct vector *const *out) {
  const struct grid_callback *own = (const struct grid_callback *)op;
  double *const signals[] = {own->signal, own->spare};
  struct engine *engine = &op->workspace->engine;
  vector_add(engine, at.origin[0], at.step, at.direction[0], out[0]);
  const double norm = sqrt(vector_dot(engine, out[0], out[0]));
  const double step = norm > 0 ? difference_step * own->callback.prior_norm / norm : 1;
  for (int side = 0; side < 2; side++) {
    const double span = side == 0 ? step : -step;
    engine_combine(engine, out[0], 3, (const double[]){1, span, span * at.step},
                   (struct vector *[]){own->centre, at.origin[0], at.direction[0]});
    call_forward(own, out[0], signals[side]);
  }
  for (int64_t i = 0; i < out[0]->length; i++) {
    signals[0][i] = (signals[0][i] - signals[1][i]) / (2 * step);
  }
  call_forward(own, own->centre, own->spare);
  write_result(&own->callback, own->signal, 1, 0, out[0]->length, out[0]);
}

static struct op *tangent_of_grid(struct op *op, struct vector *const *at) {
  static const struct op_functions functions = {
      .apply = apply_difference, .adjoint = adjoint_grid, .tangent = tangent_of_grid};
  const struct grid_callback *own = (const struct grid_callback *)op;
  struct grid_callback *tangent = own->tangent;
  if (own != tangent) {
    *tangent = *own;
    tangent->callback.op.functions = &functions;
    tangent->callback.op.is_rough = true;
    tangent->centre = at[0];
  }
  return &tangent->callback.op;
}

static void compose_grid(struct chain *chain) {
  static const struct op_functions functions = {prepare, apply_grid, adjoint_grid,
                                                .tangent = tangent_of_grid};
  struct workspace *workspace = chain->workspace;
  struct grid_callback *own = workspace_state(workspace, sizeof *own);
  own->callback.op = scalar_op(&functions, workspace);
  own->tangent = workspace_state(workspace, sizeof *own);
  void **const grids[] = {&own->field, &own->signal, &own->spare};
  for (int i = 0; i < COUNT_OF(grids); i++) {
    arena_request(&workspace->arena, "caller's model",
                  workspace->grid.own_cells * (int64_t)sizeof(double), grids[i]);
  }
  chain_append(chain, &own->callback.op);
}

const struct model_kind callers_grid_model = {
    "own", compose_grid,
    .callers_derivative =
        "adjoint, which must apply the transpose of the forward function's Jacobian"};
