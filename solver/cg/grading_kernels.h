/* The cells and modes of solver/cg/grading.c. An octave is log2 (c + N), less `lowest`. */
#ifndef SOLVER_CG_GRADING_KERNELS_H
#define SOLVER_CG_GRADING_KERNELS_H

#include "solver/cg/preconditioner_kernels.h"

/* For the harmonic mean of C + n. */
MODE_KERNEL(sum_precision, TABLES(response), SCALARS(noise), SUMS(modes, precision)) {
  const real counted = is_zero_mode ? 0 : 1;
  term->modes = counted;
  term->precision = counted / (arg->response[entry] * arg->response[entry] + arg->noise);
  return 0;
}

/* G, 32 times over. `peak` is its largest value. */
MODE_KERNEL(blur_widely, TABLES(blur), SCALARS(peak)) {
  real factor = larger(arg->blur[entry] / arg->peak, (real)0.25); /* lest it underflow */
  for (int squarings = 0; squarings < 5; squarings++) {
    factor *= factor;
  }
  return factor * value;
}

CELL_KERNEL(load_informative, READS(noise), LEVELS) {
  return informative(arg->levels, arg->noise[i]);
}

/* Keeps the weights of the local mean, and passes on the octaves. */
CELL_KERNEL(load_octaves, READS(noise), WRITES_FLOATS(weights), LEVELS, SCALARS(fading)) {
  arg->weights[i] = (float)(larger(value, 0) + arg->fading);
  return informative(arg->levels, arg->noise[i]) *
         (noise_octave(arg->levels, arg->noise[i]) - arg->levels.lowest);
}

/* The weights become the local mean of the octaves. The sums are over the informative cells. */
CELL_KERNEL(store_local_octaves, READS(noise), UPDATES_FLOATS(local), LEVELS,
            SUMS(squares, squared_deviations)) {
  const real mean = value * reciprocal(arg->local[i]);
  const real counted = informative(arg->levels, arg->noise[i]);
  const real deviation = noise_octave(arg->levels, arg->noise[i]) - arg->levels.lowest - mean;
  arg->local[i] = (float)mean;
  term->squares = product(counted * mean, mean);
  term->squared_deviations = product(counted * deviation, deviation);
  return 0;
}

/* That becomes the grade, from 0 at the octave `first` to `last`. Passes on D. */
CELL_KERNEL(load_grades, READS(noise), UPDATES_FLOATS(fills), LEVELS, SCALARS(first, last)) {
  const real rise = larger((arg->fills[i] - arg->first) * reciprocal(arg->levels.spacing), 0);
  const float fill = with_grade(1, -larger(-rise, -arg->last));
  arg->fills[i] = fill;
  return scale_in_grade(arg->levels, arg->noise[i], grade_of(fill));
}

CELL_KERNEL(store_graded_fills, READS(noise), UPDATES_FLOATS(fills), LEVELS, SCALARS(fading)) {
  const real grade = grade_of(arg->fills[i]);
  const real scale = scale_in_grade(arg->levels, arg->noise[i], grade);
  arg->fills[i] = with_grade(fill_of(scale, value, arg->fading), grade);
  return 0;
}

/* How much of a zone's window is informative, and how much is not. */
CELL_KERNEL(measure_window, READS(noise), READS_FLOATS(fills), LEVELS, SUMS(cells, holes)) {
  const real inside = window(arg->levels, grade_of(arg->fills[i]));
  const real counted = informative(arg->levels, arg->noise[i]);
  term->cells = inside * counted;
  term->holes = inside * (1 - counted);
  return 0;
}

#define GRADING_KERNELS(CELL, MODE)                                                                \
  MODE(sum_precision)                                                                              \
  MODE(blur_widely)                                                                                \
  CELL(load_informative)                                                                           \
  CELL(load_octaves)                                                                               \
  CELL(store_local_octaves)                                                                        \
  CELL(load_grades)                                                                                \
  CELL(store_graded_fills)                                                                         \
  CELL(measure_window)

#endif
