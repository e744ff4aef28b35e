/* A table of numbers, whatever kind of file it came from. */
#ifndef IO_TABLES_TABLE_H
#define IO_TABLES_TABLE_H

#include "io/dataset.h"

enum { TABLE_MOST_NUMBERS = 1 << 22, TABLE_MOST_NAMES = 64 };

/* The first thing in a column that is no number. */
struct word {
  struct phrase what; /* empty if there is none */
  int64_t line;       /* 0 outside a text file */
};

struct table {
  int64_t rows, columns;
  double *numbers;                       /* row by row; an empty field or a word is NaN */
  struct phrase names[TABLE_MOST_NAMES]; /* empty if the file has none that fit the columns */
  struct word words[TABLE_MOST_NAMES];
  char title[2048];      /* the lines above the names and the numbers */
  bool has_fields;       /* the format itself sets the columns apart and names them */
  bool is_pair;          /* of datasets that were found to be k and P */
  int64_t empty_rows;    /* that were passed over above the first */
  int64_t reading_bytes; /* the most that was held to read it */
};

/* The table must start zeroed, and be freed whether or not these succeed. */
rec_status table_read_text(struct table *table, const char *path);
rec_status table_read_dataset(struct table *table, struct dataset *dataset);
void table_free(struct table *table);

/* For a reader of named fields: makes room, which table_set_column fills from `*column`. */
rec_status table_allocate(struct table *table, int64_t rows, int64_t columns, const char *label,
                          double **column);

/* Takes what was read into that room; or with `instead`, notes that the column holds that. */
void table_set_column(struct table *table, int column, const char *name, const char *instead);

struct column_list {
  char text[400];
};

/* As "1 k, 2 P"; empty if the columns have no names. */
struct column_list table_list_columns(const struct table *table);

/* Counted from 1. The name may leave out the unit, and differ in case if none fits exactly. */
rec_status table_find_column(const struct table *table, const char *label, const char *name,
                             int *column);

#endif
