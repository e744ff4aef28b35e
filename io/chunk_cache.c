#include "io/chunk_cache.h"

#include "io/complex.h"

#include <math.h>

/* Measured upper bounds on HDF5's own bookkeeping. */
enum {
  BYTES_PER_SELECTED_CHUNK = 8192,
  BYTES_PER_INDEXED_CHUNK = 512,
  MOST_INDEX_BYTES = 96 << 20
};
enum { SLOTS_PER_CHUNK = 16, MOST_SLOTS = 1 << 24 };

/* How many chunks the reading meets along an axis. Rows may be read whole, whatever the slice. */
static double chunks_met(const struct dataset *dataset, int axis, int64_t chunk) {
  const struct range *range = &dataset->slice.along[axis];
  if (!dataset->is_sliced || axis == dataset->stored.ndim - 1) {
    return ceil(fmax(1, (double)dataset->stored.shape[axis]) / (double)chunk);
  }
  return ceil((double)(range_lowest(range) % chunk + range_span(range)) / (double)chunk);
}

/* Blocks come in C order, so a cache of one layer of chunks decodes each chunk once. The layer lies
 * across the first axis of which more than one cell is read. */
struct chunk_cache plan_chunk_cache(struct dataset *dataset, const int64_t *chunk,
                                    bool is_encoded) {
  double chunk_bytes = (double)stored_cell_bytes(dataset);
  double in_layer = 1;
  double in_all = 1;
  double in_block = 1;
  double block_room = REC_BLOCK_CELLS;
  for (int i = dataset->stored.ndim - 1; i >= 0; i--) {
    const double along = chunks_met(dataset, i, chunk[i]);
    chunk_bytes *= (double)chunk[i];
    in_layer = dataset->slice.along[i].count > 1 ? in_all : in_layer;
    in_all *= along;
    in_block *= fmin(along, 1 + ceil((fmax(1, floor(block_room)) - 1) / (double)chunk[i]));
    block_room /= fmax(1, (double)dataset->stored.shape[i]);
  }
  const double slots = fmin(SLOTS_PER_CHUNK * in_layer, MOST_SLOTS) + 1;
  const double cache_bytes = fmin(in_layer * chunk_bytes, 0x1p56);
  /* Decoding grows its buffer by doubling, which leaves gaps in the heap. */
  const double waste = is_encoded ? cache_bytes / 2 + 2 * chunk_bytes : 0;
  const double bytes = cache_bytes + chunk_bytes + waste + slots * sizeof(void *) +
                       (in_block * BYTES_PER_SELECTED_CHUNK) + in_layer * BYTES_PER_INDEXED_CHUNK +
                       fmin(in_all * BYTES_PER_INDEXED_CHUNK, MOST_INDEX_BYTES);
  dataset->reading_bytes += (int64_t)fmin(bytes, 0x1p58);
  return (struct chunk_cache){(size_t)slots, (size_t)cache_bytes};
}
