/* The rows of a table that lie in this rank's slab, sorted by cell, with some of its columns. The
 * ranks' points, one after another, are in the same order for any number of ranks. */
#ifndef MODEL_POINTS_POINT_SET_H
#define MODEL_POINTS_POINT_SET_H

#include "engine/points.h"
#include "model/points/table.h"

enum { MOST_POINT_COLUMNS = 3 * REC_MOST_FIELDS };

struct point_set {
  struct workspace *workspace;
  struct point_places places;
  int64_t room;
  double *columns[MOST_POINT_COLUMNS];

  /* For each point, in the table's order: its row, and its place among the sorted. */
  int64_t *rows;
  uint32_t *sorted_at;

  double *spare; /* one for each point, for anyone's passing use */
  int64_t *column_start;

  int64_t table_rows;
  uint64_t readings; /* so far */
  struct point_frame frame;
  struct point_counts counts; /* of positions, over all ranks */
};

void point_set_plan(struct point_set *set, struct workspace *workspace, int64_t room, int columns);

/* The room that a rank needs, of so many; or for rank -1, the most that any does. */
rec_status count_points_in_slab(const struct point_table *table, const struct point_frame *frame,
                                const struct grid *grid, int rank, int ranks, int64_t *count);

/* Takes in the positions, and the columns up to the first NULL. */
rec_status point_set_read(struct point_set *set, const struct point_table *table,
                          const struct point_frame *frame, const struct source *const *columns);

/* Of a sorted point. The first is in the user's units, and the second slow. */
void point_position(const struct point_set *set, int64_t point, double *position);
int64_t point_row(const struct point_set *set, int64_t point);

/* Passes a vector over the points to the writer in the table's order, as unit * value + mean, with
 * NaN for the rows left out. Every rank's writer is given all of it. */
rec_status point_set_write(const struct point_set *set, const struct vector *vector, double unit,
                           double mean, rec_writer writer, void *context);

#endif
