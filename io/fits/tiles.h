/* A tile-compressed image, read a layer of tiles at a time so that each is decoded once. */
#ifndef IO_FITS_TILES_H
#define IO_FITS_TILES_H

#include "io/fits/header.h"

/* Sets the image's `tiles`, and adds what they need to the dataset's `reading_bytes`. */
rec_status tiles_inspect(struct dataset *dataset);

/* The cells are consecutive. */
rec_status tiles_read(struct dataset *dataset, int64_t first, int64_t cells, double *values);

#endif
