/* What a model's file supplies: f in one cell, with its derivatives, and a description. */
#ifndef MODEL_MODELS_MODEL_H
#define MODEL_MODELS_MODEL_H

#include "base/real_math.h"
#include "model/models/description.h"

struct local {
  real value;
  real by_field, by_filtered; /* df/ds and df/du */
  real density, log_density;  /* 1 + f, for counts */
};

INLINE struct local local_of(real value, real by_field, real by_filtered) {
  return (struct local){value, by_field, by_filtered, 1 + value, real_log(1 + value)};
}

/* The field is unit s + mean. For a FILTERED model, u is s through its filter. */
#define MODEL(name)                                                                                \
  INLINE struct local name(const struct bound_call *call, real s, __attribute__((unused)) real u)
#define CONSTANT(number) ((real)call->constant##number)

#define DESCRIBE(name, ...)                                                                        \
  static inline const struct model_description *describe_##name(void) {                            \
    static const struct model_description description = {__VA_ARGS__};                             \
    return &description;                                                                           \
  }

#define WITH_MODEL_CODE
#include "model/models/list.h"

#endif
