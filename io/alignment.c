#include "io/alignment.h"

#include "io/coordinate.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Some of a dataset's stored axes, in the order in which they are seen. */
struct axis_list {
  int count, axis[MOST_AXES];
  struct phrase name[MOST_AXES];
};

static struct axis_list long_axes(const struct dataset *dataset, const struct axes *lengths) {
  struct axis_list list = {0};
  for (int i = 0; i < lengths->ndim; i++) {
    const int axis = dataset_stored_axis(dataset, i);
    if (lengths->shape[axis] != 1) {
      static struct location unused;
      if (dataset->format->name_axis) {
        list.name[list.count] = dataset->format->name_axis(dataset, axis, &unused);
      }
      list.axis[list.count++] = axis;
    }
  }
  return list;
}

static struct axis_list taken_axes(const struct dataset *dataset) {
  const struct axes taken = dataset_taken(dataset);
  return long_axes(dataset, &taken);
}

static int place_of(const struct phrase *name, const struct axis_list *list) {
  for (int i = 0; i < list->count && name->text[0]; i++) {
    if (strcasecmp(name->text, list->name[i].text) == 0) {
      return i;
    }
  }
  return -1;
}

static bool is_in_reverse(const struct axis_list *own, const struct axis_list *wanted) {
  bool is_reversed = own->count > 1 && place_of(&own->name[own->count - 1], wanted) >= 0;
  for (int i = 1; i < own->count; i++) {
    is_reversed =
        is_reversed && place_of(&own->name[i], wanted) < place_of(&own->name[i - 1], wanted);
  }
  return is_reversed;
}

/* Axes are matched from the last, so that one map of land serves for every time. */
static bool find_slice(const struct dataset *other, const struct dataset *data,
                       const struct axis_list *whole, struct array_slice *slice) {
  const struct axes stored = dataset_whole_layer(other);
  const struct axis_list own = long_axes(other, &stored);
  const int lacking = whole->count - own.count;
  *slice = other->slice;
  for (int i = 0; i < whole->count && lacking >= 0; i++) {
    const struct range *range = &data->slice.along[whole->axis[i]];
    const int axis = i < lacking ? -1 : own.axis[i - lacking];
    if (axis < 0 ? range->count > 1
                 : other->stored.shape[axis] != data->stored.shape[whole->axis[i]]) {
      return false;
    }
    if (axis >= 0) {
      slice->along[axis] = *range;
    }
  }
  return lacking >= 0;
}

rec_status follow_data(struct dataset *other, const struct dataset *data, bool follows_layer) {
  const struct axes stored = follows_layer ? data->stored : dataset_whole_layer(data);
  const struct axis_list own = taken_axes(other);
  const struct axis_list whole = long_axes(data, &stored);
  if (is_in_reverse(&own, &whole)) {
    other->is_transposed = !other->is_transposed;
    TRY(dataset_rearrange(other));
  }
  const bool is_ready = !is_same_file(other->location.file, data->location.file) &&
                        same_but_for_singletons(&other->seen, &data->seen);
  struct array_slice slice;
  if (!data->is_sliced || other->location.slice.text[0] || is_ready ||
      !find_slice(other, data, &whole, &slice) ||
      is_same_slice(&slice, &other->slice, other->stored.ndim)) {
    return REC_OK;
  }
  other->slice = slice;
  other->is_sliced = true;
  return dataset_rearrange(other);
}

static struct phrase names_text(const struct axis_list *list) {
  struct phrase text = {""};
  for (int i = 0; i < list->count; i++) {
    append(text.text, sizeof text.text, "%s%s", i ? ", " : "", list->name[i].text);
  }
  return text;
}

static rec_status compare_values(const struct dataset *other, const struct coordinate *own,
                                 const struct coordinate *wanted) {
  const int64_t cell = coordinate_first_difference(wanted, own);
  if (cell < 0) {
    return REC_OK;
  }
  const bool is_flipped = coordinate_step(own) * coordinate_step(wanted) < 0;
  return BAD_INPUT("%s is not on the data's grid: its %s is %.9g at cell %lld, where their %s is "
                   "%.9g; %s",
                   other->label, own->name.text, own->values[cell], (long long)cell,
                   wanted->name.text, wanted->values[cell],
                   is_flipped ? "it runs the other way, so reverse that axis by a slice with ::-1"
                              : "resample it, as with xarray's interp_like");
}

/* Sets *are_stated if both have a coordinate there. */
static rec_status compare_axis(const struct dataset *other, int other_axis,
                               const struct dataset *data, int data_axis, bool *are_stated) {
  struct coordinate own = {0};
  struct coordinate wanted = {0};
  rec_status status = coordinate_read(&own, other, other_axis);
  status = status ? status : coordinate_read(&wanted, data, data_axis);
  *are_stated = own.values && wanted.values;
  status = status || !*are_stated ? status : compare_values(other, &own, &wanted);
  free(own.values);
  free(wanted.values);
  return status;
}

rec_status check_aligned(struct dataset *other, const struct dataset *data) {
  if (other->format == data->format && data->format->check_aligned) {
    TRY(data->format->check_aligned(data, other));
  }
  const struct axis_list own = taken_axes(other);
  const struct axis_list wanted = taken_axes(data);
  bool is_unproven = false;
  bool is_out_of_order = false;
  for (int i = 0; i < own.count; i++) {
    is_out_of_order = is_out_of_order || (place_of(&own.name[i], &wanted) >= 0 &&
                                          strcasecmp(own.name[i].text, wanted.name[i].text) != 0);
  }
  for (int i = 0; i < own.count && own.count == wanted.count && !is_out_of_order; i++) {
    bool are_stated = false;
    TRY(compare_axis(other, own.axis[i], data, wanted.axis[i], &are_stated));
    is_unproven = is_unproven || (!are_stated && own.name[i].text[0] && wanted.name[i].text[0] &&
                                  strcasecmp(own.name[i].text, wanted.name[i].text) != 0);
  }
  if (is_out_of_order || (is_unproven && is_same_file(other->location.file, data->location.file))) {
    return BAD_INPUT("%s has the dimensions (%s), but the data have (%s); save it with theirs, as "
                     "with xarray's transpose or rename",
                     other->label, names_text(&own).text, names_text(&wanted).text);
  }
  if (is_unproven) {
    dataset_add_note(other, "its dimensions (%s) are taken to be the data's (%s), in that order",
                     names_text(&own).text, names_text(&wanted).text);
  }
  return REC_OK;
}

/* The part of its label between the file and the slice. */
static struct phrase name_in_file(const struct dataset *dataset) {
  const char *name = dataset->label + strlen(dataset->location.file);
  struct phrase phrase = {""};
  append(phrase.text, sizeof phrase.text, "%.*s",
         (int)(strlen(name) - strlen(dataset->location.slice.text)), name);
  return phrase;
}

bool is_same_array(const struct dataset *one, const struct dataset *other) {
  return is_same_file(one->location.file, other->location.file) &&
         strcmp(name_in_file(one).text, name_in_file(other).text) == 0 &&
         (!one->is_complex || one->part == other->part) &&
         is_same_slice(&one->slice, &other->slice, one->stored.ndim);
}
