#include "engine/vector_algebra.h"

#include "engine/basic_kernels.h"

void vector_zero(struct engine *engine, struct vector *vector) {
  for (int i = 0; i < parts_in(vector); i++) {
    engine_combine(engine, part_of(vector, i), 0, NULL, NULL);
  }
}

void vector_copy(struct engine *engine, struct vector *from, struct vector *to) {
  for (int i = 0; i < parts_in(to); i++) {
    struct vector *source = part_of(from, i);
    if (source != part_of(to, i)) {
      engine_combine(engine, part_of(to, i), 1, (const double[]){1}, &source);
    }
  }
}

void vector_add(struct engine *engine, struct vector *a, double factor, struct vector *b,
                struct vector *sum) {
  for (int i = 0; i < parts_in(sum); i++) {
    engine_combine(engine, part_of(sum, i), 2, (const double[]){1, factor},
                   (struct vector *[]){part_of(a, i), part_of(b, i)});
  }
}

void vector_scale(struct engine *engine, double factor, struct vector *vector) {
  for (int i = 0; i < parts_in(vector); i++) {
    struct vector *part = part_of(vector, i);
    engine_combine(engine, part, factor != 0, &factor, &part);
  }
}

double vector_dot(struct engine *engine, struct vector *a, struct vector *b) {
  double sum = 0;
  for (int i = 0; i < parts_in(a); i++) {
    struct vector *const pair[] = {part_of(a, i), part_of(b, i)};
    double of_part = 0;
    engine_dots(engine, 1, pair, 1, pair + 1, &of_part);
    sum += of_part;
  }
  return sum;
}

void vector_set_one_cell(struct engine *engine, struct vector *cells, int64_t cell) {
  vector_zero(engine, cells);
  if (engine->grid->first_cell == 0 && cells->length > 0) {
    engine_write(engine, cells, cell, 1, &(double){1});
  }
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
