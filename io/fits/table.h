/* A binary or ASCII table in a FITS file. */
#ifndef IO_FITS_TABLE_H
#define IO_FITS_TABLE_H

#include "io/tables/table.h"

/* Reads the one at origin->location, and adds its name to origin->label. If that place is an image
 * or nothing, the table is left without numbers. */
rec_status table_read_fits(struct table *table, struct dataset *origin);

#endif
