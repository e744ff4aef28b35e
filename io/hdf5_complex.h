/* Complex numbers in HDF5: records of two reals, named as h5py or MATLAB name them. */
#ifndef IO_HDF5_COMPLEX_H
#define IO_HDF5_COMPLEX_H

#include "io/dataset.h"

/* The bytes of each part; 0 for any other type. */
int hdf5_complex_part_bytes(hid_t type);

/* As a format's `read`, but its message is only the reason. */
rec_status hdf5_read_complex(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values);

#endif
