#include "io/hdf5_box.h"

#include <string.h>

/* Ours comes first, and settles the matter. A NULL object is the dataset itself. */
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

static struct stated_box read_place(const struct dataset *dataset, const struct place *place) {
  struct stated_box box = {0};
  const char *path = place->object ? place->object : dataset->location.dataset;
  const hid_t object = H5Oopen(dataset->file, path, H5P_DEFAULT);
  if (object < 0) {
    return box;
  }
  const int64_t count = hdf5_read_attribute(object, place->name, box.sides, 3);
  box.count = count < 0 || count > 3 ? -1 : (int)count;
  box.unit = hdf5_read_text(object, "box_unit");
  /* On a dataset, `units` are those of its values. */
  if (!box.unit.text[0] && place->object) {
    box.unit = hdf5_read_text(object, "units");
  }
  append(box.unit.text, sizeof box.unit.text, "%s",
         !box.unit.text[0] && place->unit ? place->unit : "");
  append(box.origin.text, sizeof box.origin.text, "the attribute '%s' of %s", place->name, path);
  H5Oclose(object);
  return box;
}

/* MATLAB writes variables, and no attributes. */
static void read_variable(const struct dataset *dataset, struct stated_box *box) {
  struct location location;
  static struct dataset variable;
  variable = (struct dataset){0};
  if (hdf5_find_beside(&location, &dataset->location, "box") &&
      dataset_open(&variable, &location, MISSING_NONE) == REC_OK && variable.cells >= 1 &&
      variable.cells <= 3 && dataset_read_all(&variable, box->sides) == REC_OK) {
    box->count = (int)variable.cells;
    append(box->origin.text, sizeof box->origin.text, "the dataset %.70s", location.dataset);
  }
  dataset_close(&variable);
}

void hdf5_find_box(const struct dataset *dataset, struct stated_box *box) {
  const struct axes axes = without_singletons(&dataset->seen);
  const bool is_cube =
      axes.shape[0] == axes.shape[1] && (axes.ndim < 3 || axes.shape[0] == axes.shape[2]);
  for (const struct place *place = places; place < places + COUNT_OF(places); place++) {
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
