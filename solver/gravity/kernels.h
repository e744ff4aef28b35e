/* The cells and modes of solver/gravity/. `damping` is 1 / (1 + signal to noise) in each cell, and
 * `weight` multiplies that signal to noise. */
#ifndef SOLVER_GRAVITY_KERNELS_H
#define SOLVER_GRAVITY_KERNELS_H

#include "model/gravity/kernels.h"

/* ---- The linear problem ---- */

INLINE real signal_to_noise(float damping) { return larger(reciprocal((real)damping) - 1, 0); }

/* For a model of one slope everywhere. `noise` is a variance, or with `is_exposure` its inverse. */
CELL_KERNEL(damp_by_noise, READS(noise), WRITES_FLOATS(damping), SCALARS(signal, is_exposure)) {
  const real noise = arg->noise[i];
  const real weight = arg->is_exposure * noise + (1 - arg->is_exposure) * reciprocal(noise);
  arg->damping[i] = (float)(1 / (1 + arg->signal * weight));
  return 0;
}

CELL_KERNEL(measure_depth, READS_FLOATS(damping), SCALARS(weight), SUMS(damping, depth, squares)) {
  const real depth = signal_to_noise(arg->damping[i]);
  term->damping = 1 / (1 + arg->weight * depth);
  term->depth = depth;
  term->squares = product(depth, depth);
  return 0;
}

CELL_KERNEL(damp_by_depth, READS_FLOATS(damping), SCALARS(weight)) {
  return value / (1 + arg->weight * signal_to_noise(arg->damping[i]));
}

CELL_KERNEL(weigh_by_depth, READS_FLOATS(damping), SCALARS(weight)) {
  return arg->weight * signal_to_noise(arg->damping[i]) * value;
}

#define BALANCE SCALARS(of_prior, of_likelihood)
#define BALANCED(x)                                                                                \
  ((x) / sqrtf((float)(arg->of_prior +                                                             \
                       arg->of_likelihood * arg->transfer[entry] * arg->transfer[entry])))

MODE_KERNEL(balance_in, TABLES(transfer), READS(source), BALANCE) {
  return BALANCED(arg->source[i]);
}

MODE_KERNEL(balance_out, TABLES(transfer), READS(source), WRITES(target), BALANCE, SUMS(r_z)) {
  const real z = BALANCED(value);
  arg->target[i] = z;
  term->r_z = product(arg->source[i], z);
  return 0;
}

/* p = z + keep p, where p may hold anything if `keep` is 0. It passes on T p. */
MODE_KERNEL(turn_direction, TABLES(transfer), READS(preconditioned), UPDATES(direction),
            SCALARS(keep)) {
  const real earlier = arg->keep * arg->direction[i];
  const real p = arg->preconditioned[i] + (arg->keep > 0 ? earlier : 0);
  arg->direction[i] = p;
  return arg->transfer[entry] * p;
}

/* image = p + T value */
MODE_KERNEL(complete_image, TABLES(transfer), READS(direction), WRITES(image), SUMS(curvature)) {
  const real image = arg->direction[i] + arg->transfer[entry] * value;
  arg->image[i] = image;
  term->curvature = product(arg->direction[i], image);
  return 0;
}

MODE_KERNEL(step_modes, READS(direction, image), UPDATES(solution, residual), SCALARS(step)) {
  arg->solution[i] += arg->step * arg->direction[i];
  arg->residual[i] -= arg->step * arg->image[i];
  return 0;
}

/* ---- Advection ---- */

/* i axis . k source */
WAVE_KERNEL(differentiate, READS(source), FUNDAMENTAL, SCALAR_STRUCT(struct triple axis)) {
  return scaled_by(dot_of_triples(arg->axis, odd_wave(arg->fundamental, wave)),
                   times_i(amplitude_at(arg->source, i)));
}

MODE_KERNEL(add_to_modes, UPDATES(total)) {
  arg->total[i] += value;
  return 0;
}

#define GRAVITY_METHOD_WAVE_KERNELS(WAVE) WAVE(differentiate)

#define GRAVITY_METHOD_KERNELS(CELL, MODE)                                                         \
  CELL(damp_by_noise)                                                                              \
  CELL(measure_depth)                                                                              \
  CELL(damp_by_depth)                                                                              \
  CELL(weigh_by_depth)                                                                             \
  MODE(balance_in)                                                                                 \
  MODE(balance_out)                                                                                \
  MODE(turn_direction)                                                                             \
  MODE(complete_image)                                                                             \
  MODE(step_modes)                                                                                 \
  MODE(add_to_modes)

#endif
