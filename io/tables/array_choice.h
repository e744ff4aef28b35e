/* Which arrays of an HDF5, netCDF or .npz file are the table. */
#ifndef IO_TABLES_ARRAY_CHOICE_H
#define IO_TABLES_ARRAY_CHOICE_H

#include "io/tables/row_source.h"

/* Opens records, or a group with an array for each column. For a 2D array it only sets the table's
 * location, and leaves it unclaimed. */
rec_status choose_arrays(struct row_table *table, const struct format *format);

#endif
