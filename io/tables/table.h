/* A table of numbers, from text as programs and spreadsheets save it, or from an array. */
#ifndef IO_TABLES_TABLE_H
#define IO_TABLES_TABLE_H

#include "io/dataset.h"

enum { TABLE_MOST_NUMBERS = 1 << 22, TABLE_MOST_NAMES = 16 };

struct table {
  int64_t rows, columns;
  double *numbers;                       /* row by row; an empty field is NaN */
  struct phrase names[TABLE_MOST_NAMES]; /* from a header that fits the columns; else empty */
  struct phrase words[TABLE_MOST_NAMES]; /* one that a column after the second holds, if any */
  int64_t reading_bytes;                 /* the most that was held to read it */
};

/* The table must start zeroed, and be freed whether or not these succeed. */
rec_status table_read_text(struct table *table, const char *path);
rec_status table_read_dataset(struct table *table, struct dataset *dataset);
void table_free(struct table *table);

#endif
