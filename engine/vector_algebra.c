#include "engine/vector_algebra.h"

#include "engine/basic_kernels.h"

void vector_zero(struct engine *engine, struct vector *vector) {
  engine_combine(engine, vector, 0, NULL, NULL);
}

void vector_copy(struct engine *engine, struct vector *from, struct vector *to) {
  if (from != to) {
    engine_combine(engine, to, 1, (const double[]){1}, &from);
  }
}

void vector_add(struct engine *engine, struct vector *a, double factor, struct vector *b,
                struct vector *sum) {
  engine_combine(engine, sum, 2, (const double[]){1, factor}, (struct vector *[]){a, b});
}

double vector_dot(struct engine *engine, struct vector *a, struct vector *b) {
  double sum = 0;
  engine_dots(engine, 1, &a, 1, &b, &sum);
  return sum;
}

void vector_to_modes(struct engine *engine, const struct vector *cells, struct vector *modes) {
  engine_load(engine, CALL(copy_in, NULL, .source = cells));
  engine_modes(engine, ANALYSE, CALL(copy_modes_out, NULL, .target = modes));
}

void vector_to_cells(struct engine *engine, const struct vector *modes, struct vector *cells) {
  engine_modes(engine, SYNTHESISE, CALL(copy_modes_in, NULL, .source = modes));
  engine_store(engine, CALL(copy_out, NULL, .target = cells));
}

void vector_filter(struct engine *engine, const struct vector *table, const struct vector *from,
                   struct vector *to) {
  if (from->kind == VECTOR_MODES) {
    engine_modes(engine, SYNTHESISE, CALL(multiply_in, NULL, .factor = table, .source = from));
  } else {
    engine_load(engine, CALL(copy_in, NULL, .source = from));
    if (to->kind == VECTOR_MODES) {
      engine_modes(engine, ANALYSE, CALL(multiply_out, NULL, .factor = table, .target = to));
      return;
    }
    engine_modes(engine, FILTER, CALL(multiply, NULL, .factor = table));
  }
  engine_store(engine, CALL(copy_out, NULL, .target = to));
}
