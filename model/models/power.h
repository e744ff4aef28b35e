/* f = ((1.01 + delta) / 1.01)^b - 1, for a contrast delta. The 0.01 keeps the mean count of an
 * empty cell above zero. */
#ifndef MODEL_MODELS_POWER_H
#define MODEL_MODELS_POWER_H

#include "model/pointwise_kernels.h"

/* 1 + f = (scale s + offset)^exponent, in the solver's units. */
struct power_law {
  real exponent, scale, offset;
};

INLINE struct local power_map(struct map_cell cell) {
  const struct power_law own = *(const struct power_law *)cell.constants;
  const real base = own.scale * component_of(cell, 0) + own.offset;
  const real log_density = own.exponent * real_log(base);
  const real density = real_exp(log_density);
  return (struct local){.f = {density - 1, density, log_density},
                        .by_first = own.exponent * own.scale * density * reciprocal(base)};
}

DEFINE_MAP_KERNELS(power, 1)

#ifdef DESCRIBE_MODELS

static void prepare_power(void *constants, const struct model *model, const struct prior *prior) {
  static const double lifted_mean = 1.01;
  SET_CONSTANTS(constants, power_law, .exponent = model->bias,
                .scale = prior->field_unit / lifted_mean, .offset = 1 + model->mean / lifted_mean);
}

static void compose_power(struct chain *chain) {
  static const struct map map = {KERNELS_OF_MAP(power), .prepare = prepare_power};
  chain_append_map(chain, &map);
}

DESCRIBE_MODEL(power, .name = "power", .compose = compose_power, .takes_bias = true)

#endif
#endif
