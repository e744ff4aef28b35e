/* A table whose columns are datasets, or lie side by side in a 2D one. */
#ifndef IO_TABLES_ARRAY_ROWS_H
#define IO_TABLES_ARRAY_ROWS_H

#include "io/tables/row_source.h"

/* The table's location is a 2D array. */
rec_status array_rows_open(struct row_table *table);

/* It is a group, and the fields have the names of its datasets. */
rec_status group_rows_open(struct row_table *table);

#endif
