/* The operators that lead from the whitened modes x to the predicted data, B f(sqrt(S) x).
 *
 * The first is a multiplier, into which all that follow it directly are merged, so that each costs
 * no transform of its own. For the linear model it is the whole chain. Otherwise it gives `point`,
 * whose first component is the field; any gravity, and then the model's other operators, make the
 * signal f of that; and last comes any instrument. */
#ifndef MODEL_CHAIN_H
#define MODEL_CHAIN_H

#include "model/multiplier.h"
#include "model/pointwise.h"

enum { MOST_STAGES_IN_A_CHAIN = 6 };

struct chain {
  struct workspace *workspace;
  struct prior *prior;

  struct multiplier *first; /* NULL in a joint posterior, where a matrix takes its place */
  int length, model_length; /* the second is without the instrument */
  struct op *stage[MOST_STAGES_IN_A_CHAIN];
  struct op *gravity;                    /* the second stage as it was planned, or NULL */
  struct vector *point[MOST_COMPONENTS]; /* set by whoever plans the posterior */
};

/* After prior_plan. */
void chain_plan(struct chain *chain, struct workspace *workspace, struct prior *prior,
                const struct model_kind *kind, struct gravity_layout gravity);

/* After the first stage: appends those that make f. */
void chain_compose(struct chain *chain, const struct model_kind *kind,
                   struct gravity_layout gravity);

/* For a chain that is to be linearised. It may be called again. */
void chain_plan_tangent(const struct chain *chain);

/* The part of the memory plan that holds a component's vectors. */
static inline const char *part_for_component(int component) {
  return component == 0 ? "model" : "model's filter";
}

/* For a model's `compose`. The filter is the multiplier that takes the map's input s to (s, F s).
 */
void chain_append_filter(struct chain *chain, spectral_filter filter);
void chain_append_map(struct chain *chain, const struct map *map);
void chain_append(struct chain *chain, struct op *op);

static inline int chain_components(const struct chain *chain) {
  return chain->stage[0]->range.components;
}

/* The linear chain that ends there. */
static inline struct chain chain_first_stage(const struct chain *chain) {
  return (struct chain){chain->workspace, chain->prior,      .first = chain->first,
                        .length = 1,      .model_length = 1, .stage = {chain->stage[0]}};
}

void chain_prepare(const struct chain *chain, const struct model *model);

/* The stages from `first` to before `end`. All but the first of them work in place, unless the
 * one before has an output of its own. */
void chain_apply(const struct chain *chain, int first, int end, struct position at,
                 struct vector *const *out);

/* The chain in its three parts. The first also takes white noise in cells. */
void chain_colour(const struct chain *chain, struct vector *whitened, struct vector *const *point);
void chain_signal(const struct chain *chain, struct position at, struct vector *signal);
void chain_observe(const struct chain *chain, struct vector *signal, struct vector *predicted);

/* The adjoint of the last two, from cells[0] to all the components of `cells`. */
void chain_adjoint(const struct chain *chain, struct position at, struct vector *const *cells);

/* That of chain_signal alone. */
void chain_signal_adjoint(const struct chain *chain, struct position at,
                          struct vector *const *cells);

/* Replaces each stage by its tangent, after chain_signal at this point. */
void chain_linearise(struct chain *chain, struct vector *const *point);

#endif
