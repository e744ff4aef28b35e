/* What each kind of file fills in to be a row_table. */
#ifndef IO_TABLES_ROW_SOURCE_H
#define IO_TABLES_ROW_SOURCE_H

#include "io/dataset.h"

enum { MOST_FIELDS_IN_ROW = 1 << 14 }; /* and the most numbers that a row has in one field */

/* What the file has under one name. */
struct row_field {
  struct phrase name, unit;
  int64_t width; /* how many numbers each row has in it; 0 if it holds anything else */
};

/* A field that is in use, or one of its components. */
struct row_column {
  struct row_table *table;
  struct row_column *next, *mask; /* the second is not 0 where a value is missing; or NULL */
  int64_t field, component;
  struct phrase name, unit;
  char label[2 * PATH_BYTES + 128];
  struct held_cells held; /* up to REC_BLOCK_CELLS rows */
  void *state;            /* the source's */
};

struct row_source {
  /* Readies a new column, which is not yet among the table's. May be NULL. */
  rec_status (*take)(struct row_table *table, struct row_column *column);
  /* Fills row_column_room of this column, and of any others that cost little more. */
  rec_status (*read)(struct row_column *column, int64_t first, int64_t rows);
  void (*close)(struct row_table *table);
};

struct row_table {
  const struct row_source *source; /* NULL until one has claimed the file */
  void *state;                     /* the source's */
  struct dataset origin;           /* has the location, the label and the note; it may be open */
  struct row_field *fields;
  int64_t field_count, rows;
  int64_t reading_bytes;      /* of the source, less those of `origin` */
  struct row_column *columns; /* in a list */
  double *piece;              /* room for REC_BLOCK_CELLS numbers, for the source to read into */
};

/* Gives the table to a source, with a zeroed state that is freed after the source's `close`. */
rec_status row_table_claim(struct row_table *table, const struct row_source *source,
                           size_t state_bytes);

/* Zeroed. */
rec_status row_table_make_fields(struct row_table *table, int64_t count);

/* Where these rows of a column are to be put. */
double *row_column_room(struct row_column *column, int64_t first, int64_t rows);

/* Copies every `stride`th number to the column's room, from its row `done` on. */
void row_column_gather(struct row_column *column, int64_t done, int64_t rows, const double *numbers,
                       int64_t stride);

/* What a 2D array of unnamed numbers has in a row. */
enum orientation { POINT_IN_EACH_ROW, POINT_IN_EACH_COLUMN, POINT_IN_EITHER };

enum orientation orientation_of(int64_t rows, int64_t columns);

#endif
