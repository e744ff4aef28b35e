/* The complex factors on each mode that a point-spread function and the caller's multiplier give.
 * They are kept on the host, since only tables are made from them. The tables must be whole. */
#ifndef MODEL_GAINS_H
#define MODEL_GAINS_H

#include "model/instrument.h"

struct complex_number {
  double real, imaginary;
};

struct gains {
  int components;                /* 0 if there are no gains; 1 if all components share them */
  struct complex_number *values; /* [entry][component] */
  double peak, at_zero[MOST_MULTIPLIER_COMPONENTS];
  bool is_built;
  uint64_t revision;
};

static inline int gain_components(const struct instrument *instrument) {
  return instrument->multiplier.function ? instrument->multiplier.components
                                         : instrument->psf.values != NULL;
}

void gains_plan(struct gains *gains, struct workspace *workspace, int components);

/* Unless they are of the instrument's revision. It overwrites the two vectors. */
rec_status gains_build(struct gains *gains, const struct instrument *instrument,
                       struct workspace *workspace, const struct vector *cells,
                       struct vector *modes);

static inline struct complex_number gain_at(const struct gains *gains, int64_t entry,
                                            int component) {
  return gains->values[entry * gains->components + component % gains->components];
}

/* Multiplies each mode of a field by the phase of its gain, to the power 1 or -1. */
void gains_turn(const struct gains *gains, struct workspace *workspace, int power,
                const struct vector *cells, struct vector *modes);

#endif
