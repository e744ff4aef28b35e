/* What a FITS header says that bears on the model: a beam, and how far its grid is from a flat one.
 */
#ifndef IO_FITS_DESCRIPTION_H
#define IO_FITS_DESCRIPTION_H

#include "io/dataset.h"

/* Widths are in cells, along the axes of more than one cell, slowest first; 0 off the sky. */
struct stated_beam {
  struct phrase keywords; /* such as "BMAJ 0.03 deg"; empty if there is no beam */
  struct phrase obstacle; /* why `widths` cannot express it; or empty */
  int ndim;               /* 0 if there are no widths */
  double widths[3];       /* given an obstacle, of a round beam with the same area */
};

struct fits_description {
  struct stated_beam beam;
  char distortion[256]; /* empty if the cells are nearly equal and upright */
};

void fits_describe(const struct dataset *dataset, struct fits_description *description);

#endif
