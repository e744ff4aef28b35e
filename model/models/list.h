/* The nonlinear models. ROW(X, its function and file, its name for --model, what it sees) */
#define MODELS(ROW, X)                                                                             \
  ROW(X, lognormal, "lognormal", PLAIN)                                                            \
  ROW(X, reionisation, "21cm", FILTERED)

#ifdef WITH_MODEL_CODE
#include "model/models/lognormal.h"
#include "model/models/reionisation.h"
#endif
