#include "model/points/table.h"

#include "model/points/sky.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const table_names[TABLE_KINDS] = {"points", "catalogue", "randoms", "predict"};
const char *const sky_column_names[3] = {"ra", "dec", "z"};

/* Of the box's side: a point on its edge may have been rounded this far out. */
static const double edge_rounding = 1e-12;

int find_table(const char *name) {
  int kind = TABLE_KINDS - 1;
  while (kind >= 0 && strcmp(name, table_names[kind]) != 0) {
    kind--;
  }
  return kind;
}

rec_status read_column(const struct source *column, const struct positions *rows, double *values) {
  struct source flat = *column;
  flat.flat_length = rows->first + rows->count;
  return source_read(&flat, NULL, &(struct block){rows->first, .cells = rows->count}, values);
}

static int columns_of(const struct point_table *table) {
  return table->position[2].kind == SOURCE_NONE ? 2 : 3;
}

/* A negative redshift is no distance, and often marks a missing one. */
static rec_status check_rows(const struct point_table *table, const struct positions *positions) {
  double *const *along = positions->along;
  const int columns = columns_of(table);
  for (int64_t i = 0; i < positions->count; i++) {
    const double last = columns == 3 ? along[2][i] : 0;
    if (!isfinite(along[0][i]) || !isfinite(along[1][i]) || !isfinite(last) ||
        (table->is_sky && last < 0)) {
      along[0][i] = along[1][i] = along[2][i] = NAN;
    } else if (table->is_sky && (fabs(along[1][i]) > 90 || fabs(along[0][i]) > 720)) {
      return BAD_INPUT("%s has the RA %g and the Dec %g in row %lld; give RA and then Dec, in "
                       "degrees, and NaN where there is none",
                       table->label, along[0][i], along[1][i], (long long)positions->first + i + 1);
    }
  }
  return REC_OK;
}

static void leave_sky(const struct point_frame *frame, const struct positions *positions) {
  double *const *along = positions->along;
  const struct tangent_plane plane = tangent_plane_at(frame->centre);
  for (int64_t i = 0; i < positions->count; i++) {
    if (isnan(along[0][i])) {
      continue;
    }
    double position[3] = {0};
    double scale = 1;
    if (frame->ndim == 3) {
      sky_direction(along[0][i], along[1][i], position);
      scale = comoving_distance(along[2][i], frame->omega_m);
    } else {
      project_on_plane(&plane, along[0][i], along[1][i], position);
    }
    for (int axis = 0; axis < 3; axis++) {
      along[axis][i] = scale * position[axis];
    }
  }
}

static rec_status visit_blocks(const struct point_table *table, const struct point_frame *frame,
                               position_visitor visit, void *context, struct positions block) {
  for (; block.first < table->rows; block.first += block.count) {
    block.count = least(REC_BLOCK_CELLS, table->rows - block.first);
    for (int i = 0; i < columns_of(table); i++) {
      struct source column = table->position[i];
      column.label = table->label;
      TRY(read_column(&column, &block, block.along[i]));
    }
    TRY(check_rows(table, &block));
    if (table->is_sky && frame) {
      leave_sky(frame, &block);
    }
    TRY(visit(context, &block));
  }
  return REC_OK;
}

rec_status visit_positions(const struct point_table *table, const struct point_frame *frame,
                           position_visitor visit, void *context) {
  double(*room)[REC_BLOCK_CELLS] = malloc(VISIT_BYTES);
  if (!room) {
    return NO_MEMORY(table->label);
  }
  const rec_status status = visit_blocks(table, frame, visit, context,
                                         (struct positions){.along = {room[0], room[1], room[2]}});
  free(room);
  return status;
}

void measure_in_cells(const struct positions *positions, const struct point_frame *frame,
                      const struct grid *grid, struct point_counts *counts) {
  double per_length[3];
  for (int axis = 0; axis < grid->ndim; axis++) {
    per_length[axis] = (double)grid->shape[axis] / grid->box[axis];
  }
  for (int64_t i = 0; i < positions->count; i++) {
    if (isnan(positions->along[0][i])) {
      counts->without_position++;
      continue;
    }
    bool is_inside = true;
    for (int axis = 0; axis < grid->ndim; axis++) {
      const double side = (double)grid->inner[axis];
      double *place = &positions->along[axis][i];
      *place = (*place - frame->origin[axis]) * per_length[axis];
      is_inside &= fabs(*place - side / 2) <= side * (0.5 + edge_rounding);
    }
    if (!is_inside) {
      counts->outside++;
      positions->along[0][i] = NAN;
    }
  }
}
