/* World coordinates for a grid that was placed among points. */
#ifndef IO_FITS_PLACEMENT_H
#define IO_FITS_PLACEMENT_H

#include "io/fits/header.h"

/* For the image at which the file stands, whose first axes are the grid's. They come from the
 * attributes "box", "origin" and "centre" of `root`; without an origin there are none. */
void write_placement(fitsfile *file, hid_t root, const struct axes *grid, int *status);

#endif
