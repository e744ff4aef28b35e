/* All of reconstruct-netcdf.so, which is linked to libnetcdf so that the program need not be. */
#include "io/netcdf/functions.h"

#define ENTRY(name) .name = nc_##name,
const struct netcdf_functions reconstruct_netcdf = {NETCDF_FUNCTIONS(ENTRY)};
