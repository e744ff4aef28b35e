/* Linear problems that a plain preconditioner fails on, with data drawn from their prior. */
#ifndef TESTS_HARD_SAMPLE_H
#define TESTS_HARD_SAMPLE_H

#include "tests/support.h"

struct hardship {
  const char *name;
  double index, beam; /* of P = k^index, and in cells */
  double (*boost)(const double *k);
  bool has_wedge; /* of slope 1 */
  double hole,
      scatter;  /* a radius, as a share of the side; and the share of cells lost at random */
  double sigma; /* over the field's rms */
  double decades,
      rough; /* that it varies by: smoothly along the first axis, and from cell to cell */
};

enum {
  QUIET_BEAM,
  WEDGE,
  BAND_LIMITED,
  GAUSSIAN_COVARIANCE,
  SMOOTH_NOISE,
  SMOOTH_AND_ROUGH_NOISE,
  BEAM_AND_UNEVEN_NOISE,
  HARDSHIP_COUNT
};
extern const struct hardship hardships[HARDSHIP_COUNT];

/* Its cells have a size of 1. The same arguments give the same sample. */
struct sample hard_sample(const struct hardship *hardship, struct shape shape);

/* The sample must not move while the solver lasts. */
rec_solver *hard_solver(struct sample *sample, const char *const *options);

#endif
