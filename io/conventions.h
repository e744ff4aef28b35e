/* What the attributes of the CF conventions say of a dataset's values: their unit, how they are
 * packed, and which are missing. Neither HDF5 nor libnetcdf applies them. */
#ifndef IO_CONVENTIONS_H
#define IO_CONVENTIONS_H

#include "io/dataset.h"

/* It needs the dataset's `element`, and comes before any fill value is added to its gaps. */
rec_status conventions_read(struct dataset *dataset, enum missing missing);

#endif
