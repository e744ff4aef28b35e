#include "engine/coarsening.h"

#include <string.h>

void coarsening_plan(struct coarsening *coarsening, struct workspace *workspace,
                     struct engine *fine, const int64_t *shape) {
  *coarsening = (struct coarsening){fine, .coarse = workspace_coarse_engine(workspace, shape)};
  const int64_t *n = coarsening->coarse->grid->n;
  arena_request(&workspace->arena, "coarse grid",
                2 * n[0] * n[1] * (n[2] / 2 + 1) * (int64_t)sizeof(double), &coarsening->doubles);
}

/* Consecutive modes along one axis, by their places in each vector. */
struct run {
  int64_t fine, coarse, count;
};

/* How a kind of vector lies along one axis. A folded table has no negative modes. */
struct axis_map {
  int64_t fine_extent, coarse_extent;
  struct run runs[2];
};

static struct axis_map map_axis(const struct coarsening *coarsening, bool is_table, int axis) {
  const int64_t fine = coarsening->fine->grid->n[axis];
  const int64_t coarse = coarsening->coarse->grid->n[axis];
  const int64_t highest = (coarse - 1) / 2;
  const bool is_folded = is_table && !coarsening->fine->settings.whole_tables;
  return (struct axis_map){
      is_folded ? fine / 2 + 1 : fine,
      is_folded ? coarse / 2 + 1 : coarse,
      {{0, 0, highest + 1}, {fine - highest, coarse - highest, is_folded ? 0 : highest}}};
}

/* Between this rank's lines of a fine vector and the doubles. Both are [line][n1][n0]. */
static void copy_runs(const struct coarsening *coarsening, const struct vector *fine,
                      bool to_fine) {
  struct engine *engine = coarsening->fine;
  const bool is_table = fine->kind == VECTOR_TABLE;
  const int64_t parts = is_table ? 1 : 2;
  const struct axis_map along = map_axis(coarsening, is_table, 0);
  const struct axis_map across = map_axis(coarsening, is_table, 1);
  const int64_t end =
      least(engine->first_line + engine->lines, (coarsening->coarse->grid->n[2] + 1) / 2);
  for (int64_t line = engine->first_line; line < end; line++) {
    for (const struct run *rows = across.runs; rows < across.runs + 2; rows++) {
      for (int64_t row = 0; row < rows->count; row++) {
        const int64_t from = (line - engine->first_line) * across.fine_extent + rows->fine + row;
        const int64_t to = line * across.coarse_extent + rows->coarse + row;
        for (const struct run *run = along.runs; run < along.runs + 2; run++) {
          const int64_t first = parts * (from * along.fine_extent + run->fine);
          double *doubles =
              (double *)coarsening->doubles + parts * (to * along.coarse_extent + run->coarse);
          if (to_fine) {
            engine_write(engine, fine, first, parts * run->count, doubles);
          } else {
            (void)engine_read(engine, fine, first, parts * run->count, doubles);
          }
        }
      }
    }
  }
}

void coarsen(const struct coarsening *coarsening, const struct vector *fine,
             const struct vector *coarse) {
  for (int i = 0; i < parts_in(fine); i++) {
    const int64_t length = part_of(coarse, i)->length;
    memset(coarsening->doubles, 0, sizeof(double) * (size_t)length);
    copy_runs(coarsening, part_of(fine, i), false);
    engine_reduce(coarsening->fine, coarsening->doubles, (int)length, (int)length);
    engine_write(coarsening->coarse, part_of(coarse, i), 0, length, coarsening->doubles);
  }
}

void refine(const struct coarsening *coarsening, const struct vector *coarse,
            const struct vector *fine) {
  for (int i = 0; i < parts_in(fine); i++) {
    (void)engine_read(coarsening->coarse, part_of(coarse, i), 0, part_of(coarse, i)->length,
                      coarsening->doubles);
    copy_runs(coarsening, part_of(fine, i), true);
  }
}
