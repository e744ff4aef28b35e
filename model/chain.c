#include "model/chain.h"

#include "engine/vector_algebra.h"
#include "model/gravity/gravity.h"

#include <assert.h>

void chain_append(struct chain *chain, struct op *op) {
  assert(chain->length < MOST_STAGES_IN_A_CHAIN);
  assert(chain->length == 0 ||
         chain->stage[chain->length - 1]->range.components == op->domain.components);
  chain->stage[chain->length++] = op;
}

void chain_append_filter(struct chain *chain, spectral_filter filter) {
  struct op *last = chain->stage[chain->length - 1];
  last->functions->plan_filter(last, chain->prior, filter);
}

void chain_append_map(struct chain *chain, const struct map *map) {
  chain_append(chain, pointwise_plan(chain->workspace, map));
}

void chain_compose(struct chain *chain, const struct model_kind *kind,
                   struct gravity_layout gravity) {
  if (gravity.order > 0) {
    chain->gravity = gravity_plan(chain->workspace, gravity);
    chain_append(chain, chain->gravity);
  }
  if (kind->compose) {
    kind->compose(chain);
  }
  chain->model_length = chain->length;
}

void chain_plan(struct chain *chain, struct workspace *workspace, struct prior *prior,
                const struct model_kind *kind, struct gravity_layout gravity) {
  const struct prior_tables *tables = &prior->tables;
  *chain =
      (struct chain){workspace, prior,
                     .first = multiplier_plan(workspace, VECTOR_MODES,
                                              kind->compose ? tables->root : tables->response)};
  chain_append(chain, &chain->first->op);
  chain_compose(chain, kind, gravity);
  if (tables->instrument) {
    chain_append(chain, &multiplier_plan(workspace, VECTOR_CELLS, tables->instrument)->op);
  }
}

void chain_plan_tangent(const struct chain *chain) {
  for (int i = 0; i < chain->length; i++) {
    struct op *op = chain->stage[i];
    if (op->functions->plan_tangent) {
      op->functions->plan_tangent(op);
    }
  }
}

void chain_prepare(const struct chain *chain, const struct model *model) {
  for (int i = 0; i < chain->length; i++) {
    struct op *op = chain->stage[i];
    if (op->functions->prepare) {
      op->functions->prepare(op, model, chain->prior);
    }
  }
}

void chain_apply(const struct chain *chain, int first, int end, struct position at,
                 struct vector *const *out) {
  for (int i = first; i < end; i++) {
    struct op *op = chain->stage[i];
    struct vector *const *into = op->output[0] ? op->output : out;
    op->functions->apply(op, at, into);
    at = position_at(into);
  }
}

void chain_colour(const struct chain *chain, struct vector *whitened, struct vector *const *point) {
  chain_apply(chain, 0, 1, position_at(&whitened), point);
}

void chain_signal(const struct chain *chain, struct position at, struct vector *signal) {
  chain_apply(chain, 1, chain->model_length, at, &signal);
}

void chain_observe(const struct chain *chain, struct vector *signal, struct vector *predicted) {
  if (chain->length == chain->model_length) {
    vector_copy(&chain->workspace->engine, signal, predicted);
  }
  chain_apply(chain, chain->model_length, chain->length, position_at(&signal), &predicted);
}

/* A stage that worked in place has lost its input, so it must be linear or keep its own copy. */
static void adjoint_of_stages(const struct chain *chain, int end, struct position at,
                              struct vector *const *cells) {
  for (int i = end - 1; i > 0; i--) {
    struct op *op = chain->stage[i];
    const struct op *before = chain->stage[i - 1];
    struct vector *const by_output[] = {cells[0], op->second_gradient};
    struct vector *const by_input[] = {cells[0], before->second_gradient};
    op->functions->adjoint(op, before->output[0] ? position_at(before->output) : at,
                           op->output[0] ? by_output : cells, before->output[0] ? by_input : cells);
  }
}

void chain_adjoint(const struct chain *chain, struct position at, struct vector *const *cells) {
  adjoint_of_stages(chain, chain->length, at, cells);
}

void chain_signal_adjoint(const struct chain *chain, struct position at,
                          struct vector *const *cells) {
  adjoint_of_stages(chain, chain->model_length, at, cells);
}

void chain_linearise(struct chain *chain, struct vector *const *point) {
  for (int i = 1; i < chain->length; i++) {
    struct op *op = chain->stage[i];
    chain->stage[i] = op->functions->tangent(op, point);
    point = op->output[0] ? op->output : point;
  }
}
