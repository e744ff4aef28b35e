/* Several grids or numbers in one flag, between commas: g1.fits,g2.fits or a.h5:/g[0],a.h5:/g[1].
 */
#ifndef IO_LOCATION_LIST_H
#define IO_LOCATION_LIST_H

#include "io/location.h"

/* How long the first entry is. A comma is part of it if it lies in a slice, in the name of a file
 * that exists, or in a dataset's name with no file after it. */
size_t first_entry_length(const char *text);

#endif
