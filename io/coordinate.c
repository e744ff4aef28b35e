#include "io/coordinate.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_VALUES = 1 << 28 };

/* CF knows one by its unit, degrees_east in any of six spellings. Many files go by the name. */
static bool is_angle(const struct coordinate *coordinate, const char *standard_name,
                     const char *direction, const char *name) {
  const char *unit = coordinate->unit.text;
  if (*unit && strncasecmp(unit, "deg", 3) != 0) {
    return false;
  }
  const char *suffix = strncasecmp(unit, "degree", 6) == 0 ? unit + 6 + strspn(unit + 6, "s_") : "";
  const char *own = coordinate->name.text;
  return strcasecmp(suffix, direction) == 0 || strcasecmp(suffix, (char[]){*direction, 0}) == 0 ||
         strstr(standard_name, name) || strcasecmp(own, name) == 0 ||
         (strlen(own) == 3 && strncasecmp(own, name, 3) == 0);
}

static rec_status read_values(struct coordinate *coordinate, struct dataset *source,
                              const struct range *range) {
  append(coordinate->name.text, sizeof coordinate->name.text, "%s",
         strrchr(source->location.dataset, '/') + 1);
  coordinate->unit = source->unit;
  const struct phrase standard_name = source->format->text(source, NULL, "standard_name");
  coordinate->is_longitude = is_angle(coordinate, standard_name.text, "east", "longitude");
  coordinate->is_latitude = is_angle(coordinate, standard_name.text, "north", "latitude");
  source->slice.along[0] = *range;
  source->is_sliced = true;
  TRY(dataset_rearrange(source));
  coordinate->values = malloc(sizeof(double) * (size_t)range->count);
  return coordinate->values ? dataset_read_all(source, coordinate->values)
                            : NO_MEMORY(source->label);
}

rec_status coordinate_read(struct coordinate *coordinate, const struct dataset *dataset, int axis) {
  const struct range *range = &dataset->slice.along[axis];
  *coordinate = (struct coordinate){.count = range->count};
  struct location location = {0};
  if (dataset->format->name_axis) {
    coordinate->dimension = dataset->format->name_axis(dataset, axis, &location);
  }
  if (!location.file[0] || range->count < 1 || range->count > MOST_VALUES) {
    return REC_OK;
  }
  static struct dataset source;
  source = (struct dataset){0};
  rec_status status = dataset_open(&source, &location, MISSING_NONE);
  if (status == REC_OK && source.stored.ndim == 1 && source.cells == dataset->stored.shape[axis]) {
    status = read_values(coordinate, &source, range);
  }
  dataset_close(&source);
  if (status != REC_OK) {
    free(coordinate->values);
    coordinate->values = NULL;
  }
  return status == REC_BAD_INPUT ? REC_OK : status; /* such as labels that are text */
}

/* The shorter way round, for longitudes. */
static double distance(const struct coordinate *coordinate, double from, double to) {
  return coordinate->is_longitude ? remainder(to - from, 360) : to - from;
}

double coordinate_step(const struct coordinate *coordinate) {
  double length = 0;
  for (int64_t i = 1; i < coordinate->count; i++) {
    length += distance(coordinate, coordinate->values[i - 1], coordinate->values[i]);
  }
  return length / (double)(coordinate->count - 1);
}

/* A hundredth of a cell, and the rounding of single precision, within a quarter. */
static double tolerance_of(const struct coordinate *coordinate) {
  double largest = 0;
  bool is_single = true;
  for (int64_t i = 0; i < coordinate->count; i++) {
    largest = fmax(largest, fabs(coordinate->values[i]));
    is_single = is_single && (float)coordinate->values[i] == coordinate->values[i];
  }
  const double cell = fabs(coordinate_step(coordinate));
  return fmin(cell / 4, cell / 100 + (is_single ? FLT_EPSILON * largest : 0));
}

bool coordinate_is_even(const struct coordinate *coordinate) {
  const double step = coordinate_step(coordinate);
  const double tolerance = tolerance_of(coordinate);
  bool is_even = step != 0;
  for (int64_t i = 0; i < coordinate->count && is_even; i++) {
    const double on_line = coordinate->values[0] + step * (double)i;
    is_even = fabs(distance(coordinate, on_line, coordinate->values[i])) <= tolerance;
  }
  return is_even;
}

static double metres_in(const char *unit) {
  static const struct {
    const char *names;
    double metres;
  } lengths[] = {{" km kilometer kilometers kilometre kilometres ", 1e3},
                 {" m meter meters metre metres ", 1},
                 {" cm ", 1e-2},
                 {" mm ", 1e-3},
                 {" um micron microns ", 1e-6},
                 {" nm ", 1e-9},
                 {" ft foot feet ", 0.3048}};
  struct phrase word = {""};
  append(word.text, sizeof word.text, " %s ", unit);
  for (int i = 0; i < COUNT_OF(lengths); i++) {
    if (strstr(lengths[i].names, word.text)) {
      return lengths[i].metres;
    }
  }
  return 0;
}

double coordinate_in_units_of(const struct coordinate *coordinate, const struct coordinate *other) {
  if (metres_in(coordinate->unit.text) > 0 && metres_in(other->unit.text) > 0) {
    return metres_in(coordinate->unit.text) / metres_in(other->unit.text);
  }
  return strcmp(coordinate->unit.text, other->unit.text) == 0;
}

int64_t coordinate_first_difference(const struct coordinate *coordinate,
                                    const struct coordinate *other) {
  const double known = coordinate_in_units_of(other, coordinate);
  const double factor = known > 0 ? known : 1;
  const double tolerance = fmax(tolerance_of(coordinate), factor * tolerance_of(other));
  for (int64_t i = 0; i < coordinate->count; i++) {
    if (fabs(distance(coordinate, coordinate->values[i], factor * other->values[i])) > tolerance) {
      return i;
    }
  }
  return -1;
}
