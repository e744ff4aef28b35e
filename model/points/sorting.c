#include "model/points/sorting.h"

#include "engine/kernel.h"

#include <string.h>

enum { POINTS_WORTH_A_THREAD = 1 << 15 };

static const double *places_along(const struct point_places *places, int axis) {
  return places->along[axis] ? on_host(places->along[axis]) : NULL;
}

/* From the count of each bin, held one place on, to its start. */
static void accumulate(int64_t *starts, int64_t bins) {
  for (int64_t i = 0; i < bins; i++) {
    starts[i + 1] += starts[i];
  }
}

/* Two counting sorts: by the column of cells, and then by the row. */
static void find_order(const struct unsorted_points *points) {
  const struct grid *grid = points->places->engine->grid;
  const double *planes = places_along(points->places, 0);
  const double *rows = places_along(points->places, 1);
  const double *columns = places_along(points->places, 2);
  const int64_t row_count = grid->planes * grid->n[1];
  int64_t *row_start = on_host(points->places->row_start);
  int64_t *column_start = points->column_start;
  struct {
    uint32_t row, point;
  } *by_column = points->spare;

  memset(row_start, 0, sizeof *row_start * (size_t)(row_count + 1));
  memset(column_start, 0, sizeof *column_start * (size_t)(grid->n[2] + 1));
  for (int64_t i = 0; i < points->count; i++) {
    column_start[(int64_t)columns[i] + 1]++;
  }
  accumulate(column_start, grid->n[2]);
  for (int64_t i = 0; i < points->count; i++) {
    const int64_t row = (int64_t)planes[i] * grid->n[1] + (rows ? (int64_t)rows[i] : 0);
    const int64_t at = column_start[(int64_t)columns[i]]++;
    by_column[at].row = (uint32_t)row;
    by_column[at].point = (uint32_t)i;
    row_start[row + 1]++;
  }
  accumulate(row_start, row_count);
  for (int64_t i = 0; i < points->count; i++) {
    points->sorted_at[by_column[i].point] = (uint32_t)row_start[by_column[i].row]++;
  }
  memmove(row_start + 1, row_start, sizeof *row_start * (size_t)row_count);
  row_start[0] = 0;
}

struct move {
  const struct unsorted_points *points;
  const double *column;
};

static void move_task(const void *context, MAYBE_UNUSED char *scratch, int64_t first, int64_t end,
                      MAYBE_UNUSED double *sums) {
  const struct move *move = context;
  double *sorted = move->points->spare;
  for (int64_t i = first; i < end; i++) {
    sorted[move->points->sorted_at[i]] = move->column[i];
  }
}

void sort_column(const struct unsorted_points *points, double *column) {
  const struct team *team = &points->places->engine->team;
  team_run(team, move_task, &(struct move){points, column}, points->count, POINTS_WORTH_A_THREAD,
           NULL, 0);
  team_copy(team, (char *)column, points->spare, points->count * (int64_t)sizeof *column);
}

void sort_points(const struct unsorted_points *points) {
  find_order(points);
  for (int axis = 0; axis < 3; axis++) {
    if (points->places->along[axis]) {
      sort_column(points, on_host(points->places->along[axis]));
    }
  }
}

uint64_t hash_of_place(const struct point_places *places, int64_t point) {
  uint64_t hash = 0;
  for (int axis = 0; axis < 3; axis++) {
    const double *along = places_along(places, axis);
    const double before = axis == 0 ? (double)places->engine->grid->first_plane : 0;
    hash = along ? hash_of_noise((int64_t)hash, along[point] + before) : hash;
  }
  return hash;
}

static bool are_in_one_place(const struct point_places *places, int64_t a, int64_t b) {
  bool are = true;
  for (int axis = 0; axis < 3; axis++) {
    const double *along = places_along(places, axis);
    are = are && (!along || along[a] == along[b]);
  }
  return are;
}

/* By a hash table with two slots for each point, which hold a point's number from 1. */
static int64_t count_in_row(const struct unsorted_points *points, int64_t first, int64_t end) {
  const uint64_t size = 2 * (uint64_t)(end - first);
  uint32_t *slots = memset((uint32_t *)points->spare + 2 * first, 0, sizeof *slots * size);
  int64_t repeats = 0;
  for (int64_t point = first; point < end; point++) {
    uint64_t slot = (hash_of_place(points->places, point) >> 32) * size >> 32;
    while (slots[slot] && !are_in_one_place(points->places, slots[slot] - 1, point)) {
      slot = slot + 1 == size ? 0 : slot + 1;
    }
    repeats += slots[slot] != 0;
    slots[slot] = (uint32_t)point + 1;
  }
  return repeats;
}

static void repeats_task(const void *context, MAYBE_UNUSED char *scratch, int64_t first,
                         int64_t end, double *sums) {
  const struct unsorted_points *points = context;
  const int64_t *row_start = on_host(points->places->row_start);
  for (int64_t row = first; row < end; row++) {
    sums[0] += (double)count_in_row(points, row_start[row], row_start[row + 1]);
  }
}

int64_t count_repeats(const struct unsorted_points *points) {
  const struct engine *engine = points->places->engine;
  double repeats = 0;
  team_run(&engine->team, repeats_task, points, engine->grid->planes * engine->grid->n[1], 1,
           &repeats, 1);
  return (int64_t)repeats;
}
