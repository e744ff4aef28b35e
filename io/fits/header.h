/* The keywords of the unit at which a FITS file stands. */
#ifndef IO_FITS_HEADER_H
#define IO_FITS_HEADER_H

#include "io/dataset.h"

#include <fitsio.h>

/* Such as CDELT1, or with a second axis CD1_2. */
struct phrase key_for(const char *stem, int first, int second);

/* Empty if it is absent. */
struct phrase header_text(fitsfile *file, const char *key);
double header_number(fitsfile *file, const char *key, double otherwise);

/* Of a table's column, counted from 0. The second is how many real numbers each row has in it, and
 * 0 if it holds anything else. */
struct phrase column_name(fitsfile *file, int column);
int64_t column_width(fitsfile *file, int column);

rec_status open_fits(const struct dataset *dataset, fitsfile **file);

/* The message for a CFITSIO status. */
rec_status fits_failure(const struct dataset *dataset, int status);

/* CFITSIO's buffers, and a gzipped file, which it inflates whole. */
int64_t fits_reading_bytes(fitsfile *file);

/* What an open dataset's handle points to. */
struct image {
  fitsfile *file;
  struct tiles {
    int axis;           /* the slowest stored one along which a tile is long; -1 if uncompressed */
    int64_t depth;      /* of a tile along it */
    int64_t stride;     /* the cells in one step along it */
    int64_t first, end; /* of the cells in `layer` */
    double *layer;
  } tiles;
};

/* What is read of the axis that NAXISn numbers so; one cell of any beyond those. */
static inline struct range range_along(const struct dataset *dataset, int number) {
  const int axis = dataset->stored.ndim - number;
  return axis < 0 ? (struct range){.step = 1, .count = 1} : dataset->slice.along[axis];
}

static inline fitsfile *file_of(const struct dataset *dataset) {
  return ((const struct image *)dataset->handle)->file;
}

#endif
