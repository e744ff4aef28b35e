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

/* In both parts of each mode. */
MODE_KERNEL(square_of_table, TABLES(root), WRITES(power)) {
  arg->power[i] = arg->root[entry] * arg->root[entry];
  return 0;
}

/* Passes on w (data - share predicted), with w = pivot / (pivot + N) on the observed cells. The
 * last two sums are of w^2 N, and of its square. */
CELL_KERNEL(load_weighted_misfit, READS(data, predicted, noise), SCALARS(share, pivot),
            SUMS(weights, noise, noise_squares)) {
  const real variance = arg->noise[i];
  const real weight = (real)(variance > 0 ? 1 : 0) * arg->pivot / (arg->pivot + variance);
  term->weights = weight;
  term->noise = product(weight, weight * variance);
  term->noise_squares = term->noise * term->noise;
  return weight * (arg->data[i] - arg->share * arg->predicted[i]);
}

MODE_KERNEL(dot_with_modes, READS(other), SUMS(dot)) {
  term->dot = product(value, arg->other[i]);
  return 0;
}

/* The data become N^-1 (data - predicted). */
CELL_KERNEL(weigh_misfit, READS(noise, predicted), UPDATES(data)) {
  arg->data[i] = (arg->data[i] - arg->predicted[i]) * reciprocal(arg->noise[i]);
  return 0;
}

CELL_KERNEL(product_through_noise, READS(noise, a, b), SUMS(a_noise_b)) {
  term->a_noise_b = product(arg->a[i], arg->noise[i] * arg->b[i]);
  return 0;
}

#define INFERENCE_KERNELS(CELL, MODE)                                                              \
  CELL(weigh_misfit)                                                                               \
  CELL(product_through_noise)                                                                      \
  CELL(load_weighted_misfit)                                                                       \
  CELL(make_sample)                                                                                \
  CELL(root_mean_square)                                                                           \
  MODE(dot_with_modes)                                                                             \
  MODE(square_of_table)

#endif
