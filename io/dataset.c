#include "io/dataset.h"

#include "base/grid.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A transposed array is read whole for each window of it. */
enum { LEAST_WINDOW_CELLS = 1 << 22, MOST_WINDOWS = 8 };

const struct format *format_of(const char *path) {
  struct stat status;
  FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
  if (!file) {
    return NULL;
  }
  char start[10] = "";
  const size_t length = fread(start, 1, sizeof start - 1, file);
  fclose(file);
  if (length >= 6 && memcmp(start, "\x93NUMPY", 6) == 0) {
    return &npy_format;
  }
  const bool is_gzip = memcmp(start, "\x1f\x8b", 2) == 0;
  if (strcmp(start, "SIMPLE  =") == 0 || (is_gzip && strcasestr(path, ".fit"))) {
    return &fits_format;
  }
  return is_hdf5_file(path) ? &hdf5_format : NULL;
}

struct axes without_singletons(const struct axes *axes) {
  struct axes kept = {0};
  for (int i = 0; i < axes->ndim; i++) {
    kept.shape[kept.ndim] = axes->shape[i];
    kept.ndim += axes->shape[i] != 1;
  }
  return kept;
}

static bool needs_window(const struct dataset *dataset) {
  return dataset->is_transposed && without_singletons(&dataset->stored).ndim > 1;
}

static int64_t window_cells(const struct dataset *dataset) {
  return least(dataset->cells, greatest(LEAST_WINDOW_CELLS, dataset->cells / MOST_WINDOWS + 1));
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
  if (!dataset->format) {
    return BAD_INPUT("%s is not an HDF5, .npy or FITS file; save the grid as one, for instance "
                     "with h5py or numpy.save (not savez), or from MATLAB with -v7.3",
                     location->file);
  }
  TRY(dataset->format->open(dataset, missing));
  dataset->seen.ndim = dataset->stored.ndim;
  dataset->cells = 1;
  for (int i = 0; i < dataset->stored.ndim; i++) {
    dataset->seen.shape[dataset->is_transposed ? dataset->stored.ndim - 1 - i : i] =
        dataset->stored.shape[i];
    if (__builtin_mul_overflow(dataset->cells, dataset->stored.shape[i], &dataset->cells)) {
      dataset->cells = INT64_MAX;
    }
  }
  if (needs_window(dataset)) {
    dataset->reading_bytes += (least(window_cells(dataset), INT64_C(1) << 55) + REC_BLOCK_CELLS) *
                              (int64_t)sizeof(double);
  }
  return REC_OK;
}

void dataset_close(struct dataset *dataset) {
  if (dataset->format) {
    dataset->format->close(dataset);
  }
  free(dataset->window.values);
  dataset->window.values = NULL;
  dataset->format = NULL;
}

bool dataset_take_shape(struct dataset *dataset, int ndim, const int64_t *shape, bool may_fold) {
  struct axes wanted = {.ndim = ndim};
  memcpy(wanted.shape, shape, sizeof(int64_t) * (size_t)ndim);
  const struct axes have = without_singletons(&dataset->seen);
  const struct axes want = without_singletons(&wanted);
  const bool is_same = have.ndim == want.ndim &&
                       memcmp(have.shape, want.shape, sizeof(int64_t) * (size_t)have.ndim) == 0;
  const bool folds =
      may_fold && have.ndim == 1 && !dataset->is_transposed &&
      flatten_block(&wanted, (int64_t[3]){0}, shape, &(int64_t){0}) == dataset->cells;
  if (is_same || folds) {
    dataset->seen = wanted;
  }
  return is_same || folds;
}

int64_t flatten_block(const struct axes *axes, const int64_t *start, const int64_t *count,
                      int64_t *first) {
  int64_t cells = 1;
  *first = 0;
  for (int i = 0; i < axes->ndim; i++) {
    *first = *first * axes->shape[i] + start[i];
    cells *= count[i];
  }
  return cells;
}

/* The cells are consecutive, and fill a box of the stored axes. */
static rec_status read_run(struct dataset *dataset, int64_t first, int64_t cells, double *values) {
  int64_t start[MOST_AXES];
  int64_t count[MOST_AXES];
  for (int i = dataset->stored.ndim - 1; i >= 0; i--) {
    const int64_t side = dataset->stored.shape[i];
    start[i] = first % side;
    count[i] = least(cells, side);
    first /= side;
    cells /= count[i];
  }
  return dataset->format->read(dataset, start, count, values);
}

static rec_status fill_window(struct dataset *dataset, int64_t first) {
  const int64_t size = window_cells(dataset);
  const struct axes axes = without_singletons(&dataset->stored);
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
