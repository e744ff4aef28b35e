/* Reading one part of an array of complex numbers. These serve a real array too. */
#ifndef IO_COMPLEX_H
#define IO_COMPLEX_H

#include "io/dataset.h"

/* For a format that finds such an array. `element` is then the type of one part. */
rec_status dataset_accept_complex(struct dataset *dataset);

static inline int64_t stored_cell_bytes(const struct dataset *dataset) {
  return (dataset->is_complex ? 2 : 1) * (int64_t)dataset->element.bytes;
}

/* Where to put the stored cells that are to become `values`: at most REC_BLOCK_CELLS, if complex.
 */
void *room_for_stored_cells(const struct dataset *dataset, double *values);

/* From that room to `values`. */
bool widen_stored_cells(const struct dataset *dataset, int64_t cells, double *values);

#endif
