/* What the buffers of a table of points depend on. The struct has no padding. */
#ifndef MODEL_POINTS_LAYOUT_H
#define MODEL_POINTS_LAYOUT_H

#include <stdint.h>

/* How the channels at a point follow from the grid's components there. */
enum sight {
  SIGHT_PLAIN,  /* each is one of them */
  SIGHT_RADIAL, /* one channel: the component away from an observer */
  SIGHT_TURNED  /* two: turned from a tangent plane's axes to the sky's own north and east */
};

struct point_layout {
  int64_t rows; /* 0 if there is no table */
  int64_t room; /* for this rank's points, and at least 1 */
  int sight;    /* enum sight */
  int columns;  /* of data, noise and mask, that are kept in the points' order */
};

#endif
