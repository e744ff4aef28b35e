/* The host's vector loops over the caller's grids. */
#ifndef MODEL_INTAKE_LOOPS_H
#define MODEL_INTAKE_LOOPS_H

#include "base/variants.h"
#include "engine/intake.h"

/* Consecutive cells of the caller's grids, from the cell numbered `first`. */
struct given_cells {
  int64_t first, count;
  const double *data, *noise, *mask;
};

/* Of a truth about some mean, and of its difference from a field, where it is finite. */
struct truth_moments {
  double count, sum, squares, squared_error;
};

struct intake_loops {
  /* By engine/intake.h: writes d and N in the working precision, and adds to the tally. */
  void (*take_in)(const struct intake *intake, const struct given_cells *given, void *data,
                  void *variance, double *tally);

  /* Adds to the moments. The field is in the working precision. */
  void (*compare)(const double *truth, const void *field, int64_t count, double mean,
                  struct truth_moments *moments);
};

DECLARE_VARIANTS(intake_loops)

#endif
