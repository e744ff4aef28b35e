#include "io/npz/library.h"

#include "io/modules.h"

enum { LIBRARY_BYTES = 4 << 20 }; /* a measured upper bound */

const struct zip_functions *libzip;

rec_status libzip_load(int64_t *bytes) {
  if (!libzip) {
    libzip = load_functions("zip", ".npz");
    *bytes += LIBRARY_BYTES;
  }
  return libzip ? REC_OK : REC_SYSTEM_FAILURE;
}
