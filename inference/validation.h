/* Hides some of the data, predicts them from the rest, and compares the errors with those of mocks
 * that are hidden and predicted in the same way. */
#ifndef INFERENCE_VALIDATION_H
#define INFERENCE_VALIDATION_H

#include "inference/estimate.h"
#include "inference/sampling.h"
#include "model/simulate.h"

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

/* ---- The steps, which inference/joint/hidden_points.h shares ---- */

enum { VALIDATION_MOCKS = 20 };

struct draw draw_for_validation(const struct fit_context *context, int mock);

/* For the data that the posterior holds. Sets the validation's stop. */
rec_status solve_for_validation(struct validation *validation, const struct fit_context *context);

struct score {
  double hidden, squared_errors, covered;
};

/* Adds this rank's share of one part of the stacks, whose prediction lacks `mean`. `term` must have
 * the observation that the prediction was made with, and hide nothing. */
rec_status score_hidden(const struct validation *validation, int part, struct term *term,
                        const struct problem *problem, double mean, struct score *score);

void conclude_validation(struct validation *validation, struct engine *engine, struct score score,
                         double data_unit);

#endif
