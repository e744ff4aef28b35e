#include "io/fits/coordinates.h"

#include "base/grid.h"
#include "base/module.h"

#include <dlfcn.h>
#include <math.h>
#include <string.h>
#include <strings.h>

enum { SAMPLES_ALONG = 5, CARD_BYTES = 80 };

static const double degree = M_PI / 180;

bool states_step(fitsfile *file, int number) {
  bool is_stated = header_number(file, key_for("CDELT", number, 0).text, 0) != 0;
  for (int world = 1; world <= 9 && !is_stated; world++) {
    is_stated = header_number(file, key_for("CD", world, number).text, 0) != 0 ||
                header_number(file, key_for("PC", world, number).text, 0) != 0;
  }
  return is_stated;
}

static const struct wcs_module *load_module(void) {
  char path[PATH_BYTES];
  find_module("reconstruct-wcs.so", path, sizeof path);
  void *module = dlopen(path, RTLD_NOW);
  return module ? dlsym(module, "reconstruct_wcs") : NULL;
}

/* wcslib would take a degree for each step that is not stated. */
static bool choose_axes(struct coordinates *coordinates, const struct dataset *dataset,
                        struct phrase *doubt) {
  struct world *world = &coordinates->world;
  int unstated = 0;
  bool has_any = false;
  for (int number = 1; number <= dataset->stored.ndim; number++) {
    if (range_along(dataset, number).count == 1) {
      continue;
    }
    if (world->count == 3) {
      return false;
    }
    const int64_t length = dataset->stored.shape[dataset->stored.ndim - number];
    world->axes[world->count++] =
        (struct world_axis){.number = number, .length = (int)least(length, INT_MAX)};
    unstated = states_step(file_of(dataset), number) ? unstated : number;
    has_any |= unstated != number ||
               header_text(file_of(dataset), key_for("CTYPE", number, 0).text).text[0];
  }
  if (unstated && has_any) {
    append(doubt->text, sizeof doubt->text,
           "its header has no CDELT%d, nor a CD or PC matrix for that axis", unstated);
  }
  coordinates->ndim = world->count;
  return has_any && !unstated;
}

/* wcslib takes the default for a number in quotes, and may misread a D exponent. */
static void respell_numbers(fitsfile *file, char *header, int cards) {
  static const char *const starts[] = {"CRVAL", "CRPIX", "CDELT", "CROTA", "CD", "PC", "PV"};
  for (char *card = header; card < header + (size_t)cards * CARD_BYTES; card += CARD_BYTES) {
    struct phrase text = {""};
    append(text.text, sizeof text.text, "%.8s", card);
    bool is_number = false;
    for (int i = 0; i < COUNT_OF(starts); i++) {
      is_number |= strncmp(card, starts[i], strlen(starts[i])) == 0;
    }
    const double number = is_number ? header_number(file, text.text, NAN) : NAN;
    if (!isnan(number)) {
      append(text.text, sizeof text.text, "= %-70s", number_text(number).text);
      memcpy(card, text.text, CARD_BYTES);
    }
  }
}

static bool parse_header(struct coordinates *coordinates, fitsfile *file, struct phrase *doubt) {
  /* Hubble's corrections from tables, each under a pixel, are beyond wcslib. */
  char *from_tables[] = {"CPDIS#", "CPERR#", "DP#"};
  const bool has_tables = strcasecmp(header_text(file, "CPDIS1").text, "Lookup") == 0;
  char *header = NULL;
  int cards = 0;
  int status = 0;
  fits_convert_hdr2str(file, 1, from_tables, has_tables ? COUNT_OF(from_tables) : 0, &header,
                       &cards, &status);
  if (status == 0) {
    respell_numbers(file, header, cards);
  }
  const bool is_read = status == 0 && coordinates->module->open(&coordinates->world, header, cards);
  fits_free_memory(header, &(int){0});
  if (!is_read) {
    append(doubt->text, sizeof doubt->text, "wcslib refuses its coordinates: %s",
           status ? "the header is malformed" : coordinates->world.failure.text);
  }
  return is_read;
}

/* Angles become radians, so that k is the multipole. */
static void choose_unit(struct coordinates *coordinates, int axis) {
  const struct world_axis *own = &coordinates->world.axes[axis];
  const bool is_of_sky = own->kind == WORLD_LONGITUDE || own->kind == WORLD_LATITUDE;
  const double degrees = is_of_sky ? 1 : coordinates->module->convert(own->unit.text, "deg");
  coordinates->units[axis] = degrees > 0 ? (struct phrase){"rad"} : own->unit;
  coordinates->scales[axis] = degrees > 0 ? degrees * degree : 1;
  const double scale = coordinates->module->convert(own->unit.text, coordinates->units[0].text);
  if (degrees == 0 && scale > 0) {
    coordinates->units[axis] = coordinates->units[0];
    coordinates->scales[axis] = scale;
  }
}

