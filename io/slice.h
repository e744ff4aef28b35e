/* A part of an array, as NumPy writes it: [3, 10:50, ::-1]. */
#ifndef IO_SLICE_H
#define IO_SLICE_H

#include "base/error.h"
#include "io/axes.h"

/* Along one axis: the cells start + i * step, for i below count. */
struct range {
  int64_t start, step, count;
  bool is_index; /* one number, which removes the axis */
};

struct array_slice {
  struct range along[MOST_AXES];
};

/* `text` is in brackets, or empty for the whole array. `label` names the array in messages. */
rec_status slice_parse(struct array_slice *slice, const char *text, const struct axes *axes,
                       const char *label);

/* For the same array with its axes in reverse. */
struct array_slice slice_reversed(const struct array_slice *slice, int ndim);

bool is_same_slice(const struct array_slice *one, const struct array_slice *other, int ndim);

/* The number in the whole array of a cell of the slice. */
int64_t slice_locate(const struct array_slice *slice, const struct axes *whole, int64_t cell);

int64_t range_lowest(const struct range *range);

/* The cells from its lowest to its highest. */
int64_t range_span(const struct range *range);

#endif
