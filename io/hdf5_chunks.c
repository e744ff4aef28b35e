#include "io/hdf5_chunks.h"

#include "base/grid.h"

#include <limits.h>
#include <stdlib.h>

rec_status chunks_inspect(struct dataset *dataset, hid_t creation) {
  struct chunks chunks = {.all = 1};
  if (!dataset->is_written || H5Pget_layout(creation) != H5D_CHUNKED) {
    return REC_OK;
  }
  const hid_t space = H5Dget_space(dataset->id);
  const bool is_indexed = H5Pget_chunk(creation, MOST_AXES, (hsize_t *)chunks.shape) > 0 &&
                          H5Dget_num_chunks(dataset->id, space, (hsize_t *)&chunks.written) >= 0;
  H5Sclose(space);
  if (!is_indexed) {
    return BAD_INPUT("%s has a damaged index of chunks; copy or save it again", dataset->label);
  }
  for (int i = 0; i < dataset->stored.ndim; i++) {
    chunks.along[i] = (dataset->stored.shape[i] - 1) / chunks.shape[i] + 1;
    if (__builtin_mul_overflow(chunks.all, chunks.along[i], &chunks.all)) {
      chunks.all = INT64_MAX;
    }
  }
  if (chunks.written < chunks.all) {
    dataset->chunks = chunks;
    dataset->reading_bytes += least(chunks.all / CHAR_BIT + 1, INT64_C(1) << 55);
  }
  return REC_OK;
}

/* The part of a block that lies in one chunk. */
struct piece {
  int64_t chunk, cells;
  int64_t start[MOST_AXES], count[MOST_AXES];
};

/* Numbers the chunks that a block meets in C order. False if it meets no more than `number`. */
static bool find_piece(const struct dataset *dataset, const int64_t *start, const int64_t *count,
                       int64_t number, struct piece *piece) {
  const struct chunks *chunks = &dataset->chunks;
  int64_t stride = 1;
  piece->chunk = 0;
  piece->cells = 1;
  for (int i = dataset->stored.ndim - 1; i >= 0; i--) {
    const int64_t side = chunks->shape[i];
    const int64_t end = start[i] + count[i];
    const int64_t met = (end - 1) / side - start[i] / side + 1;
    const int64_t place = start[i] / side + number % met;
    piece->start[i] = greatest(start[i], place * side);
    piece->count[i] = least(end, (place + 1) * side) - piece->start[i];
    piece->cells *= piece->count[i];
    piece->chunk += place * stride;
    stride *= chunks->along[i];
    number /= met;
  }
  return number == 0;
}

/* H5Dget_chunk_storage_size fails for an unwritten chunk, and the total tells that from a real
 * failure. H5Dget_chunk_info_by_coord would walk the whole index for each. */
static rec_status survey(struct dataset *dataset) {
  static const int64_t origin[MOST_AXES] = {0};
  struct chunks *chunks = &dataset->chunks;
  chunks->is_written = calloc((size_t)(chunks->all / CHAR_BIT + 1), 1);
  if (!chunks->is_written) {
    return NO_MEMORY(dataset->label);
  }
  int64_t found = 0;
  struct piece piece;
  for (int64_t i = 0; find_piece(dataset, origin, dataset->stored.shape, i, &piece); i++) {
    hsize_t bytes = 0;
    if (H5Dget_chunk_storage_size(dataset->id, (hsize_t *)piece.start, &bytes) >= 0 && bytes > 0) {
      chunks->is_written[i / CHAR_BIT] |= 1U << i % CHAR_BIT;
      found++;
    } else {
      dataset->gaps.unwritten_cells += piece.cells;
    }
  }
  return found == chunks->written ? REC_OK : BAD_INPUT("its index of chunks contradicts itself");
}

static bool is_written(const struct dataset *dataset, const struct piece *piece) {
  return dataset->chunks.is_written[piece->chunk / CHAR_BIT] >> piece->chunk % CHAR_BIT & 1;
}

static rec_status read_piece(const struct dataset *dataset, const struct piece *piece,
                             const int64_t *start, const int64_t *count, struct elements elements) {
  hsize_t within[MOST_AXES];
  for (int i = 0; i < dataset->stored.ndim; i++) {
    within[i] = (hsize_t)(piece->start[i] - start[i]);
  }
  const hid_t in_memory = H5Screate_simple(dataset->stored.ndim, (const hsize_t *)count, NULL);
  H5Sselect_hyperslab(in_memory, H5S_SELECT_SET, within, NULL, (const hsize_t *)piece->count, NULL);
  const rec_status status =
      read_selection(dataset->id, piece->start, piece->count, in_memory, elements);
  H5Sclose(in_memory);
  return status;
}

/* Unwritten chunks stay out of HDF5's cache, where the survey of another input that is the same
 * dataset would take them for written. */
rec_status chunks_read_written(struct dataset *dataset, const int64_t *start, const int64_t *count,
                               struct elements elements) {
  TRY(dataset->chunks.is_written ? REC_OK : survey(dataset));
  const int last = dataset->stored.ndim - 1;
  struct piece piece;
  struct piece next;
  for (int64_t i = 0; find_piece(dataset, start, count, i, &piece); i++) {
    if (!is_written(dataset, &piece)) {
      continue;
    }
    /* A call to HDF5 costs more than a thin piece, so neighbours in a row go together. */
    for (; find_piece(dataset, start, count, i + 1, &next) &&
           next.start[last] > piece.start[last] && is_written(dataset, &next);
         i++) {
      piece.count[last] += next.count[last];
    }
    TRY(read_piece(dataset, &piece, start, count, elements));
  }
  return REC_OK;
}

rec_status chunks_read(struct dataset *dataset, const int64_t *start, const int64_t *count,
                       double *values) {
  const int64_t cells = flatten_block(&dataset->stored, start, count, &(int64_t){0});
  const double unwritten = gaps_unwritten_value(&dataset->gaps);
  for (int64_t i = 0; i < cells; i++) {
    values[i] = unwritten;
  }
  return chunks_read_written(dataset, start, count, (struct elements){values, H5T_NATIVE_DOUBLE});
}
