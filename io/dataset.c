#include "io/dataset.h"

#include "base/grid.h"
#include "io/foreign.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A transposed array is read whole for each window of it. */
enum { LEAST_WINDOW_CELLS = 1 << 22, MOST_WINDOWS = 8 };

/* A call to a library costs more than the unwanted part of a row that is no longer. */
enum { SHORT_ROW_CELLS = 1024 };

struct axes dataset_taken(const struct dataset *dataset) {
  struct axes taken = {.ndim = dataset->stored.ndim};
  for (int i = 0; i < taken.ndim; i++) {
    taken.shape[i] = dataset->slice.along[i].count;
  }
  return taken;
}

int dataset_stored_axis(const struct dataset *dataset, int axis) {
  return dataset->is_transposed ? dataset->stored.ndim - 1 - axis : axis;
}

void dataset_add_note(struct dataset *dataset, const char *format, ...) {
  char text[sizeof dataset->note];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  append(dataset->note, sizeof dataset->note, "%s%s", dataset->note[0] && text[0] ? "; " : "",
         text);
}

static bool needs_window(const struct dataset *dataset) {
  const struct axes taken = dataset_taken(dataset);
  return dataset->is_transposed && without_singletons(&taken).ndim > 1;
}

static int64_t window_cells(const struct dataset *dataset) {
  return least(dataset->cells, greatest(LEAST_WINDOW_CELLS, dataset->cells / MOST_WINDOWS + 1));
}

rec_status dataset_rearrange(struct dataset *dataset) {
  dataset->seen.ndim = 0;
  for (int i = 0; i < dataset->stored.ndim; i++) {
    const struct range *range = &dataset->slice.along[dataset_stored_axis(dataset, i)];
    dataset->seen.shape[dataset->seen.ndim] = range->count;
    dataset->seen.ndim += !range->is_index;
  }
  dataset->cells = count_cells(&dataset->seen);
  const int64_t held_cells =
      (dataset->is_sliced ? REC_BLOCK_CELLS : 0) +
      (needs_window(dataset) ? least(window_cells(dataset), INT64_C(1) << 55) + REC_BLOCK_CELLS
                             : 0);
  dataset->reading_bytes = dataset->opening_bytes + held_cells * (int64_t)sizeof(double);
  return dataset->format->prepare ? dataset->format->prepare(dataset) : REC_OK;
}

rec_status dataset_take_layer(struct dataset *dataset, int layer) {
  for (int i = dataset->stored.ndim - 1; i >= 0; i--) {
    const int axis = dataset_stored_axis(dataset, i);
    dataset->layer_axis = dataset->slice.along[axis].count > 1 ? axis : dataset->layer_axis;
  }
  struct range *range = &dataset->slice.along[dataset->layer_axis];
  *range = (struct range){range->start + layer * range->step, 1, 1, true};
  dataset->is_layer = dataset->is_sliced = true;
  return dataset_rearrange(dataset);
}

struct axes dataset_whole_layer(const struct dataset *dataset) {
  struct axes axes = dataset->stored;
  if (dataset->is_layer) {
    axes.shape[dataset->layer_axis] = 1;
  }
  return axes;
}

/* The user writes it for the axes that the array's writer saw. */
static rec_status take_slice(struct dataset *dataset) {
  const char *text = dataset->location.slice.text;
  const struct axes *stored = &dataset->stored;
  const struct axes written = dataset->is_transposed ? reversed_axes(stored) : *stored;
  append(dataset->label, sizeof dataset->label, "%s", text);
  dataset->is_sliced = *text && stored->ndim > 0;
  if (dataset->is_sliced && count_cells(stored) == INT64_MAX) {
    return BAD_INPUT("%s is too large to slice; keep to 2^63 cells", dataset->label);
  }
  TRY(slice_parse(&dataset->slice, text, &written, dataset->label));
  if (dataset->is_transposed) {
    dataset->slice = slice_reversed(&dataset->slice, stored->ndim);
  }
  return dataset_rearrange(dataset);
}

