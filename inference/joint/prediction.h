/* What each set would measure at its targets, without noise, and the error of that by the samples.
 */
#ifndef INFERENCE_JOINT_PREDICTION_H
#define INFERENCE_JOINT_PREDICTION_H

#include "engine/snapshot.h"
#include "model/joint/joint.h"

/* Stacks over a set's channels, in the solver's units; NULL for a set without targets. */
struct prediction_of_set {
  struct vector *estimate;
  struct vector *drawn, *squared_errors, *std; /* with samples */
};

struct predictions {
  const struct joint *joint; /* NULL if nothing is predicted, and then nothing is done */
  struct prediction_of_set of_set[MOST_SETS];
};

void predictions_plan(struct predictions *predictions, const struct joint *joint, bool with_errors);

/* Each works from the posterior's x: the result; a draw of the prior; and that draw's
 * reconstruction, which is sample number `count`, from 1. */
void predict_from_result(const struct predictions *predictions);
void predict_from_draw(const struct predictions *predictions);
void add_errors_of_predictions(const struct predictions *predictions, int64_t count);

void predictions_snapshot(const struct predictions *predictions, const struct snapshot *snapshot,
                          int64_t count);

#endif
