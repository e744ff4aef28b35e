#include "model/points/catalogue.h"

#include <string.h>

static void read_slab(const struct grid *grid, const struct vector *slab, double scale,
                      const int64_t *start, const int64_t *count, double *values) {
  const int last = grid->ndim - 1;
  const int64_t rows_in_plane = last == 2 ? count[1] : 1;
  for (int64_t row = 0; row < count[0] * rows_in_plane; row++) {
    int64_t cell = (start[0] + row / rows_in_plane) * grid->shape[1] + start[1];
    cell = last == 2 ? (cell + row % rows_in_plane) * grid->shape[2] + start[2] : cell;
    for (int64_t i = 0; i < count[last]; i++) {
      *values++ = scale * ((const double *)slab->values)[cell - grid->first_cell + i];
    }
  }
}

rec_status read_counts(void *problem, const int64_t *start, const int64_t *count, double *values) {
  const struct problem *own = problem;
  read_slab(&own->grid, &own->catalogue->counts, own->catalogue->scale, start, count, values);
  return REC_OK;
}

rec_status read_exposure(void *problem, const int64_t *start, const int64_t *count,
                         double *values) {
  const struct problem *own = problem;
  read_slab(&own->grid, &own->catalogue->exposure, 1, start, count, values);
  return REC_OK;
}

void catalogue_plan(struct catalogue *catalogue, struct workspace *workspace) {
  struct vector *const grids[] = {&catalogue->counts, &catalogue->exposure};
  for (int i = 0; i < COUNT_OF(grids); i++) {
    *grids[i] = vector_of_doubles(NULL, workspace->grid.own_cells);
    arena_request(&workspace->arena, "catalogue", grids[i]->length * grids[i]->element_bytes,
                  &grids[i]->values);
  }
}

/* Over the rows in this rank's slab. */
struct slab_sums {
  double used, unexposed, weights, squared_weights;
};

enum { SLAB_SUMS = sizeof(struct slab_sums) / sizeof(double) };

struct counting {
  const struct problem *problem;
  const struct point_table *table;
  double *weights;        /* of a block */
  const double *exposure; /* only cells where it is positive count */
  double *cells;
  struct point_counts counts;
  struct slab_sums sums;
};

/* In the slab. A point on the box's far edge belongs to the last cell. */
static int64_t cell_of(const struct grid *grid, const struct positions *cells, int64_t row) {
  int64_t cell = 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    cell =
        cell * grid->shape[axis] + least((int64_t)cells->along[axis][row], grid->inner[axis] - 1);
  }
  return cell - grid->first_cell;
}

static rec_status count_block(void *context, const struct positions *block) {
  struct counting *own = context;
  const struct grid *grid = &own->problem->grid;
  struct source column = own->table->weight;
  column.label = own->table->label;
  TRY(read_column(&column, block, own->weights));
  measure_in_cells(block, &own->problem->frame, grid, &own->counts);
  for (int64_t i = 0; i < block->count; i++) {
    const double weight = isnan(own->weights[i]) ? 0 : own->weights[i];
    if (isnan(block->along[0][i])) {
      continue;
    }
    if (weight < 0 || isinf(weight)) {
      return BAD_INPUT("%s has the weight %g in row %lld; give finite weights, with 0 or NaN to "
                       "leave a row out",
                       own->table->label, weight, (long long)block->first + i + 1);
    }
    own->counts.without_weight += weight == 0;
    const int64_t cell = cell_of(grid, block, i);
    if (weight == 0 || cell < 0 || cell >= grid->own_cells) {
      continue;
    }
    if (own->exposure[cell] > 0) {
      own->cells[cell] += weight;
      own->sums.used++;
      own->sums.weights += weight;
      own->sums.squared_weights += weight * weight;
    } else {
      own->sums.unexposed++;
    }
  }
  return REC_OK;
}

static rec_status count_table(struct counting *own, struct workspace *workspace) {
  own->weights = workspace->blocks[0];
  memset(own->cells, 0, sizeof(double) * (size_t)workspace->grid.own_cells);
  TRY(engine_agree(&workspace->engine,
                   visit_positions(own->table, &own->problem->frame, count_block, own)));
  engine_reduce(&workspace->engine, (double *)&own->sums, SLAB_SUMS, SLAB_SUMS);
  if (own->sums.used == 0) {
    return BAD_INPUT("%s has no row to count: %.0f have no position, %.0f lie outside the box, "
                     "%.0f have no weight, and %.0f lie where nothing is exposed; check the "
                     "columns, the box and the origin",
                     own->table->label, own->counts.without_position, own->counts.outside,
                     own->counts.without_weight, own->sums.unexposed);
  }
  return REC_OK;
}

/* A source under the mask, with 0 in the padding and for NaN. */
static rec_status read_masked(const struct problem *problem, struct workspace *workspace,
                              const struct source *source, double *cells) {
  double *mask = workspace->blocks[0];
  for (struct block block = {0}; grid_next_block(&problem->grid, &block);) {
    double *values = cells + block.offset;
    TRY(engine_read_source(&workspace->engine, source, &block, values));
    TRY(engine_read_source(&workspace->engine, &problem->input[INPUT_MASK], &block, mask));
    for (int64_t i = 0; i < block.cells; i++) {
      values[i] = mask[i] == 0 || isnan(values[i]) ? 0 : values[i];
    }
  }
  return REC_OK;
}

/* Randoms are counted wherever the mask allows, which the counts' grid holds meanwhile. */
static rec_status find_exposure(struct catalogue *catalogue, struct workspace *workspace,
                                const struct problem *problem, struct counting *randoms) {
  const bool has_randoms = randoms->table->rows > 0;
  TRY(engine_agree(
      &workspace->engine,
      has_randoms ? read_masked(problem, workspace, &(struct source){0}, catalogue->counts.values)
                  : read_masked(problem, workspace, &problem->input[INPUT_NOISE],
                                catalogue->exposure.values)));
  return has_randoms ? count_table(randoms, workspace) : REC_OK;
}

rec_status catalogue_count(struct catalogue *catalogue, struct workspace *workspace,
                           struct problem *problem) {
  double *counts = catalogue->counts.values;
  double *exposure = catalogue->exposure.values;
  struct counting randoms = {problem, &problem->tables[TABLE_RANDOMS], .exposure = counts,
                             .cells = exposure};
  struct counting objects = {problem, &problem->tables[TABLE_CATALOGUE], .exposure = exposure,
                             .cells = counts};
  TRY(find_exposure(catalogue, workspace, problem, &randoms));
  TRY(count_table(&objects, workspace));

  const double per_random = randoms.sums.used > 0 ? objects.sums.weights / randoms.sums.weights : 1;
  catalogue->observed_cells = 0;
  for (int64_t i = 0; i < catalogue->exposure.length; i++) {
    exposure[i] *= per_random;
    catalogue->observed_cells += exposure[i] > 0;
  }
  engine_reduce(&workspace->engine, &catalogue->observed_cells, 1, 1);
  catalogue->scale = objects.sums.weights / objects.sums.squared_weights;
  catalogue->of_objects = objects.counts;
  catalogue->of_objects.without_exposure = objects.sums.unexposed;
  catalogue->objects_used = objects.sums.used;
  catalogue->randoms_used = randoms.sums.used;
  problem->catalogue = catalogue;
  problem->model.noise_factor = sqrt(catalogue->scale);
  return REC_OK;
}
