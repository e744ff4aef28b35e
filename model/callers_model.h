/* The caller's own f, as operators that run on the host, in double and in the caller's units. */
#ifndef MODEL_CALLERS_MODEL_H
#define MODEL_CALLERS_MODEL_H

#include "model/model.h"

/* Of rec_set_cell_model, and of rec_set_model. */
extern const struct model_kind callers_cell_model, callers_grid_model;

#endif
