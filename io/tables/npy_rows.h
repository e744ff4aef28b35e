/* A structured array in a .npy file. */
#ifndef IO_TABLES_NPY_ROWS_H
#define IO_TABLES_NPY_ROWS_H

#include "io/tables/row_source.h"

/* Leaves the table unclaimed if the array is not structured. */
rec_status npy_rows_open(struct row_table *table);

#endif
