/* A binary or ASCII FITS table of any length. */
#ifndef IO_FITS_ROWS_H
#define IO_FITS_ROWS_H

#include "io/tables/row_source.h"

/* Leaves the table unclaimed if its location is not, and cannot mean, a FITS table. */
rec_status fits_rows_open(struct row_table *table);

#endif
