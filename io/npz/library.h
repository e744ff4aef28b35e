/* libzip, which is loaded only for a file that needs it, since it brings OpenSSL. */
#ifndef IO_NPZ_LIBRARY_H
#define IO_NPZ_LIBRARY_H

#include "base/error.h"
#include "io/npz/functions.h"

extern const struct zip_functions *libzip; /* once it is loaded */

/* The first call adds the memory that the library takes to *bytes. */
rec_status libzip_load(int64_t *bytes);

#endif
