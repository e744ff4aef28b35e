#include "io/complex.h"

#include <math.h>

static double pairs[2 * REC_BLOCK_CELLS];

rec_status dataset_accept_complex(struct dataset *dataset) {
  dataset->is_complex = true;
  dataset->reading_bytes += (int64_t)sizeof pairs;
  return dataset->part != NO_PART
             ? REC_OK
             : BAD_INPUT("%s holds complex numbers; save it as real numbers", dataset->label);
}

void *room_for_stored_cells(const struct dataset *dataset, double *values) {
  return dataset->is_complex ? pairs : values;
}

bool widen_stored_cells(const struct dataset *dataset, int64_t cells, double *values) {
  if (!dataset->is_complex) {
    return element_widen(&dataset->element, cells, values);
  }
  const bool is_widened = element_widen(&dataset->element, 2 * cells, pairs);
  const int own = dataset->part == IMAGINARY_PART;
  for (int64_t i = 0; i < cells; i++) {
    /* NumPy stores a NaN as nan + 0j, and that 0 is no datum. */
    values[i] = isnan(pairs[2 * i + !own]) ? NAN : pairs[2 * i + own];
  }
  return is_widened;
}
