/* All of reconstruct-zip.so, which is linked to libzip so that the program need not be. */
#include "io/npz/functions.h"

#define ENTRY(name) .name = zip_##name,
const struct zip_functions reconstruct_zip = {ZIP_FUNCTIONS(ENTRY)};
