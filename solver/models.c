#include "solver/models.h"

#include "model/models/model.h"

#define MODEL_ROW(X, model, name, kind) {name, kind, KERNEL_##model##_signal, describe_##model},

const struct model_row *model_at(int index) {
  static const struct model_row rows[] = {MODELS(MODEL_ROW, unused)};
  return &rows[index];
}
