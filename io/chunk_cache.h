/* The size of HDF5's cache of chunks, which libnetcdf uses too. */
#ifndef IO_CHUNK_CACHE_H
#define IO_CHUNK_CACHE_H

#include "io/dataset.h"

struct chunk_cache {
  size_t slots, bytes;
};

/* For chunks of this shape. Adds all that reading them takes to the dataset's `reading_bytes`. */
struct chunk_cache plan_chunk_cache(struct dataset *dataset, const int64_t *chunk, bool is_encoded);

#endif
