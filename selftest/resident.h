/* A mock's grids in a GPU's memory, as a simulation on the GPU would hold them. */
#ifndef SELFTEST_RESIDENT_H
#define SELFTEST_RESIDENT_H

#include "engine/gpu.h"
#include "selftest/mock.h"

struct resident {
  struct gpu gpu;
  const struct mock *mock;
  float *data, *noise;
  double *field;
};

/* It must be freed whether or not this succeeds. */
rec_status resident_create(struct resident *resident, const struct mock *mock);
void resident_free(struct resident *resident);

/* Solves from the device's arrays into `field`, in double, on the device. */
rec_status resident_solve(const struct resident *resident, rec_solver *solver);

/* Of that field, against the mock's reference. */
rec_status resident_error(struct resident *resident, double *error);

#endif
