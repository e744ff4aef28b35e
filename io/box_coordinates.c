#include "io/box_sources.h"

#include "io/coordinate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define DOUBT(box, ...) append((box)->doubt.text, sizeof((box)->doubt.text), __VA_ARGS__)

static double cosine(double degrees) { return cos(degrees * M_PI / 180); }

/* A degree of longitude is cos(latitude) degrees of arc. */
static void flatten_globe(const struct coordinate *latitude, int across, struct stated_box *box,
                          char *note, size_t size) {
  const double ends[] = {latitude->values[0], latitude->values[latitude->count - 1]};
  const double middle = (ends[0] + ends[1]) / 2;
  const double widest = ends[0] * ends[1] < 0 ? 1 : fmax(cosine(ends[0]), cosine(ends[1]));
  box->sides[across] *= cosine(middle);
  box->unit = (struct phrase){"degrees of arc"};
  append(note, size,
         "longitude and latitude are taken as a flat map, whose cells all have the width of those "
         "at latitude %.4g (cos = %.3f); the true widths are %.2f to %.2f of that",
         middle, cosine(middle), fmin(cosine(ends[0]), cosine(ends[1])) / cosine(middle),
         widest / cosine(middle));
}

static void measure(const struct coordinate *axes, int count, struct stated_box *box, char *note,
                    size_t size) {
  bool has_any = false;
  for (int i = 0; i < count; i++) {
    has_any = has_any || axes[i].values;
  }
  if (!has_any) {
    return;
  }
  struct stated_box found = {count, .origin = {"the coordinates"}, .is_of_slice = true};
  for (int i = 0; i < count; i++) {
    if (!axes[i].values) {
      DOUBT(box, "its axis %.30s has no coordinate of numbers", axes[i].dimension.text);
      return;
    }
    if (!coordinate_is_even(&axes[i])) {
      DOUBT(box, "its coordinate %.30s is not evenly spaced", axes[i].name.text);
      return;
    }
    found.sides[i] = fabs(coordinate_step(&axes[i])) * (double)axes[i].count;
    append(found.origin.text, sizeof found.origin.text, "%s %s", i ? "," : "", axes[i].name.text);
  }
  for (int across = 0; count == 2 && across < 2; across++) {
    if (axes[across].is_longitude && axes[1 - across].is_latitude) {
      *box = found;
      flatten_globe(&axes[1 - across], across, box, note, size);
      return;
    }
  }
  const struct coordinate *last = &axes[count - 1];
  found.unit = last->unit;
  for (int i = 0; i < count; i++) {
    found.sides[i] *= coordinate_in_units_of(&axes[i], last);
    if (found.sides[i] == 0) {
      static const char hint[] = " (FILE:NAME[0,:,:] is one map)";
      DOUBT(box, "its coordinates %.27s and %.27s are not in one unit", axes[i].name.text,
            last->name.text);
      if (count == 3 && strlen(box->doubt.text) + sizeof hint <= sizeof box->doubt.text) {
        DOUBT(box, "%s", hint);
      }
      return;
    }
  }
  *box = found;
}

rec_status box_from_coordinates(const struct dataset *dataset, struct stated_box *box, char *note,
                                size_t size) {
  struct coordinate axes[3];
  int count = 0;
  rec_status status = REC_OK;
  const int ndim = without_singletons(&dataset->seen).ndim;
  if (ndim < 2 || ndim > COUNT_OF(axes)) {
    return REC_OK;
  }
  for (int i = 0; i < dataset->stored.ndim && status == REC_OK; i++) {
    const int axis = dataset_stored_axis(dataset, i);
    if (dataset->slice.along[axis].count > 1) {
      status = coordinate_read(&axes[count++], dataset, axis);
    }
  }
  if (status == REC_OK) {
    measure(axes, count, box, note, size);
  }
  while (count > 0) {
    free(axes[--count].values);
  }
  return status;
}
