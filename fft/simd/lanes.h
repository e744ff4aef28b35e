/* The widest vectors of the instruction set being compiled for, and their shuffles. */
#ifndef FFT_SIMD_LANES_H
#define FFT_SIMD_LANES_H

#include "base/real.h"

#if defined __AVX512F__
#define VECTOR_BYTES 64
#elif defined __AVX2__
#define VECTOR_BYTES 32
#else
#define VECTOR_BYTES 16
#endif

#ifdef SINGLE_PRECISION
#define LANES (VECTOR_BYTES / 4)
typedef int32_t lane_bits __attribute__((vector_size(VECTOR_BYTES)));
#else
#define LANES (VECTOR_BYTES / 8)
typedef int64_t lane_bits __attribute__((vector_size(VECTOR_BYTES)));
#endif

typedef real lanes __attribute__((vector_size(VECTOR_BYTES)));

struct bundle {
  lanes re, im;
};

/* Lane l of the result is lane PICK(l, parameter) of a and b side by side. */
#define PICK_2(PICK, at, parameter) PICK(at, parameter), PICK((at) + 1, parameter)
#define PICK_4(PICK, at, parameter) PICK_2(PICK, at, parameter), PICK_2(PICK, (at) + 2, parameter)
#define PICK_8(PICK, at, parameter) PICK_4(PICK, at, parameter), PICK_4(PICK, (at) + 4, parameter)
#define PICK_16(PICK, at, parameter) PICK_8(PICK, at, parameter), PICK_8(PICK, (at) + 8, parameter)
#if LANES == 2
#define PICK_ALL PICK_2
#elif LANES == 4
#define PICK_ALL PICK_4
#elif LANES == 8
#define PICK_ALL PICK_8
#else
#define PICK_ALL PICK_16
#endif

#ifdef __clang__
#define SHUFFLE(a, b, PICK, parameter) __builtin_shufflevector(a, b, PICK_ALL(PICK, 0, parameter))
#else
#define SHUFFLE(a, b, PICK, parameter)                                                             \
  __builtin_shuffle(a, b, (lane_bits){PICK_ALL(PICK, 0, parameter)})
#endif

#define EVERY_OTHER(l, first) (2 * (l) + (first))
#define INTERLEAVED(l, half) ((l) / 2 + (l) % 2 * LANES + (half) * (LANES / 2))
#define LOW_BLOCKS(l, size) ((l) + (((l) & (size)) ? LANES - (size) : 0))
#define HIGH_BLOCKS(l, size) (LOW_BLOCKS(l, size) + (size))

#define UNROLLED _Pragma("GCC unroll 16")

/* Swaps the off-diagonal blocks of each square of 2 `size` vectors. */
#define SWAP_BLOCKS(square, size)                                                                  \
  UNROLLED for (int i = 0; i < LANES; i++) {                                                       \
    if (!(i & (size))) {                                                                           \
      const lanes upper = (square)[i];                                                             \
      const lanes lower = (square)[i + (size)];                                                    \
      (square)[i] = SHUFFLE(upper, lower, LOW_BLOCKS, size);                                       \
      (square)[i + (size)] = SHUFFLE(upper, lower, HIGH_BLOCKS, size);                             \
    }                                                                                              \
  }

INLINE void transpose(lanes *square) {
  SWAP_BLOCKS(square, 1)
#if LANES > 2
  SWAP_BLOCKS(square, 2)
#endif
#if LANES > 4
  SWAP_BLOCKS(square, 4)
#endif
#if LANES > 8
  SWAP_BLOCKS(square, 8)
#endif
}

/* At any address. */
INLINE lanes load_lanes(const char *from) {
  lanes loaded;
  __builtin_memcpy(&loaded, from, sizeof loaded);
  return loaded;
}

INLINE void store_lanes(char *to, lanes stored) { __builtin_memcpy(to, &stored, sizeof stored); }

#endif
