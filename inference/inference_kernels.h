/* The cells and modes of samples and diagnostics. */
#ifndef INFERENCE_INFERENCE_KERNELS_H
#define INFERENCE_INFERENCE_KERNELS_H

#include "engine/kernel.h"

/* A draw of the prior becomes a sample: the estimate, plus the error of the draw's reconstruction.
 */
CELL_KERNEL(make_sample, READS(reconstruction, estimate), UPDATES(draw, squared_errors),
            SCALARS(reconstructed_mean)) {
  const real error = arg->draw[i] - arg->reconstruction[i] - arg->reconstructed_mean;
  arg->squared_errors[i] += error * error;
  arg->draw[i] = arg->estimate[i] + error;
  return 0;
}

CELL_KERNEL(root_mean_square, READS(squares), WRITES(rms), SCALARS(per_sample)) {
  arg->rms[i] = real_sqrt(arg->per_sample * arg->squares[i]);
  return 0;
}

/* S = root^2 + share remainder^2, in both parts of each mode. */
MODE_KERNEL(prior_power, TABLES(root, remainder), WRITES(power), SCALARS(share)) {
  arg->power[i] = arg->root[entry] * arg->root[entry] +
                  arg->share * arg->remainder[entry] * arg->remainder[entry];
  return 0;
}

#define INFERENCE_KERNELS(CELL, MODE)                                                              \
  CELL(make_sample)                                                                                \
  CELL(root_mean_square)                                                                           \
  MODE(prior_power)

#endif
