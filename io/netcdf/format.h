/* netCDF, through libnetcdf. That is loaded only for a file that needs it, since it brings libcurl
 * and some forty other libraries. */
#ifndef IO_NETCDF_FORMAT_H
#define IO_NETCDF_FORMAT_H

#include "io/output.h"

/* Whether this HDF5 file is netCDF-4, and holds nothing else. */
bool is_for_libnetcdf(const char *path);

/* Loads what an export needs, and adds the memory that it takes to *bytes. */
rec_status prepare_netcdf_export(const struct dataset *origin, int64_t *bytes);

/* As export_fits. Grids lie on the dimensions and coordinates of `origin`; if that has none, on
 * cells that fill the box, which is in `box_unit`. */
rec_status export_netcdf(struct output *output, const char *leader, const struct dataset *origin,
                         const char *box_unit);

#endif
