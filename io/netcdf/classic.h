/* libnetcdf reads zeros beyond the end of a classic file, and does not say where its data lie. */
#ifndef IO_NETCDF_CLASSIC_H
#define IO_NETCDF_CLASSIC_H

#include "io/netcdf/functions.h"

#include <stdint.h>

/* The size of this open file if no space in it is spare; 0 for netCDF-4, which HDF5 checks. */
int64_t least_classic_bytes(const struct netcdf_functions *nc, int root);

#endif
