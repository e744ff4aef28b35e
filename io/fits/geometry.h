/* What a FITS image's header says of its box, and whether two images lie on one grid. */
#ifndef IO_FITS_GEOMETRY_H
#define IO_FITS_GEOMETRY_H

#include "io/dataset.h"

void fits_find_box(const struct dataset *dataset, struct stated_box *box);

rec_status fits_check_aligned(const struct dataset *dataset, const struct dataset *other);

#endif
