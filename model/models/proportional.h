/* f = b delta: the linear model after gravity, where it is no longer a multiplier of the field. */
#ifndef MODEL_MODELS_PROPORTIONAL_H
#define MODEL_MODELS_PROPORTIONAL_H

#include "model/pointwise_kernels.h"

struct proportional {
  real slope;
};

INLINE struct local proportional_map(struct map_cell cell) {
  const struct proportional own = *(const struct proportional *)cell.constants;
  return (struct local){.f = prediction_of(own.slope * component_of(cell, 0)),
                        .by_first = own.slope};
}

DEFINE_MAP_KERNELS(proportional, 1)

#ifdef DESCRIBE_MODELS

static void prepare_proportional(void *constants, const struct model *model,
                                 const struct prior *prior) {
  SET_CONSTANTS(constants, proportional, .slope = model->bias * prior->field_unit);
}

static void compose_proportional(struct chain *chain) {
  static const struct map map = {KERNELS_OF_MAP(proportional), .prepare = prepare_proportional};
  chain_append_map(chain, &map);
}

DESCRIBE_MODEL(proportional, .name = "linear", .compose = compose_proportional, .takes_bias = true)

#endif
#endif
