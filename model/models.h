/* The built-in models. */
#ifndef MODEL_MODELS_H
#define MODEL_MODELS_H

#include "model/model.h"

extern const struct model_kind linear_model, lognormal_model, patchy_model, power_model,
    proportional_model, reionisation_model;

/* The linear one, and then those of model/models/all.h in order; NULL past the last. */
const struct model_kind *model_kind_at(int index);

#endif
