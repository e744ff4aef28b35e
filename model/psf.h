/* A point-spread function, as an image with the grid's cells and its centre at shape / 2. */
#ifndef MODEL_PSF_H
#define MODEL_PSF_H

#include "engine/workspace.h"

struct psf {
  double *values; /* with a sum of 1; NULL for none */
  int64_t shape[3], cells;
  double peak;        /* the sum of their sizes, which no factor on a mode exceeds */
  double centroid[3]; /* in cells from the centre */
  bool has_negatives;
};

/* Replaces what was there, unless it fails. NULL `values` remove it. */
rec_status psf_set(struct psf *psf, const char *label, const struct grid *grid,
                   const int64_t *shape, const double *values);

/* Onto the periodic grid, with its centre in cell 0. */
void psf_place(const struct psf *psf, struct workspace *workspace, const struct vector *cells);

#endif
