#include "io/conventions.h"

#include <math.h>
#include <strings.h>

static int64_t numbers_of(const struct dataset *dataset, const char *name, double *numbers,
                          int most) {
  return dataset->format->numbers(dataset, NULL, name, numbers, most);
}

/* An attribute is often a double where the cells hold its rounded value. */
static double as_stored(const struct dataset *dataset, double value) {
  const bool is_single = dataset->element.kind == 'f' && dataset->element.bytes == sizeof(float);
  return is_single ? (float)value : as_unsigned(dataset, value);
}

static rec_status read_declared_gaps(struct dataset *dataset) {
  static const char *const names[] = {"_FillValue", "missing_value"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    const int room = MOST_DECLARED - dataset->gaps.count;
    double values[MOST_DECLARED];
    const int64_t count = numbers_of(dataset, names[i], values, room);
    if (count < 0 || count > room) {
      return BAD_INPUT("%s: its attribute %s is not a few numbers; correct or remove it",
                       dataset->label, names[i]);
    }
    for (int j = 0; j < count; j++) {
      gaps_add_marker(&dataset->gaps, as_stored(dataset, values[j]), names[i]);
    }
  }
  return REC_OK;
}

static bool can_be_stored(const struct dataset *dataset, double value) {
  if (dataset->element.kind == 'f') {
    return as_stored(dataset, value) == value;
  }
  const double range = ldexp(1, 8 * dataset->element.bytes);
  const bool is_signed = dataset->element.kind == 'i';
  return value == floor(value) && value >= (is_signed ? -range / 2 : 0) &&
         value <= (is_signed && dataset->unsigned_range == 0 ? range / 2 : range) - 1;
}

/* Limits apply to the stored numbers. One that no such number equals may be of the unpacked values,
 * and netCDF's other readers ignore it. */
static bool read_limits(struct dataset *dataset, const char *name, double *limits, int wanted) {
  const int64_t count = numbers_of(dataset, name, limits, wanted);
  bool is_usable = count == wanted;
  for (int i = 0; i < wanted && is_usable; i++) {
    is_usable = can_be_stored(dataset, limits[i]);
    limits[i] = as_unsigned(dataset, limits[i]);
  }
  if (count != 0 && !is_usable) {
    dataset_add_note(dataset, "its attribute %s does not suit the stored type, and is ignored",
                     name);
  }
  return is_usable;
}

static void read_valid_range(struct dataset *dataset) {
  static const char *const names[] = {"valid_min", "valid_max"};
  double limits[2];
  const bool has_range = read_limits(dataset, "valid_range", limits, 2);
  for (int i = 0; i < 2; i++) {
    if (has_range || read_limits(dataset, names[i], &limits[i], 1)) {
      gaps_add_limit(&dataset->gaps, i == 0 ? MARKS_BELOW : MARKS_ABOVE, limits[i],
                     has_range ? "valid_range" : names[i]);
    }
  }
}

rec_status conventions_read(struct dataset *dataset, enum missing missing) {
  dataset->unit = dataset->format->text(dataset, NULL, "units");
  if (dataset->element.kind == 'i' &&
      strcasecmp(dataset->format->text(dataset, NULL, "_Unsigned").text, "true") == 0) {
    dataset->unsigned_range = ldexp(1, 8 * dataset->element.bytes);
  }
  dataset->gaps.is_bytes = dataset->element.bytes == 1;
  dataset->gaps.missing = missing;
  if (missing != MISSING_NONE) {
    TRY(read_declared_gaps(dataset));
    read_valid_range(dataset);
  }
  const int64_t scales = numbers_of(dataset, "scale_factor", &dataset->scale, 1);
  const int64_t offsets = numbers_of(dataset, "add_offset", &dataset->offset, 1);
  if (scales < 0 || scales > 1 || offsets < 0 || offsets > 1) {
    return BAD_INPUT("%s: its attribute scale_factor or add_offset is not one number; correct or "
                     "remove it",
                     dataset->label);
  }
  return REC_OK;
}
