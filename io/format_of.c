/* Tells the formats that we read apart. */
#include "io/dataset.h"

#include "io/netcdf/format.h"

#include <string.h>

const struct format *format_of(const char *path) {
  char start[10];
  if (read_start(path, start, sizeof start) == 0) {
    return NULL;
  }
  if (memcmp(start, "\x93NUMPY", 6) == 0) {
    return &npy_format;
  }
  if (memcmp(start, "PK\3\4", 4) == 0) {
    return &npz_format;
  }
  const bool is_gzip = memcmp(start, "\x1f\x8b", 2) == 0;
  if (strcmp(start, "SIMPLE  =") == 0 ||
      (is_gzip && (strcasestr(path, ".fit") || strcasestr(path, ".fts")))) {
    return &fits_format;
  }
  if (memcmp(start, "CDF", 3) == 0 && start[3] && strchr("\1\2\5", start[3])) {
    return &netcdf_format;
  }
  if (!is_hdf5_file(path)) {
    return NULL;
  }
  return is_for_libnetcdf(path) ? &netcdf_format : &hdf5_format;
}
