/* The table of built-in nonlinear models. */
#ifndef SOLVER_MODELS_H
#define SOLVER_MODELS_H

#include "engine/call.h"
#include "model/models/description.h"

struct model_row {
  const char *name;
  enum model_kind kind;
  enum kernel first_kernel;
  const struct model_description *(*describe)(void);
};

/* In the order of model/models/list.h. */
const struct model_row *model_at(int index);

#endif
