#include "solver/method.h"

const struct method *method_at(int index) {
  static const struct method *const methods[] = {
      &data_space_method, &newton_method, &whitened_method, &gravity_method, &nonlinear_method};
  return index < COUNT_OF(methods) ? methods[index] : NULL;
}

void minimiser_snapshot(struct minimiser *minimiser, const struct snapshot *snapshot,
                        bool goes_on) {
  struct engine *engine = &snapshot->workspace->engine;
  struct iterate *now = &minimiser->now;
  SNAPSHOT_NUMBERS(snapshot, "iterate", &now->chi2, &now->gap, &now->mean, &now->step,
                   &now->field_norm, &now->rounding);
  now->is_provisional = snapshot_count(snapshot, "provisional", now->is_provisional, 1);
  engine->ffts = snapshot_count(snapshot, "ffts", engine->ffts, ANY_COUNT);
  minimiser->method->snapshot(minimiser, snapshot, goes_on);
}
