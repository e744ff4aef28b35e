/* Where the grid lies among the points. */
#ifndef CLI_PLACEMENT_H
#define CLI_PLACEMENT_H

#include "cli/flag_line.h"
#include "cli/job.h"

/* Chooses what is left of the shape, the box and the origin. All processes call it together. */
rec_status job_place_grid(struct job *job);

enum placement {
  PLACED_NOWHERE, /* there is neither a table nor an --origin */
  PLACED_IN_COORDINATES,
  PLACED_ON_TANGENT_PLANE,
  PLACED_IN_COMOVING_SPACE
};

enum placement placement_of(const struct job *job);

/* The right ascension and declination at which the plane touches; false if there is none. */
bool tangent_point(const struct job *job, double centre[2]);

/* Of the box and the origin; or empty. */
const char *unit_of_box(const struct job *job);

/* Between commas, with every digit. */
struct phrase numbers_text(const double *numbers, int count);

/* The flags that give this grid again: all of them, or only those that the points chose. */
void add_grid_flags(struct flag_line *line, const struct job *job, bool only_chosen);

#endif
