/* The shape of an array in C order, and blocks of it. */
#ifndef IO_AXES_H
#define IO_AXES_H

#include <stdbool.h>
#include <stdint.h>

enum { MOST_AXES = 32 }; /* as in HDF5 */

struct axes {
  int ndim;
  int64_t shape[MOST_AXES];
};

struct axes without_singletons(const struct axes *axes);
struct axes reversed_axes(const struct axes *axes);
bool same_but_for_singletons(const struct axes *one, const struct axes *other);

/* Or INT64_MAX, if there are more. */
int64_t count_cells(const struct axes *axes);

/* For a block whose cells are consecutive: returns how many, and sets the first's number. */
int64_t flatten_block(const struct axes *axes, const int64_t *start, const int64_t *count,
                      int64_t *first);

/* The inverse, for consecutive cells that fill a box. */
void unflatten_block(const struct axes *axes, int64_t first, int64_t cells, int64_t *start,
                     int64_t *count);

#endif
