/* The arrays that an HDF5 file holds. */
#ifndef IO_HDF5_ARRAYS_H
#define IO_HDF5_ARRAYS_H

#include "io/dataset.h"

/* h5py and MATLAB save complex numbers as records too, which do not count. */
bool holds_records(hid_t dataset);

/* h5py stores booleans as an enumeration. */
static inline bool is_number_class(H5T_class_t class) {
  return class == H5T_FLOAT || class == H5T_INTEGER || class == H5T_ENUM;
}

/* A member of hdf5_format. */
rec_status hdf5_list_arrays(const char *path, array_visitor visit, void *context, int64_t *bytes);

#endif
