#include "io/box.h"

#include "io/box_sources.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The axes to which a box's sides may belong, in the order that they are tried. */
enum sided { ALL_AXES, LONG_AXES, TAKEN_AXES };

static bool has_side(const struct dataset *dataset, enum sided sided, int axis) {
  return sided == ALL_AXES || (sided == LONG_AXES ? dataset_whole_layer(dataset).shape[axis]
                                                  : dataset->slice.along[axis].count) > 1;
}

static bool cut_sides(const struct dataset *dataset, enum sided sided, struct stated_box *box) {
  double sides[MOST_AXES];
  int given = 0;
  int kept = 0;
  for (int i = 0; i < dataset->stored.ndim; i++) {
    const int axis = dataset_stored_axis(dataset, i);
    const struct range *range = &dataset->slice.along[axis];
    if (range->count > 1 && given < COUNT_OF(box->sides)) {
      sides[kept++] = box->sides[given] * (double)(range->count * llabs(range->step)) /
                      (double)dataset->stored.shape[axis];
    }
    given += box->count > 1 && has_side(dataset, sided, axis);
  }
  if ((box->count > 1 && given != box->count) || kept < 2 || kept > COUNT_OF(box->sides)) {
    return false;
  }
  memcpy(box->sides, sides, sizeof(double) * (size_t)kept);
  box->count = kept;
  return true;
}

/* Cells keep their size. */
static void cut_to_slice(const struct dataset *dataset, struct stated_box *box) {
  if (!cut_sides(dataset, ALL_AXES, box) && !cut_sides(dataset, LONG_AXES, box) &&
      !cut_sides(dataset, TAKEN_AXES, box)) {
    *box = (struct stated_box){.doubt = {"the sides that it states do not match its axes"}};
  }
}

/* An attribute outlives the cropping of a map, where coordinates follow it. */
static void note_any_conflict(struct dataset *dataset, const struct stated_box *box,
                              const struct stated_box *measured) {
  for (int i = 0; i < measured->count && (box->count == 1 || box->count == measured->count); i++) {
    const double side = box->sides[box->count == 1 ? 0 : i];
    if (fabs(side / measured->sides[i] - 1) > 0.01) {
      dataset_add_note(dataset,
                       "the box is from %s, though %s give a side of %g for its %g; if those are "
                       "right, give --box",
                       box->origin.text, measured->origin.text, measured->sides[i], side);
      return;
    }
  }
}

rec_status dataset_find_box(struct dataset *dataset, struct stated_box *box) {
  if (dataset->format->find_box) {
    dataset->format->find_box(dataset, box);
  } else {
    box_from_attributes(dataset, box);
  }
  if (dataset->is_sliced && box->count > 0 && !box->is_of_slice) {
    cut_to_slice(dataset, box);
  }
  struct stated_box measured = {0};
  char note[sizeof dataset->note] = "";
  TRY(box_from_coordinates(dataset, &measured, note, sizeof note));
  if (box->count != 0) {
    note_any_conflict(dataset, box, &measured);
  } else if (measured.count > 0 || !box->doubt.text[0]) {
    *box = measured;
    dataset_add_note(dataset, "%s", note);
  }
  return REC_OK;
}

rec_status dataset_find_cells(struct dataset *dataset, struct stated_cells *cells) {
  const struct axes *seen = &dataset->seen;
  const size_t noted = strlen(dataset->note);
  struct stated_box box = {0};
  TRY(dataset_find_box(dataset, &box));
  dataset->note[noted] = '\0';
  *cells = (struct stated_cells){.unit = box.unit};
  if (box.count != 1 && box.count != seen->ndim && box.count != without_singletons(seen).ndim) {
    return REC_OK;
  }
  for (int side = 0; cells->count < seen->ndim; cells->count++) {
    const int64_t length = seen->shape[cells->count];
    cells->sizes[cells->count] = length > 1 ? box.sides[side] / (double)length : 0;
    side += box.count > 1 && (length > 1 || box.count == seen->ndim);
  }
  cells->are_measured = box.is_of_slice;
  return REC_OK;
}
