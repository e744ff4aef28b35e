/* What a data set measures of a field: the field itself, or a derived one of several components.
 * The last axis is x, and the one before it y. */
#ifndef MODEL_RESPONSE_H
#define MODEL_RESPONSE_H

#include "engine/tables.h"

enum response {
  RESPONSE_SCALAR,
  RESPONSE_SHEAR,        /* g1 = c E - s B and g2 = s E + c B */
  RESPONSE_POLARISATION, /* minus those */
  RESPONSE_GRADIENT,     /* i k */
  RESPONSE_VELOCITY      /* i k / k^2 */
};

static inline bool is_spin_two(enum response response) {
  return response == RESPONSE_SHEAR || response == RESPONSE_POLARISATION;
}

static inline bool is_imaginary(enum response response) {
  return response == RESPONSE_GRADIENT || response == RESPONSE_VELOCITY;
}

static inline int response_components(enum response response, int ndim) {
  return is_imaginary(response) ? ndim : is_spin_two(response) ? 2 : 1;
}

/* No less than any of its multipliers on the grid. */
double response_peak(enum response response, const struct grid *grid);

/* One component's multiplier over a strip, less any factor i. */
void response_multipliers(enum response response, int component, const struct strip *strip,
                          const struct strip_waves *waves, double *restrict out);

#endif
