/* In place of this folder, in a bundle or a build without libnetcdf. netCDF-4 is still HDF5. */
#include "io/netcdf/format.h"

#define UNUSED __attribute__((unused))

static const char remedy[] = "this build has no libnetcdf; install it, and build again";

bool is_for_libnetcdf(UNUSED const char *path) { return false; }

static rec_status open_variable(struct dataset *dataset, UNUSED enum missing missing) {
  return BAD_INPUT("%s is classic netCDF, and %s, or convert the file with nccopy -4",
                   dataset->label, remedy);
}

static void close_variable(UNUSED struct dataset *dataset) {}

const struct format netcdf_format = {.open = open_variable, .close = close_variable};

rec_status prepare_netcdf_export(UNUSED const struct dataset *origin, UNUSED int64_t *bytes) {
  return BAD_INPUT("the output is netCDF, and %s, or write .h5", remedy);
}

rec_status export_netcdf(UNUSED struct output *output, UNUSED const char *leader,
                         const struct dataset *origin, UNUSED const char *box_unit) {
  return prepare_netcdf_export(origin, NULL);
}
