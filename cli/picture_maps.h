/* The maps that --plot shows. */
#ifndef CLI_PICTURE_MAPS_H
#define CLI_PICTURE_MAPS_H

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

/* Chooses the slice, and fills as many zeroed maps as picture_map_count gives. All processes call
 * it together. */
rec_status gather_maps(struct job *job, struct map *maps, struct slice *slice);

#endif