/* Raw numbers may begin like any other format, so the user's description of them is tried first. */
static rec_status open_as_raw(struct dataset *dataset, enum missing missing) {
  TRY(dataset->raw.dtype ? REC_OK : refuse_foreign_input(dataset->location.file));
  dataset->format = &raw_format;
  const rec_status status = raw_format.open(dataset, missing);
  TRY(status == REC_BAD_INPUT ? refuse_foreign_input(dataset->location.file) : REC_OK);
  return status;
}

rec_status dataset_open(struct dataset *dataset, const struct location *location,
                        enum missing missing) {
  dataset->location = *location;
  dataset->scale = 1;
  snprintf(dataset->label, sizeof dataset->label, "%s", location->file);
  if (access(location->file, R_OK) != 0) {
    return BAD_INPUT("cannot read %s: %s; check the path", location->file, strerror(errno));
  }
  dataset->format = format_of(location->file);
  TRY(dataset->format ? dataset->format->open(dataset, missing) : open_as_raw(dataset, missing));
  dataset->opening_bytes = dataset->reading_bytes;
  return take_slice(dataset);
}

void dataset_close(struct dataset *dataset) {
  if (dataset->format) {
    dataset->format->close(dataset);
  }
  free(dataset->window.values);
  free(dataset->source.values);
  dataset->window.values = dataset->source.values = NULL;
  dataset->format = NULL;
}

bool dataset_take_shape(struct dataset *dataset, int ndim, const int64_t *shape, bool may_fold) {
  struct axes wanted = {.ndim = ndim};
  memcpy(wanted.shape, shape, sizeof(int64_t) * (size_t)ndim);
  const bool is_same = same_but_for_singletons(&dataset->seen, &wanted);
  const bool folds = may_fold && without_singletons(&dataset->seen).ndim == 1 &&
                     !dataset->is_transposed && count_cells(&wanted) == dataset->cells;
  if (is_same || folds) {
    dataset->seen = wanted;
  }
  return is_same || folds;
}

/* Reads the block of the stored array that holds this cell, and as little else as pays. */
static rec_status fill_source(struct dataset *dataset, int64_t cell) {
  struct held_cells *source = &dataset->source;
  if (!source->values && !(source->values = malloc(sizeof(double) * REC_BLOCK_CELLS))) {
    return NO_MEMORY(dataset->label);
  }
  const struct axes *stored = &dataset->stored;
  int64_t start[MOST_AXES];
  int64_t count[MOST_AXES];
  unflatten_block(stored, cell, 1, start, count);
  int axis = stored->ndim - 1;
  int64_t room = REC_BLOCK_CELLS;
  if (axis > 0 && stored->shape[axis] <= SHORT_ROW_CELLS) {
    start[axis] = 0;
    count[axis] = stored->shape[axis];
    room /= stored->shape[axis--];
  }
  const struct range *range = &dataset->slice.along[axis];
  start[axis] -= (start[axis] - range_lowest(range)) % room;
  count[axis] = least(room, range_lowest(range) + range_span(range) - start[axis]);
  const int64_t cells = flatten_block(stored, start, count, &source->first);
  source->end = source->first;
  TRY(dataset->format->read(dataset, start, count, source->values));
  source->end += cells;
  return REC_OK;
}

static rec_status gather_slice(struct dataset *dataset, int64_t first, int64_t cells,
                               double *values) {
  const struct range *row = &dataset->slice.along[dataset->stored.ndim - 1];
  const struct held_cells *source = &dataset->source;
  for (int64_t done = 0; done < cells;) {
    int64_t cell = slice_locate(&dataset->slice, &dataset->stored, first + done);
    const int64_t end = least(cells, done + row->count - (first + done) % row->count);
    for (; done < end; done++, cell += row->step) {
      TRY(cell >= source->first && cell < source->end ? REC_OK : fill_source(dataset, cell));
      values[done] = source->values[cell - source->first];
    }
  }
  return REC_OK;
}

