#include "inference/joint/prediction.h"

#include "engine/vector_algebra.h"
#include "inference/inference_kernels.h"
#include "model/joint/evaluation.h"

void predictions_plan(struct predictions *predictions, const struct joint *joint,
                      bool with_errors) {
  for (int i = 0; joint && i < joint->set_count; i++) {
    struct prediction_of_set *own = &predictions->of_set[i];
    struct vector **const stacks[] = {&own->estimate, &own->drawn, &own->squared_errors, &own->std};
    const struct interpolation *at_targets = joint->sets[i].at_targets;
    for (int j = 0; at_targets && j < (with_errors ? COUNT_OF(stacks) : 1); j++) {
      *stacks[j] = workspace_vector_like(joint->workspace, "prediction", at_targets->values);
      predictions->joint = joint;
    }
  }
}

/* The next set after `index` that has targets, or -1. */
static int next_set(const struct predictions *predictions, int index) {
  do {
    index++;
  } while (index < MOST_SETS && !predictions->of_set[index].estimate);
  return index < MOST_SETS ? index : -1;
}

static struct vector *predict(const struct predictions *predictions, int index, bool linearised) {
  const struct data_set *set = &predictions->joint->sets[index];
  set_predict_targets(set, linearised, predictions->joint->x);
  return set->at_targets->values;
}

void predict_from_result(const struct predictions *predictions) {
  for (int i = next_set(predictions, -1); i >= 0; i = next_set(predictions, i)) {
    const struct prediction_of_set *own = &predictions->of_set[i];
    struct engine *engine = engine_of_joint(predictions->joint);
    vector_copy(engine, predict(predictions, i, false), own->estimate);
    if (own->squared_errors) {
      vector_zero(engine, own->squared_errors);
    }
  }
}

void predict_from_draw(const struct predictions *predictions) {
  for (int i = next_set(predictions, -1); i >= 0; i = next_set(predictions, i)) {
    vector_copy(engine_of_joint(predictions->joint), predict(predictions, i, true),
                predictions->of_set[i].drawn);
  }
}

static void find_std(const struct predictions *predictions, int index, int64_t count) {
  const struct prediction_of_set *own = &predictions->of_set[index];
  engine_sweep(engine_of_joint(predictions->joint),
               CALL(root_mean_square, NULL, own->squared_errors, own->std,
                    .per_sample = 1 / fmax((double)count, 1)));
}

void add_errors_of_predictions(const struct predictions *predictions, int64_t count) {
  for (int i = next_set(predictions, -1); i >= 0; i = next_set(predictions, i)) {
    const struct prediction_of_set *own = &predictions->of_set[i];
    const struct vector *reconstruction = predict(predictions, i, true);
    engine_sweep(engine_of_joint(predictions->joint),
                 CALL(make_sample, NULL, reconstruction, own->estimate, own->drawn,
                      own->squared_errors, .reconstructed_mean = 0));
    find_std(predictions, i, count);
  }
}

void predictions_snapshot(const struct predictions *predictions, const struct snapshot *snapshot,
                          int64_t count) {
  for (int i = next_set(predictions, -1); i >= 0; i = next_set(predictions, i)) {
    snapshot_numbered_vector(snapshot, "predicted", i, predictions->of_set[i].squared_errors);
    if (snapshot->loads) {
      find_std(predictions, i, count);
    }
  }
}
