/* What an HDF5 file says about a dataset. These are members of hdf5_format. */
#ifndef IO_HDF5_ATTRIBUTES_H
#define IO_HDF5_ATTRIBUTES_H

#include "io/dataset.h"

int64_t hdf5_numbers(const struct dataset *dataset, const char *group, const char *name,
                     double *numbers, int most);
struct phrase hdf5_text(const struct dataset *dataset, const char *group, const char *name);

/* By the first dimension scale that is attached to it. */
struct phrase hdf5_name_axis(const struct dataset *dataset, int axis, struct location *coordinate);

#endif
