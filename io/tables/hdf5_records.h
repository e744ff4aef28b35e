/* A table that is a compound HDF5 dataset, as NumPy's records and our own /bands are saved. */
#ifndef IO_TABLES_HDF5_RECORDS_H
#define IO_TABLES_HDF5_RECORDS_H

#include "io/tables/table.h"

/* Reads the one at origin->location, or for a default that is missing the file's only one, and adds
 * its name to origin->label. If there is none, the table is left without numbers. */
rec_status table_read_records(struct table *table, struct dataset *origin);

#endif