bool coordinates_open(struct coordinates *coordinates, const struct dataset *dataset,
                      struct phrase *doubt) {
  *coordinates = (struct coordinates){.longitude = -1, .latitude = -1};
  if (!choose_axes(coordinates, dataset, doubt)) {
    return false;
  }
  if (!(coordinates->module = load_module())) {
    append(doubt->text, sizeof doubt->text,
           "reconstruct-wcs.so, which needs wcslib and reads its coordinates, does not load");
    return false;
  }
  if (!parse_header(coordinates, file_of(dataset), doubt)) {
    return false;
  }
  for (int i = 0; i < coordinates->world.count; i++) {
    struct world_axis *axis = &coordinates->world.axes[i];
    coordinates->ranges[i] = range_along(dataset, axis->number);
    axis->step *= fabs((double)coordinates->ranges[i].step);
    coordinates->longitude = axis->kind == WORLD_LONGITUDE ? i : coordinates->longitude;
    coordinates->latitude = axis->kind == WORLD_LATITUDE ? i : coordinates->latitude;
    choose_unit(coordinates, i);
  }
  if (coordinates->longitude < 0 || coordinates->latitude < 0) {
    coordinates->longitude = coordinates->latitude = -1;
  }
  return true;
}

void coordinates_close(struct coordinates *coordinates) {
  if (coordinates->module) {
    coordinates->module->close(&coordinates->world);
  }
}

double place_dot(const struct place *one, const struct place *other) {
  double sum = 0;
  for (int i = 0; i < MOST_WORLD_AXES; i++) {
    sum += one->along[i] * other->along[i] + (i < 3 ? one->sky[i] * other->sky[i] : 0);
  }
  return sum;
}

bool place_of(const struct coordinates *coordinates, const double *cell, struct place *place) {
  double pixel[MOST_WORLD_AXES] = {0};
  for (int i = 0; i < coordinates->world.count; i++) {
    const struct range *range = &coordinates->ranges[i];
    pixel[i] =
        1 + (double)range->start + (i < coordinates->ndim ? cell[i] * (double)range->step : 0);
  }
  *place = (struct place){0};
  if (!coordinates->module->locate(&coordinates->world, pixel, place->along)) {
    return false;
  }
  for (int i = 0; i < coordinates->world.count; i++) {
    place->along[i] *= coordinates->scales[i];
  }
  if (coordinates->longitude >= 0) {
    const double longitude = place->along[coordinates->longitude];
    const double latitude = place->along[coordinates->latitude];
    place->sky[0] = cos(latitude) * cos(longitude);
    place->sky[1] = cos(latitude) * sin(longitude);
    place->sky[2] = sin(latitude);
    place->along[coordinates->longitude] = place->along[coordinates->latitude] = 0;
  }
  return true;
}

bool step_at(const struct coordinates *coordinates, const double *cell, int axis,
             struct place *step) {
  /* On the sky, 1e-5 radians is too little to curve and too much to be lost in rounding. */
  const double angle = coordinates->world.axes[axis].step * coordinates->scales[axis];
  const bool is_of_sky = axis == coordinates->longitude || axis == coordinates->latitude;
  const double reach =
      is_of_sky ? fmin(1e-5 / angle, (double)coordinates->ranges[axis].count / 2) : 0.5;
  struct place ends[2];
  for (int end = 0; end < 2; end++) {
    double moved[3];
    memcpy(moved, cell, sizeof moved);
    moved[axis] += end ? reach : -reach;
    if (!place_of(coordinates, moved, &ends[end])) {
      return false;
    }
  }
  for (int i = 0; i < MOST_WORLD_AXES; i++) {
    step->along[i] = (ends[1].along[i] - ends[0].along[i]) / (2 * reach);
  }
  for (int i = 0; i < 3; i++) {
    step->sky[i] = (ends[1].sky[i] - ends[0].sky[i]) / (2 * reach);
  }
  return true;
}

double cell_size_at(const struct coordinates *coordinates, const double *cell, int axis) {
  struct place step;
  const double measured =
      step_at(coordinates, cell, axis, &step) ? sqrt(place_dot(&step, &step)) : 0;
  /* Near the reference point, the header's own number keeps a square map square. */
  const double stated = coordinates->world.axes[axis].step * coordinates->scales[axis];
  return fabs(measured / stated - 1) < 1e-4 ? stated : measured;
}

void centre_of(const struct coordinates *coordinates, double cell[3]) {
  for (int i = 0; i < 3; i++) {
    cell[i] = i < coordinates->ndim ? (double)(coordinates->ranges[i].count - 1) / 2 : 0;
  }
}

bool sample_cell(const struct coordinates *coordinates, int index, double cell[3]) {
  centre_of(coordinates, cell);
  for (int i = 0; i < coordinates->ndim; i++, index /= SAMPLES_ALONG) {
    cell[i] *= 2.0 * (index % SAMPLES_ALONG) / (SAMPLES_ALONG - 1);
  }
  return index == 0;
}