/* Whether the slice only picks among leading axes, as a layer does. */
static bool is_in_one_piece(const struct dataset *dataset) {
  bool is_whole = true;
  for (int i = dataset->stored.ndim - 1; i >= 0; i--) {
    const struct range *range = &dataset->slice.along[i];
    const bool takes_all = range->step == 1 && range->count == dataset->stored.shape[i];
    if (range->count > 1 && !(is_whole && takes_all)) {
      return false;
    }
    is_whole = is_whole && takes_all;
  }
  return dataset->slice.along[dataset->stored.ndim - 1].count > 1;
}

/* The cells are consecutive in the slice, and fill a box of its stored axes. */
static rec_status read_run(struct dataset *dataset, int64_t first, int64_t cells, double *values) {
  if (dataset->is_sliced && !is_in_one_piece(dataset)) {
    return gather_slice(dataset, first, cells, values);
  }
  first = dataset->is_sliced ? slice_locate(&dataset->slice, &dataset->stored, first) : first;
  int64_t start[MOST_AXES];
  int64_t count[MOST_AXES];
  unflatten_block(&dataset->stored, first, cells, start, count);
  return dataset->format->read(dataset, start, count, values);
}

static rec_status fill_window(struct dataset *dataset, int64_t first) {
  const int64_t size = window_cells(dataset);
  const struct axes taken = dataset_taken(dataset);
  const struct axes axes = without_singletons(&taken);
  struct grid grid;
  TRY(grid_init(&grid, axes.ndim, axes.shape, (const double[]){1, 1, 1}));
  if (!dataset->window.values &&
      !(dataset->window.values = malloc(sizeof(double) * (size_t)(size + REC_BLOCK_CELLS)))) {
    return NO_MEMORY(dataset->label);
  }
  double *window = dataset->window.values;
  const int64_t layer = grid.n[0] * grid.n[1];
  dataset->window.end = 0;
  for (struct block block = {0}; grid_next_block(&grid, &block);) {
    TRY(read_run(dataset, block.first, block.cells, window + size));
    const int64_t length = block.count[grid.ndim - 1];
    for (int64_t at = 0; at < block.cells; at += length) {
      const int64_t row = (block.first + at) / grid.n[2];
      const int64_t place = block.start[grid.ndim - 1] * layer + row % grid.n[1] * grid.n[0] +
                            row / grid.n[1] - first;
      for (int64_t j = place < 0 ? divide_up(-place, layer) : 0;
           j < length && place + j * layer < size; j++) {
        window[place + j * layer] = window[size + at + j];
      }
    }
  }
  dataset->window.first = first;
  dataset->window.end = first + size;
  return REC_OK;
}

rec_status dataset_read(void *context, const int64_t *start, const int64_t *count, double *values) {
  struct dataset *dataset = context;
  int64_t first = 0;
  const int64_t cells = flatten_block(&dataset->seen, start, count, &first);
  if (needs_window(dataset)) {
    TRY(first >= dataset->window.first && first + cells <= dataset->window.end
            ? REC_OK
            : fill_window(dataset, first));
    memcpy(values, dataset->window.values + first - dataset->window.first,
           sizeof(double) * (size_t)cells);
  } else {
    TRY(read_run(dataset, first, cells, values));
  }
  for (int64_t i = 0; i < cells && dataset->unsigned_range > 0; i++) {
    values[i] = as_unsigned(dataset, values[i]);
  }
  gaps_mark(&dataset->gaps, first, cells, values);
  if (dataset->scale != 1 || dataset->offset != 0) {
    for (int64_t i = 0; i < cells; i++) {
      values[i] = values[i] * dataset->scale + dataset->offset;
    }
  }
  return REC_OK;
}

rec_status dataset_read_all(struct dataset *dataset, double *values) {
  static const int64_t origin[MOST_AXES] = {0};
  return dataset_read(dataset, origin, dataset->seen.shape, values);
}
