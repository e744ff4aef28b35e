#include "io/slice.h"

#include "base/grid.h"

#include <stdlib.h>
#include <string.h>

/* One entry between commas: an index, START:STOP:STEP with any left out, or an ellipsis. */
struct entry {
  int64_t numbers[3];
  int colons;
  bool is_given[3], is_ellipsis;
};

/* Returns where the entry ends, or NULL if it is malformed. */
static const char *parse_entry(const char *text, struct entry *entry) {
  *entry = (struct entry){0};
  text += strspn(text, " ");
  if (strncmp(text, "...", 3) == 0) {
    entry->is_ellipsis = true;
    return text + 3 + strspn(text + 3, " ");
  }
  for (;; entry->colons++, text++) {
    char *end = NULL;
    const int64_t number = strtoll(text, &end, 10);
    entry->numbers[entry->colons] = greatest(-INT64_MAX / 4, least(number, INT64_MAX / 4));
    entry->is_given[entry->colons] = end != text;
    text = end + strspn(end, " ");
    if (*text != ':' || entry->colons == 2) {
      break;
    }
  }
  const bool has_zero_step = entry->is_given[2] && entry->numbers[2] == 0;
  return (entry->colons > 0 || entry->is_given[0]) && !has_zero_step ? text : NULL;
}

/* An index beyond the axis gives no cells. */
static struct range range_of(const struct entry *entry, int64_t side) {
  int64_t ends[2];
  for (int i = 0; i < 2; i++) {
    ends[i] = entry->numbers[i] + (entry->numbers[i] < 0 ? side : 0);
  }
  if (entry->colons == 0) {
    return (struct range){ends[0], 1, ends[0] >= 0 && ends[0] < side, true};
  }
  const int64_t step = entry->is_given[2] ? entry->numbers[2] : 1;
  const int64_t limits[] = {step > 0 ? 0 : -1, step > 0 ? side : side - 1};
  for (int i = 0; i < 2; i++) {
    ends[i] = entry->is_given[i] ? greatest(limits[0], least(ends[i], limits[1]))
                                 : limits[step > 0 ? i : 1 - i];
  }
  const int64_t length = step > 0 ? ends[1] - ends[0] : ends[0] - ends[1];
  const int64_t count = length > 0 ? (length - 1) / llabs(step) + 1 : 0;
  return (struct range){ends[0], count > 1 ? step : 1, count, false};
}

/* A comma may follow the last entry. */
static bool is_at_end(const char *at) {
  return *at == ']' || (*at == ',' && at[1 + strspn(at + 1, " ")] == ']');
}

rec_status slice_parse(struct array_slice *slice, const char *text, const struct axes *axes,
                       const char *label) {
  const struct phrase shape = integers_text(axes->shape, axes->ndim, "x");
  struct entry entries[MOST_AXES + 1];
  int count = 0;
  int ellipses = 0;
  for (const char *at = text; *at && !is_at_end(at) && count < COUNT_OF(entries); count++) {
    at = parse_entry(at + 1, &entries[count]);
    if (!at || (*at != ',' && *at != ']') || (ellipses += entries[count].is_ellipsis) > 1) {
      return BAD_INPUT("%s: that is not a slice; write it as NumPy does, such as [3,10:50,:]",
                       label);
    }
  }
  if (count - ellipses > axes->ndim) {
    return BAD_INPUT("%s: the array has the shape (%s); give at most one entry for each axis",
                     label, shape.text);
  }
  for (int i = 0; i < axes->ndim; i++) {
    slice->along[i] = (struct range){0, 1, axes->shape[i], false};
  }
  for (int i = 0, axis = 0; i < count; i++) {
    if (entries[i].is_ellipsis) {
      axis += axes->ndim - (count - 1);
      continue;
    }
    slice->along[axis] = range_of(&entries[i], axes->shape[axis]);
    if (slice->along[axis].count == 0) {
      return BAD_INPUT("%s: the slice takes no cell along axis %d of the shape (%s); count from 0",
                       label, axis, shape.text);
    }
    axis++;
  }
  return REC_OK;
}

struct array_slice slice_reversed(const struct array_slice *slice, int ndim) {
  struct array_slice reversed = {0};
  for (int i = 0; i < ndim; i++) {
    reversed.along[ndim - 1 - i] = slice->along[i];
  }
  return reversed;
}

bool is_same_slice(const struct array_slice *one, const struct array_slice *other, int ndim) {
  bool is_same = true;
  for (int i = 0; i < ndim; i++) {
    const struct range *a = &one->along[i];
    const struct range *b = &other->along[i];
    is_same = is_same && a->start == b->start && a->step == b->step && a->count == b->count;
  }
  return is_same;
}

int64_t slice_locate(const struct array_slice *slice, const struct axes *whole, int64_t cell) {
  int64_t place = 0;
  int64_t stride = 1;
  for (int i = whole->ndim - 1; i >= 0; stride *= whole->shape[i--]) {
    const struct range *range = &slice->along[i];
    place += (range->start + cell % range->count * range->step) * stride;
    cell /= range->count;
  }
  return place;
}

int64_t range_lowest(const struct range *range) {
  return range->start + least(0, (range->count - 1) * range->step);
}

int64_t range_span(const struct range *range) {
  return (range->count - 1) * llabs(range->step) + 1;
}
