#include "model/multiplier.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"

#include <assert.h>

static void apply(struct op *op, struct position at, struct vector *const *out) {
  const struct multiplier *own = (const struct multiplier *)op;
  assert(at.step == 0);
  for (int i = 0; i < op->range.components; i++) {
    vector_filter(&op->workspace->engine, own->table[i], at.origin[0], out[i]);
  }
}

static void adjoint(struct op *op, MAYBE_UNUSED struct position at, struct vector *const *in,
                    struct vector *const *out) {
  const struct multiplier *own = (const struct multiplier *)op;
  struct engine *engine = &op->workspace->engine;
  vector_filter(engine, own->table[0], in[0], out[0]);
  for (int i = 1; i < op->range.components; i++) {
    engine_load(engine, CALL(copy_in, NULL, .source = in[i]));
    engine_modes(engine, ANALYSE, CALL(add_modes, NULL, .factor = own->table[i], .total = out[0]));
  }
}

static void plan_filter(struct op *op, struct prior *prior, spectral_filter filter) {
  assert(op->domain.kind == VECTOR_MODES && op->range.components < MOST_COMPONENTS);
  ((struct multiplier *)op)->table[op->range.components++] =
      prior_plan_filter(prior, op->workspace, filter);
}

struct multiplier *multiplier_plan(struct workspace *workspace, enum vector_kind domain,
                                   const struct vector *table) {
  static const struct op_functions functions = {
      .apply = apply, .adjoint = adjoint, .tangent = tangent_of_linear, .plan_filter = plan_filter};
  struct multiplier *own = workspace_state(workspace, sizeof *own);
  *own = (struct multiplier){{&functions, workspace, {domain, 1}, .range = {VECTOR_CELLS, 1}},
                             {table}};
  return own;
}
