/* The built-in nonlinear models. Each file holds a map, and under DESCRIBE_MODELS its host's side.
 */
#ifndef MODEL_MODELS_ALL_H
#define MODEL_MODELS_ALL_H

#include "model/models/lognormal.h"
#include "model/models/patchy.h"
#include "model/models/power.h"
#include "model/models/proportional.h"
#include "model/models/reionisation.h"

/* ROW(X, the name of its file and map, its name for --model) */
#define MODELS_WITH_A_MAP(ROW, X)                                                                  \
  ROW(X, lognormal, "lognormal")                                                                   \
  ROW(X, reionisation, "21cm")                                                                     \
  ROW(X, power, "power")

/* The last shares a map, and has a likelihood of its own. */
#define MODELS(ROW, X) MODELS_WITH_A_MAP(ROW, X) ROW(X, patchy, "21cm-patchy")

#define KERNELS_OF_MODEL(CELL, model, name) LIST_MAP_KERNELS(CELL, model)
#define MODEL_KERNELS(CELL, MODE)                                                                  \
  MODELS_WITH_A_MAP(KERNELS_OF_MODEL, CELL)                                                        \
  LIST_MAP_KERNELS(CELL, proportional) CELL(patchy_gaussian)

#endif
