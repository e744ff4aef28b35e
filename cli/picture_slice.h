/* The part of the grid that --plot shows. */
#ifndef CLI_PICTURE_SLICE_H
#define CLI_PICTURE_SLICE_H

#include "cli/job.h"
#include "plot/sheet.h"

/* The middle of a cube along one axis, or a whole map; thinned to fit an image. */
struct slice {
  struct job *job;
  int across; /* the axis that is cut, or -1 */
  int axes[2], sides[2];
  int64_t strides[2];
  struct image *image;
  struct dataset *data; /* to show in place of the grid, except where that is NaN; or NULL */
};

#endif
