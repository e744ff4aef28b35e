/* Rows of numbers that are written once and read by columns. Those beyond one block go to a
 * temporary file that has no name. */
#ifndef IO_TABLES_SPOOL_H
#define IO_TABLES_SPOOL_H

#include "base/text.h"

struct spool {
  const char *label; /* of the table */
  int64_t columns, rows;
  int64_t block_rows; /* within a block, each column is in one piece */
  double *block;
  FILE *file; /* or NULL */
};

/* It must start zeroed, and be closed whether or not this succeeds. Adds what it holds to *bytes.
 */
rec_status spool_open(struct spool *spool, int64_t columns, const char *label, int64_t *bytes);
void spool_close(struct spool *spool);

rec_status spool_add_row(struct spool *spool, const double *row);

/* Between the last row and the first reading. */
rec_status spool_finish(struct spool *spool);

rec_status spool_read(const struct spool *spool, int64_t column, int64_t first, int64_t rows,
                      double *values);

#endif
