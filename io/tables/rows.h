/* A table of any length, such as a catalogue, whose columns are read in pieces. */
#ifndef IO_TABLES_ROWS_H
#define IO_TABLES_ROWS_H

#include "io/dataset.h"

struct row_table;
struct row_column; /* it lasts as long as its table */

/* `text` is FILE or FILE:NAME. *table is to be closed whether or not this succeeds. */
rec_status row_table_open(struct row_table **table, const char *text);
void row_table_close(struct row_table *table);

const char *row_table_file(const struct row_table *table);
const char *row_table_label(const struct row_table *table);

/* By its name, or its number from 1. A refusal lists the columns, and tells the user to correct
 * `flag`, such as "--value". */
rec_status row_table_column(struct row_table *table, const char *name, const char *flag,
                            struct row_column **column);
bool row_table_has_column(struct row_table *table, const char *name);

/* These three hold once the columns have been found. The second is the most that reading holds, and
 * the third says what was assumed in reading, or is empty. */
int64_t row_table_rows(const struct row_table *table);
int64_t row_table_reading_bytes(const struct row_table *table);
const char *row_table_note(const struct row_table *table);

/* Such as "stations.csv, column rain". */
const char *row_column_label(const struct row_column *column);

/* These two are as the file states them, or empty. */
const char *row_column_name(const struct row_column *column);
const char *row_column_unit(const struct row_column *column);

/* A rec_reader along one axis, whose context is a column. A missing value is NaN. */
rec_status row_column_read(void *column, const int64_t *start, const int64_t *count,
                           double *values);

#endif
