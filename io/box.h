/* The box, where we and other programs put it in an HDF5 file. */
#ifndef IO_HDF5_BOX_H
#define IO_HDF5_BOX_H

#include "io/dataset.h"

void hdf5_find_box(const struct dataset *dataset, struct stated_box *box);

#endif
