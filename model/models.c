#include "model/models.h"

#include "model/chain.h"

#define SET_CONSTANTS(constants, model, ...)                                                       \
  _Static_assert(sizeof(struct model) <= MOST_CONSTANTS * sizeof(real), "room for them");          \
  *(struct model *)(constants) = (struct model) { __VA_ARGS__ }

#define DESCRIBE_MODEL(model, ...) const struct model_kind model##_model = {__VA_ARGS__};

#define DESCRIBE_MODELS
#include "model/models/all.h"

DESCRIBE_MODEL(linear, .name = "linear", .takes_bias = true)

#define ADDRESS(X, model, name) &model##_model,

const struct model_kind *model_kind_at(int index) {
  static const struct model_kind *const kinds[] = {&linear_model, MODELS(ADDRESS, unused)};
  return index < COUNT_OF(kinds) ? kinds[index] : NULL;
}
