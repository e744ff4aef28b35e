#include "io/box_sources.h"

#include <string.h>

/* Ours comes first, and settles the matter. A NULL object is the dataset itself; any other may
 * also lie under one of the dataset's groups. */
static const struct place {
  const char *object, *name, *unit;
} places[] = {{"/", "box", NULL},
              {NULL, "box", NULL},
              {"/user_params", "BOX_LEN", "Mpc"},
              {"/InputParameters/simulation_options", "BOX_LEN", "Mpc"},
              {"/", "BoxSize", NULL},
              {"/Header", "BoxSize", NULL},
              {NULL, "BoxSize", NULL},
              {"/", "boxsize", NULL},
              {"/", "box_size", NULL}};

static struct stated_box read_object(const struct dataset *dataset, const char *group,
                                     const struct place *place) {
  const struct format *format = dataset->format;
  struct stated_box box = {0};
  const int64_t count = format->numbers(dataset, group, place->name, box.sides, 3);
  box.count = count < 0 || count > 3 ? -1 : (int)count;
  box.unit = format->text(dataset, group, "box_unit");
  /* On a dataset, `units` are those of its values. */
  if (!box.unit.text[0] && group) {
    box.unit = format->text(dataset, group, "units");
  }
  append(box.unit.text, sizeof box.unit.text, "%s",
         !box.unit.text[0] && place->unit ? place->unit : "");
  append(box.origin.text, sizeof box.origin.text, "the attribute '%s' of %s", place->name,
         group ? group : dataset->location.dataset);
  return box;
}

static struct stated_box read_place(const struct dataset *dataset, const struct place *place) {
  struct stated_box box = read_object(dataset, place->object, place);
  const char *path = dataset->location.dataset;
  for (size_t length = strlen(path); place->object && box.count == 0 && length > 0; length--) {
    if (path[length] == '/') {
      char group[2 * PATH_BYTES];
      snprintf(group, sizeof group, "%.*s%s", (int)length, path,
               place->object[1] ? place->object : "");
      box = read_object(dataset, group, place);
    }
  }
  return box;
}

/* MATLAB and NumPy write variables, and no attributes. */
static void read_variable(const struct dataset *dataset, struct stated_box *box) {
  struct location location;
  static struct dataset variable;
  variable = (struct dataset){0};
  if (dataset->format->find_beside && dataset->format->find_beside(dataset, "box", &location) &&
      dataset_open(&variable, &location, MISSING_NONE) == REC_OK && variable.cells >= 1 &&
      variable.cells <= 3 && dataset_read_all(&variable, box->sides) == REC_OK) {
    box->count = (int)variable.cells;
    append(box->origin.text, sizeof box->origin.text, "the dataset %.70s", location.dataset);
  }
  dataset_close(&variable);
}

void box_from_attributes(const struct dataset *dataset, struct stated_box *box) {
  const struct axes stored = dataset_whole_layer(dataset);
  const struct axes whole = dataset->is_transposed ? reversed_axes(&stored) : stored;
  const struct axes axes = without_singletons(&whole);
  const bool is_cube =
      axes.shape[0] == axes.shape[1] && (axes.ndim < 3 || axes.shape[0] == axes.shape[2]);
  for (const struct place *place = places;
       dataset->format->numbers && place < places + COUNT_OF(places); place++) {
    struct stated_box found = read_place(dataset, place);
    if (found.count != 0 && strcmp(place->name, "box") == 0) {
      *box = found;
      return;
    }
    if (found.count == 1 && strcmp(place->name, "BOX_LEN") == 0 &&
        axes.ndim == 3) { /* 21cmFAST's cells are cubes */
      for (found.count = 1; found.count < 3; found.count++) {
        found.sides[found.count] =
            found.sides[0] * (double)axes.shape[found.count] / (double)axes.shape[0];
      }
    }
    if ((found.count == 1 && !is_cube) ||
        (found.count > 0 && box->count > 0 && found.sides[0] != box->sides[0])) {
      *box = (struct stated_box){0};
      append(box->doubt.text, sizeof box->doubt.text, "its %s %s", place->name,
             found.count == 1 && !is_cube ? "is one length for unequal axes"
                                          : "contradicts another attribute");
      return;
    }
    *box = found.count > 0 ? found : *box;
  }
  if (box->count == 0) {
    read_variable(dataset, box);
  }
}
