/* The points that --plot shows. All processes call these together, with the set selected. */
#ifndef CLI_PICTURE_POINTS_H
#define CLI_PICTURE_POINTS_H

#include "cli/picture_slice.h"

/* A table's rows, or of a long one a row from each `stride` in turn. */
struct shown_points {
  int64_t count, stride;
  struct dot *each; /* with a NaN if it is not on the slice */
  int *in_pixel;    /* room to count them in an image */
};

/* What those hold. */
int64_t shown_points_bytes(const struct data_set *set);

/* How many of the set's points lie within a cell of the middle of a cube's slice. */
rec_status count_points_near(const struct slice *slice, int64_t *count);

/* They must be freed whether or not this succeeds. */
rec_status locate_points(const struct slice *slice, const struct data_set *set,
                         struct shown_points *points);
void shown_points_free(struct shown_points *points);

/* A component's two zeroed maps: a dot for each point, or of many their means in pixels. */
rec_status fill_point_maps(const struct slice *slice, const struct data_set *set, int component,
                           const struct shown_points *points, struct map *data,
                           struct map *residual);

/* Adds up to `most` of them, evenly through the table. Returns how many there were to take. */
int64_t add_dots(const struct shown_points *points, int most, struct dots *dots);

#endif
