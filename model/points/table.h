/* A table of positions as the caller states it, read block by block. */
#ifndef MODEL_POINTS_TABLE_H
#define MODEL_POINTS_TABLE_H

#include "base/source.h"

enum table_kind { TABLE_POINTS, TABLE_CATALOGUE, TABLE_RANDOMS, TABLE_TARGETS, TABLE_KINDS };

/* As the caller knows them. */
extern const char *const table_names[TABLE_KINDS];
extern const char *const sky_column_names[3];

/* -1 for another name. */
int find_table(const char *name);

struct point_table {
  int64_t rows; /* 0 if there is none */
  bool is_sky;
  struct source position[3]; /* along each axis; or on the sky RA, Dec and any redshift */
  struct source weight;
  const char *label;
};

/* What ties positions to the grid. */
struct point_frame {
  int ndim;
  double origin[3];
  double centre[2], omega_m;
};

/* What became of the rows. Those that are used are the rest, once the first five are taken away. */
struct point_counts {
  double without_position, outside, without_value, without_weight, without_exposure;
  double repeated;
};

/* Rows [first, first + count), along the user's axes. A row without a position is NaN on all. */
struct positions {
  int64_t first, count;
  double *along[3];
};

typedef rec_status (*position_visitor)(void *context, const struct positions *positions);

/* What a visit allocates while it lasts. */
enum { VISIT_BYTES = 3 * REC_BLOCK_CELLS * (int)sizeof(double) };

/* A visitor may overwrite the positions. With a NULL frame they are the columns as they stand. */
rec_status visit_positions(const struct point_table *table, const struct point_frame *frame,
                           position_visitor visit, void *context);

/* The same rows of another column. */
rec_status read_column(const struct source *column, const struct positions *rows, double *values);

/* Turns the positions into cells from the box's corner. Those of a row that has none, or that lies
 * outside the box, become NaN, and are counted. */
void measure_in_cells(const struct positions *positions, const struct point_frame *frame,
                      const struct grid *grid, struct point_counts *counts);

#endif
