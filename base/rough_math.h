/* A rough logarithm and root, which vectorise. For the preconditioner alone.
 * The bits of a float, read as an integer, are 2^23 (127 + log2 x) at powers of two and linear
 * between. Both have the same bits on any processor. */
#ifndef BASE_ROUGH_MATH_H
#define BASE_ROUGH_MATH_H

#include "base/real.h"

union float_bits {
  float number;
  int32_t bits;
};

/* To 0.06. */
INLINE float rough_log2(float x) {
  return (float)(union float_bits){.number = x}.bits * 0x1p-23F - 126.94F;
}

/* To 4%. */
INLINE float rough_inverse_root(float x) {
  const int32_t bits = (union float_bits){.number = x}.bits;
  return (union float_bits){.bits = 0x5f376423 - ((bits & INT32_MAX) >> 1)}.number;
}

#endif
