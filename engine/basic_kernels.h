/* Into and out of the transform's buffer, and plain filters. */
#ifndef ENGINE_BASIC_KERNELS_H
#define ENGINE_BASIC_KERNELS_H

#include "engine/kernel.h"

CELL_KERNEL(copy_in, READS(source)) { return arg->source[i]; }

CELL_KERNEL(copy_out, WRITES(target)) {
  arg->target[i] = value;
  return 0;
}

CELL_KERNEL(set_constant, WRITES(target), SCALARS(constant)) {
  arg->target[i] = arg->constant;
  return 0;
}

MODE_KERNEL(multiply, TABLES(factor)) { return arg->factor[entry] * value; }

MODE_KERNEL(multiply_in, TABLES(factor), READS(source)) {
  return arg->factor[entry] * arg->source[i];
}

MODE_KERNEL(multiply_out, TABLES(factor), WRITES(target)) {
  arg->target[i] = arg->factor[entry] * value;
  return 0;
}

MODE_KERNEL(add_modes, TABLES(factor), UPDATES(total), SUMS(squares)) {
  const real total = arg->total[i] + arg->factor[entry] * value;
  arg->total[i] = total;
  term->squares = product(total, total);
  return 0;
}

MODE_KERNEL(add_filtered, TABLES(factor), UPDATES(total)) {
  arg->total[i] += arg->factor[entry] * value;
  return 0;
}

MODE_KERNEL(set_product, TABLES(factor), READS(source), WRITES(total)) {
  arg->total[i] = arg->factor[entry] * arg->source[i];
  return 0;
}

/* It passes the total on too. */
MODE_KERNEL(add_product, TABLES(factor), READS(source), UPDATES(total)) {
  return arg->total[i] += arg->factor[entry] * arg->source[i];
}

/* The same for the factor sign i `factor`, which exchanges the real and the imaginary part. */
MODE_KERNEL(add_imaginary_product, TABLES(factor), READS(source), UPDATES(total), SCALARS(sign)) {
  const real turned = (real)(2 * (int)(i & 1) - 1) * arg->source[i ^ 1];
  return arg->total[i] += arg->sign * arg->factor[entry] * turned;
}

MODE_KERNEL(copy_modes_in, READS(source)) { return arg->source[i]; }

MODE_KERNEL(copy_modes_out, WRITES(target)) {
  arg->target[i] = value;
  return 0;
}

#define BASIC_KERNELS(CELL, MODE)                                                                  \
  CELL(copy_in)                                                                                    \
  CELL(copy_out)                                                                                   \
  CELL(set_constant)                                                                               \
  MODE(multiply)                                                                                   \
  MODE(multiply_in)                                                                                \
  MODE(multiply_out)                                                                               \
  MODE(add_modes)                                                                                  \
  MODE(add_filtered)                                                                               \
  MODE(set_product)                                                                                \
  MODE(add_product)                                                                                \
  MODE(add_imaginary_product)                                                                      \
  MODE(copy_modes_in)                                                                              \
  MODE(copy_modes_out)

#endif
