/* Carries an input's world coordinates over to an image of the output. */
#ifndef IO_FITS_CARRY_H
#define IO_FITS_CARRY_H

#include "io/fits/header.h"

/* Into the header at which `file` stands, for the slice that was read. As CFITSIO's own functions,
 * it does nothing once *status is set. */
void carry_coordinates(fitsfile *file, const struct dataset *origin, int *status);

#endif
