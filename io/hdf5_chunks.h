/* Reading a chunked dataset of which some chunks were never written. HDF5 would pass those off as
 * zeros or the fill value, or leave the buffer as it was. */
#ifndef IO_HDF5_CHUNKS_H
#define IO_HDF5_CHUNKS_H

#include "io/dataset.h"

/* Sets dataset->chunks if any is unwritten, and adds what that takes to its reading_bytes. */
rec_status chunks_inspect(struct dataset *dataset, hid_t creation);

/* As a format's `read`, but its message is only the reason. */
rec_status chunks_read(struct dataset *dataset, const int64_t *start, const int64_t *count,
                       double *values);

/* Likewise, but it leaves the elements of unwritten chunks as they are. */
rec_status chunks_read_written(struct dataset *dataset, const int64_t *start, const int64_t *count,
                               struct elements elements);

#endif
