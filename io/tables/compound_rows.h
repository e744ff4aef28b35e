/* A compound HDF5 dataset of any length, as astropy, PyTables and h5py save a table. */
#ifndef IO_TABLES_COMPOUND_ROWS_H
#define IO_TABLES_COMPOUND_ROWS_H

#include "io/tables/row_source.h"

rec_status compound_rows_open(struct row_table *table);

#endif
