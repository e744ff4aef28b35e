/* Uniform numbers from Philox 4x32, inline so that a loop over places vectorises. */
#ifndef BASE_PHILOX_H
#define BASE_PHILOX_H

#include "base/real.h"

#include <Random123/philox.h>

struct uniform_pair {
  double first, second;
};

/* (m + 1/2) 2^-52 for the leading 52 bits m, by way of 1 + m 2^-52. */
INLINE double uniform_of(uint32_t high, uint32_t low) {
  const union {
    uint64_t bits;
    double number;
  } from_one = {UINT64_C(0x3ff) << 52 | (uint64_t)high << 20 | low >> 12};
  return from_one.number - (1 - 0x1p-53);
}

INLINE struct uniform_pair philox_pair(uint64_t seed, uint32_t stream, int64_t place,
                                       uint32_t attempt) {
  const philox4x32_ctr_t counter = {{(uint32_t)place, (uint32_t)(place >> 32), stream, attempt}};
  const philox4x32_key_t key = {{(uint32_t)seed, (uint32_t)(seed >> 32)}};
  const philox4x32_ctr_t words = philox4x32(counter, key);
  return (struct uniform_pair){uniform_of(words.v[0], words.v[2]),
                               uniform_of(words.v[1], words.v[3])};
}

#endif
