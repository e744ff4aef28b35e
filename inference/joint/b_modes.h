/* The B modes of a shear or polarisation map, and whether a wrong sign has made them. Each mode
 * counts by how well the data could measure E there. */
#ifndef INFERENCE_JOINT_B_MODES_H
#define INFERENCE_JOINT_B_MODES_H

#include "model/joint/joint.h"

struct b_modes {
  /* Their cross power between the data d and r = d - predicted E, over the noise's power. Under any
   * mask <r d'> = N, whereas d alone has E that leaks into B, and r alone has lost noise to the
   * fit. The error is that of noise alone. */
  double ratio, error;

  double flip_significance; /* of the fall in the data's B power if one component is negated */
  bool flip_gives_e;        /* and E would then lead B by more than B now leads E */
};

/* At the posterior's x. It overwrites the stacks that the posterior works in. */
struct b_modes measure_b_modes(const struct data_set *set);

#endif
