#include "model/multiplier.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "model/posterior_kernels.h"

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

static struct op *tangent(struct op *op, MAYBE_UNUSED struct vector *const *at) { return op; }

struct multiplier *multiplier_plan(struct workspace *workspace, enum vector_kind domain,
                                   const struct vector *table) {
  static const struct op_functions functions = {
      .apply = apply, .adjoint = adjoint, .tangent = tangent};
  struct multiplier *own = workspace_state(workspace, sizeof *own);
  *own = (struct multiplier){{&functions, workspace, {domain, 1}, .range = {VECTOR_CELLS, 1}},
                             {table}};
  return own;
}

void multiplier_add_component(struct multiplier *multiplier, const struct vector *table) {
  assert(multiplier->op.domain.kind == VECTOR_MODES &&
         multiplier->op.range.components < MOST_COMPONENTS);
  multiplier->table[multiplier->op.range.components++] = table;
}
