#include "model/points/point_set.h"

#include "model/points/sorting.h"

#include <stdlib.h>
#include <string.h>

void point_set_plan(struct point_set *set, struct workspace *workspace, int64_t room, int columns) {
  static const char name[] = "points";
  struct arena *arena = &workspace->arena;
  const int64_t word = sizeof(double);
  *set = (struct point_set){workspace, .room = room};
  point_places_plan(&set->places, workspace, room);
  for (int i = 0; i < columns; i++) {
    arena_request(arena, name, room * word, (void **)&set->columns[i]);
  }
  arena_request(arena, name, room * word, (void **)&set->rows);
  arena_request(arena, name, room * (int64_t)sizeof(uint32_t), (void **)&set->sorted_at);
  arena_request(arena, name, room * word, (void **)&set->spare);
  arena_request(arena, name, (workspace->grid.n[2] + 1) * word, (void **)&set->column_start);
}

struct reading {
  const struct point_table *table;
  const struct point_frame *frame;
  const struct grid *grid;
  struct point_set *set;
  const struct source *const *columns;
  int64_t count;
  struct point_counts counts;
};

/* From the box's corner to the first centre, round the padded grid. */
static double place_along(const struct grid *grid, const struct positions *cells, int axis,
                          int64_t row) {
  const double place = grid->axis[axis] < 0 ? 0 : cells->along[grid->axis[axis]][row] - 0.5;
  const double wrapped = place < 0 ? place + (double)grid->n[axis] : place;
  return wrapped < (double)grid->n[axis] ? wrapped : 0;
}

static rec_status keep_columns(const struct reading *reading, const struct positions *block,
                               int64_t first) {
  const struct point_set *set = reading->set;
  double *values = set->workspace->blocks[0];
  for (int i = 0; reading->columns[i] && first < reading->count; i++) {
    TRY(read_column(reading->columns[i], block, values));
    for (int64_t point = first; point < reading->count; point++) {
      set->columns[i][point] = values[set->rows[point] - block->first];
    }
  }
  return REC_OK;
}

static rec_status keep_block(void *context, const struct positions *block) {
  struct reading *reading = context;
  const struct grid *grid = reading->grid;
  const struct point_set *set = reading->set;
  const int64_t first = reading->count;
  measure_in_cells(block, reading->frame, grid, &reading->counts);
  for (int64_t i = 0; i < block->count; i++) {
    const double plane =
        isnan(block->along[0][i]) ? -1 : place_along(grid, block, 0, i) - (double)grid->first_plane;
    if (plane < 0 || plane >= (double)grid->planes) {
      continue;
    }
    const int64_t point = reading->count++;
    if (point == set->room) {
      return BAD_INPUT("%s changed while it was read; keep it as it is during a run",
                       reading->table->label);
    }
    set->rows[point] = block->first + i;
    for (int axis = 0; axis < 3; axis++) {
      if (set->places.along[axis]) {
        ((double *)on_host(set->places.along[axis]))[point] =
            axis == 0 ? plane : place_along(grid, block, axis, i);
      }
    }
  }
  return keep_columns(reading, block, first);
}

struct census {
  const struct point_frame *frame;
  const struct grid *grid;
  int64_t planes_of_rank;
  int64_t *of_rank;
};

static rec_status count_block(void *context, const struct positions *block) {
  const struct census *census = context;
  measure_in_cells(block, census->frame, census->grid, &(struct point_counts){0});
  for (int64_t i = 0; i < block->count; i++) {
    if (!isnan(block->along[0][i])) {
      census->of_rank[(int64_t)place_along(census->grid, block, 0, i) / census->planes_of_rank]++;
    }
  }
  return REC_OK;
}

rec_status count_points_in_slab(const struct point_table *table, const struct point_frame *frame,
                                const struct grid *grid, int rank, int ranks, int64_t *count) {
  struct census census = {frame, grid, divide_up(grid->n[0], ranks),
                          calloc((size_t)ranks, sizeof(int64_t))};
  if (!census.of_rank) {
    return NO_MEMORY(table->label);
  }
  const rec_status status = visit_positions(table, frame, count_block, &census);
  *count = 0;
  for (int i = 0; i < ranks; i++) {
    *count = rank < 0 || rank == i ? greatest(*count, census.of_rank[i]) : *count;
  }
  free(census.of_rank);
  return status;
}

rec_status point_set_read(struct point_set *set, const struct point_table *table,
                          const struct point_frame *frame, const struct source *const *columns) {
  struct workspace *workspace = set->workspace;
  struct reading reading = {table, frame, &workspace->grid, set, .columns = columns};
  TRY(engine_agree(&workspace->engine, visit_positions(table, frame, keep_block, &reading)));

  const struct unsorted_points points = {&set->places, reading.count, set->sorted_at, set->spare,
                                         set->column_start};
  sort_points(&points);
  for (int i = 0; columns[i]; i++) {
    sort_column(&points, set->columns[i]);
  }
  set->counts = reading.counts;
  set->counts.repeated = (double)count_repeats(&points);
  engine_reduce(&workspace->engine, &set->counts.repeated, 1, 1);
  set->table_rows = table->rows;
  set->frame = *frame;
  set->readings++;
  point_places_publish(&set->places, workspace, reading.count);
  return REC_OK;
}

void point_position(const struct point_set *set, int64_t point, double *position) {
  const struct grid *grid = &set->workspace->grid;
  for (int axis = 0; axis < grid->ndim; axis++) {
    position[axis] = set->frame.origin[axis] + grid->box[axis] / 2;
  }
  for (int i = 0; i < 3; i++) {
    const int axis = grid->axis[i];
    if (axis >= 0) {
      const double side = (double)grid->n[i];
      const double cells = ((const double *)on_host(set->places.along[i]))[point] + 0.5 +
                           (i == 0 ? (double)grid->first_plane : 0);
      position[axis] =
          set->frame.origin[axis] + (cells > side ? cells - side : cells) * grid->box[axis] / side;
    }
  }
}

int64_t point_row(const struct point_set *set, int64_t point) {
  int64_t i = 0;
  while (set->sorted_at[i] != point) {
    i++;
  }
  return set->rows[i];
}

/* The ranks add up their values, and how many of them have each row. */
rec_status point_set_write(const struct point_set *set, const struct vector *vector, double unit,
                           double mean, rec_writer writer, void *context) {
  struct engine *engine = &set->workspace->engine;
  double *values = set->workspace->blocks[0];
  double *holders = set->workspace->blocks[1];
  rec_status status = engine_read(engine, vector, 0, vector->length, set->spare);
  for (int64_t first = 0, i = 0; first < set->table_rows; first += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, set->table_rows - first);
    memset(values, 0, sizeof *values * (size_t)count);
    memset(holders, 0, sizeof *holders * (size_t)count);
    for (; i < vector->length && set->rows[i] < first + count; i++) {
      values[set->rows[i] - first] = set->spare[set->sorted_at[i]];
      holders[set->rows[i] - first] = 1;
    }
    engine_reduce(engine, values, (int)count, (int)count);
    engine_reduce(engine, holders, (int)count, (int)count);
    for (int64_t row = 0; row < count; row++) {
      values[row] = holders[row] > 0 ? unit * values[row] + mean : NAN;
    }
    status = status ? status : writer(context, &first, &count, values);
  }
  return status;
}
