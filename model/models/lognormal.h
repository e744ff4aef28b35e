/* f = exp(b s - b^2 v / 2) - 1, where v is the variance of the prior on the grid. */
#ifndef MODEL_MODELS_LOGNORMAL_H
#define MODEL_MODELS_LOGNORMAL_H

#include "model/pointwise_kernels.h"

/* log (1 + f) = bias s + offset, in the solver's units. */
struct lognormal {
  real bias, offset;
};

INLINE struct prediction lognormal_at(struct lognormal own, real s) {
  const real log_density = own.bias * s + own.offset;
  const real density = real_exp(log_density);
  return (struct prediction){density - 1, density, log_density};
}

INLINE struct local lognormal_map(struct map_cell cell) {
  const struct lognormal own = *(const struct lognormal *)cell.constants;
  const struct prediction f = lognormal_at(own, component_of(cell, 0));
  return (struct local){.f = f, .by_first = own.bias * f.density};
}
DEFINE_MAP_KERNELS(lognormal, 1)

#ifdef DESCRIBE_MODELS

static void prepare_lognormal(void *constants, const struct model *model,
                              const struct prior *prior) {
  const double b = model->bias;
  const double variance = prior->field_variance * prior->field_unit * prior->field_unit;
  SET_CONSTANTS(constants, lognormal, .bias = b * prior->field_unit,
                .offset = b * model->mean - b * b * variance / 2);
}

static void compose_lognormal(struct chain *chain) {
  static const struct map map = {KERNELS_OF_MAP(lognormal), .prepare = prepare_lognormal};
  chain_append_map(chain, &map);
}

/* At an rms of 5, half of the cells have less than 4e-6 of the mean density. */
DESCRIBE_MODEL(lognormal, .name = "lognormal", .compose = compose_lognormal, .widest_rms = 5,
               .takes_bias = true, .is_convex_for_counts = true, .depends_on_variance = true)

#endif
#endif
