#include "model/inspection.h"

#include <fenv.h>

void inspection_plan(struct inspection *inspection, struct arena *arena, int ndim) {
  arena_request(arena, "blocks in transit", edges_bytes(ndim), (void **)&inspection->edges.lines);
}

void inspection_begin(struct inspection *inspection, const struct grid *grid, int64_t depth) {
  edges_begin(&inspection->edges, grid, depth);
  extremes_begin(&inspection->extremes);
}

void inspection_add(struct inspection *inspection, const struct grid *grid,
                    const struct block *block, const struct intake *intake,
                    const struct given_cells *cells) {
  fenv_t callers;
  feholdexcept(&callers);
  edges_add(&inspection->edges, grid, block, intake, cells);
  for (int64_t i = 0; i < cells->count && intake->noise_kind != NOISE_EXPOSURE; i++) {
    const double datum = cells->data[i];
    if (is_extreme(&inspection->extremes, datum) && cells->mask[i] == 1 && isfinite(datum) &&
        admit(intake, datum, cells->noise[i], 1).verdict == CELL_OBSERVED) {
      extremes_add(&inspection->extremes, datum);
    }
  }
  fesetenv(&callers);
}

void inspection_end(struct inspection *inspection, struct engine *engine) {
  const int numbers = (int)(edges_bytes(inspection->edges.ndim) / (int64_t)sizeof(double));
  engine_reduce(engine, (double *)inspection->edges.lines, numbers, numbers);
  extremes_join_ranks(&inspection->extremes, engine);
}
