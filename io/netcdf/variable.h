/* A variable of a netCDF file, as a dataset. */
#ifndef IO_NETCDF_VARIABLE_H
#define IO_NETCDF_VARIABLE_H

#include "io/netcdf/library.h"

/* The handle of a dataset in netcdf_format. */
struct open_variable {
  int root;
  bool is_open;
  struct variable variable;
  bool has_no_fill; /* so that libnetcdf leaves the buffer as it is where nothing was written */
};

#endif
