/* Hides some of the data, predicts them from the rest, and compares the errors with those of mocks
 * that are hidden and predicted in the same way. */
#ifndef INFERENCE_VALIDATION_H
#define INFERENCE_VALIDATION_H

#include "inference/estimate.h"
#include "inference/sampling.h"

struct validation {
  struct vector *held_out, *modes;
  struct vector *predicted, *mock, *squared_errors; /* the samples' vectors, before those begin */

  rec_stop stop; /* REC_STOP_CONVERGED, or that of the first solve that did not */
  double cells;
  double rmse;     /* in the data's units */
  double coverage; /* of the 95% interval */
};

void validation_plan(struct validation *validation, const struct sampling *sampling,
                     struct mode_pair modes);

/* For a prepared posterior. It fits any trend to the cells that are left. The data are lost. */
rec_status validate(struct validation *validation, const struct fit_context *context);

#endif
