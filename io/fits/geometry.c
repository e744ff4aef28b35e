#include "io/fits/geometry.h"

#include "io/fits/coordinates.h"

#include <math.h>
#include <string.h>

static const double most_offset = 0.1; /* in cells, between grids that are the same */

/* As our own outputs state it. */
static bool read_own_box(const struct dataset *dataset, struct stated_box *box) {
  while (box->count < 3 &&
         (box->sides[box->count] =
              header_number(file_of(dataset), key_for("RECBOX", box->count + 1, 0).text, 0)) > 0) {
    box->count++;
  }
  if (box->count > 0) {
    box->origin = (struct phrase){"the keywords RECBOXn"};
  }
  return box->count > 0;
}

static void measure_box(const struct coordinates *coordinates, struct stated_box *box) {
  struct stated_box found = {
      .origin = {"the world coordinates"}, .unit = coordinates->units[0], .is_of_slice = true};
  struct phrase units_differ = {"its axes are not all in one stated unit:"};
  bool has_one_unit = found.unit.text[0];
  double centre[3];
  centre_of(coordinates, centre);
  for (int i = coordinates->ndim - 1; i >= 0; i--) {
    const char *unit = coordinates->units[i].text;
    const double side = cell_size_at(coordinates, centre, i) * (double)coordinates->ranges[i].count;
    if (!(side > 0 && isfinite(side))) {
      box->doubt = (struct phrase){"the centre of the image has no place on the sky"};
      return;
    }
    append(units_differ.text, sizeof units_differ.text, "%s %.5g%s%s", found.count ? " x" : "",
           side, *unit ? " " : "", unit);
    has_one_unit = has_one_unit && strcmp(unit, found.unit.text) == 0;
    found.sides[found.count++] = side;
  }
  *box = has_one_unit ? found : (struct stated_box){.doubt = units_differ};
}

void fits_find_box(const struct dataset *dataset, struct stated_box *box) {
  if (read_own_box(dataset, box)) {
    return;
  }
  struct coordinates coordinates;
  if (coordinates_open(&coordinates, dataset, &box->doubt)) {
    measure_box(&coordinates, box);
  }
  coordinates_close(&coordinates);
}

/* Writers that have no coordinates to give leave such an axis. */
static bool is_placeholder(const struct coordinates *coordinates, int axis) {
  const struct world_axis *own = &coordinates->world.axes[axis];
  return !own->type.text[0] && !own->unit.text[0] &&
         own->step == fabs((double)coordinates->ranges[axis].step);
}

/* What turns the other's place along that axis into the first's; 0 if they cannot be compared, as a
 * frequency and a velocity cannot. */
static double comparison_scale(const struct coordinates both[2], int axis) {
  const struct world_axis *one = &both[0].world.axes[axis];
  const struct world_axis *other = &both[1].world.axes[axis];
  const bool is_sky_of_either = axis == both[0].longitude || axis == both[0].latitude ||
                                axis == both[1].longitude || axis == both[1].latitude;
  if (is_sky_of_either || is_placeholder(&both[0], axis) || is_placeholder(&both[1], axis) ||
      ((one->kind == WORLD_SPECTRAL || other->kind == WORLD_SPECTRAL) &&
       strncmp(one->type.text, other->type.text, 4) != 0)) {
    return 0;
  }
  return both[0].module->convert(both[1].units[axis].text, both[0].units[axis].text);
}

/* Between the two places of one cell, in the first's cells; 0 unless both have one. */
static double offset_at(const struct coordinates both[2], const double *cell) {
  struct place places[2];
  if (!place_of(&both[0], cell, &places[0]) || !place_of(&both[1], cell, &places[1])) {
    return 0;
  }
  double offset = 0;
  if (both[0].longitude >= 0 && both[1].longitude >= 0) {
    const struct world_axis *axes = both[0].world.axes;
    const double step =
        fmin(axes[both[0].longitude].step, axes[both[0].latitude].step) * M_PI / 180;
    for (int i = 0; i < 3; i++) {
      offset = hypot(offset, (places[0].sky[i] - places[1].sky[i]) / step);
    }
  }
  for (int i = 0; i < both[0].ndim; i++) {
    const double scale = comparison_scale(both, i);
    const double step = both[0].world.axes[i].step * both[0].scales[i];
    offset =
        hypot(offset, scale > 0 ? (places[0].along[i] - scale * places[1].along[i]) / step : 0);
  }
  return offset;
}

static rec_status compare(const struct coordinates both[2], const char *label, const char *other) {
  static const char remedy[] =
      "slice or reproject it onto that grid, or if its cells do match, save it "
      "without coordinates";
  for (int i = 0; i < both[0].ndim; i++) {
    const struct world_axis *one = &both[0].world.axes[i];
    const struct world_axis *two = &both[1].world.axes[i];
    const bool either_is_of_sky = one->kind == WORLD_LONGITUDE || one->kind == WORLD_LATITUDE ||
                                  two->kind == WORLD_LONGITUDE || two->kind == WORLD_LATITUDE;
    const size_t length = strcspn(one->type.text, "-"); /* without the projection */
    if (either_is_of_sky && one->kind != WORLD_LINEAR && two->kind != WORLD_LINEAR &&
        (one->kind != two->kind || strncmp(one->type.text, two->type.text, length) != 0)) {
      return BAD_INPUT("%s has the coordinate %s along the axis where %s has %s; %s", other,
                       two->type.text, label, one->type.text, remedy);
    }
  }
  double most = 0;
  double cell[3];
  for (int i = 0; sample_cell(&both[0], i, cell); i++) {
    most = fmax(most, offset_at(both, cell));
  }
  return most > most_offset
             ? BAD_INPUT("by their world coordinates, the cells of %s lie up to %.3g "
                         "cells from those of %s; %s",
                         other, most, label, remedy)
             : REC_OK;
}

rec_status fits_check_aligned(const struct dataset *dataset, const struct dataset *other) {
  struct coordinates both[2] = {0};
  struct phrase ignored = {""};
  const bool can_compare = coordinates_open(&both[1], other, &ignored) &&
                           coordinates_open(&both[0], dataset, &ignored) &&
                           both[0].ndim == both[1].ndim;
  const rec_status status = can_compare ? compare(both, dataset->label, other->label) : REC_OK;
  coordinates_close(&both[0]);
  coordinates_close(&both[1]);
  return status;
}
