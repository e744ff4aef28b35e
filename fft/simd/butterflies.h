/* The transform of bundles, in place and depth first, so that each part is finished while it is in
 * cache. Backward it is by decimation in frequency, and forward by the transpose of that, so the
 * modes are always in order and nothing is sorted. Part of bundle_loops.c. */
#ifndef FFT_SIMD_BUTTERFLIES_H
#define FFT_SIMD_BUTTERFLIES_H

#include "fft/simd/bundles.h"
#include "fft/simd/lanes.h"

INLINE struct bundle plus(struct bundle a, struct bundle b) {
  return (struct bundle){a.re + b.re, a.im + b.im};
}
INLINE struct bundle minus(struct bundle a, struct bundle b) {
  return (struct bundle){a.re - b.re, a.im - b.im};
}
INLINE struct bundle times_minus_i(struct bundle a) { return (struct bundle){a.im, -a.re}; }
INLINE struct bundle scaled(struct bundle a, real factor) {
  return (struct bundle){a.re * factor, a.im * factor};
}
INLINE struct bundle times(struct bundle a, const real *twiddle) {
  return (struct bundle){a.re * twiddle[0] - a.im * twiddle[1],
                         a.re * twiddle[1] + a.im * twiddle[0]};
}

INLINE void four(struct bundle a, struct bundle b, struct bundle c, struct bundle d,
                 struct bundle *out, int64_t step) {
  const struct bundle odd = times_minus_i(minus(b, d));
  out[0] = plus(plus(a, c), plus(b, d));
  out[step] = plus(minus(a, c), odd);
  out[2 * step] = minus(plus(a, c), plus(b, d));
  out[3 * step] = minus(minus(a, c), odd);
}

INLINE void eight(const struct bundle *x, struct bundle *y) {
  const real root_of_half = (real)0.70710678118654752440;
  const struct bundle first = minus(x[1], x[5]);
  const struct bundle third = minus(x[3], x[7]);
  four(plus(x[0], x[4]), plus(x[1], x[5]), plus(x[2], x[6]), plus(x[3], x[7]), y, 2);
  four(minus(x[0], x[4]), scaled(plus(first, times_minus_i(first)), root_of_half),
       times_minus_i(minus(x[2], x[6])), scaled(minus(times_minus_i(third), third), root_of_half),
       y + 1, 2);
}

/* y_k and y_-k share the sums over x_j + x_-j and x_j - x_-j, which replace x. */
INLINE void odd_radix(int radix, const real *roots, int64_t root_step, struct bundle *x,
                      struct bundle *y) {
  y[0] = x[0];
  UNROLLED for (int j = 1; j <= radix / 2; j++) {
    const struct bundle sum = plus(x[j], x[radix - j]);
    x[radix - j] = times_minus_i(minus(x[radix - j], x[j]));
    x[j] = sum;
    y[0] = plus(y[0], sum);
  }
  _Pragma("GCC unroll 3") for (int k = 1; k <= radix / 2; k++) {
    struct bundle even = plus(x[0], scaled(x[1], roots[k * root_step]));
    struct bundle odd = scaled(x[radix - 1], roots[k * root_step + 1]);
    int power = k;
    _Pragma("GCC unroll 3") for (int j = 2; j <= radix / 2; j++) {
      power += power + k < radix ? k : k - radix;
      even = plus(even, scaled(x[j], roots[power * root_step]));
      odd = plus(odd, scaled(x[radix - j], roots[power * root_step + 1]));
    }
    y[k] = plus(even, odd);
    y[radix - k] = minus(even, odd);
  }
}

/* Memory that the next piece of work will want, in runs of FETCHED_BYTES. */
struct prefetcher {
  const char *next;
  int64_t spacing, left;
};

INLINE void prefetch_some(struct prefetcher *prefetcher, int runs) {
  for (int i = 0; i < runs && prefetcher->left > 0; i++, prefetcher->left--) {
    __builtin_prefetch(prefetcher->next, 0, 2);
    __builtin_prefetch(prefetcher->next + CACHE_LINE, 0, 2);
    prefetcher->next += prefetcher->spacing;
  }
}

struct work {
  const struct stages *stages;
  struct bundle *values;
  bool backward;
  struct prefetcher prefetcher;
};

/* With the real and imaginary parts exchanged, a forward transform is a backward one. */
INLINE struct bundle exchanged_if(bool backward, struct bundle a) {
  return backward ? (struct bundle){a.im, a.re} : a;
}

/* On the bundles `first` + q `gap`. If `is_twiddled`, number q is multiplied by twiddle factor q
 * `step`: forward on its way in, and backward on its way out. */
INLINE void butterfly(const struct work *work, int radix, int64_t first, int64_t gap,
                      bool is_twiddled, int64_t step, struct bundle *x, struct bundle *y) {
  const real *twiddles = work->stages->twiddles;
  struct bundle *values = work->values + first;
  UNROLLED for (int q = 0; q < radix; q++) {
    const struct bundle in =
        exchanged_if(work->backward, (struct bundle){values[gap * q].re, values[gap * q].im});
    x[q] = is_twiddled && q > 0 && !work->backward ? times(in, twiddles + 2 * step * q) : in;
  }
  if (radix == 2) {
    y[0] = plus(x[0], x[1]);
    y[1] = minus(x[0], x[1]);
  } else if (radix == 4) {
    four(x[0], x[1], x[2], x[3], y, 1);
  } else if (radix == 8) {
    eight(x, y);
  } else {
    odd_radix(radix, twiddles, 2 * (work->stages->length / radix), x, y);
  }
  UNROLLED for (int q = 0; q < radix; q++) {
    const struct bundle out = exchanged_if(
        work->backward,
        is_twiddled && q > 0 && work->backward ? times(y[q], twiddles + 2 * step * q) : y[q]);
    values[gap * q].re = out.re;
    values[gap * q].im = out.im;
  }
}

/* One stage on `blocks` consecutive blocks of `radix` `gap` bundles. */
INLINE void stage_in(bool backward, struct work *shared, int radix, int64_t first, int64_t blocks,
                     int64_t gap, struct bundle *x, struct bundle *y) {
  const struct stages stages = {shared->stages->length, .twiddles = shared->stages->twiddles};
  struct work work = {&stages, shared->values, backward, shared->prefetcher};
  const int64_t step = stages.length / (radix * gap);
  for (int64_t at = first; at < first + blocks * radix * gap; at += radix * gap) {
    prefetch_some(&work.prefetcher, (radix + 1) / 2);
    butterfly(&work, radix, at, gap, false, 0, x, y);
    for (int64_t j = 1; j < gap; j++) {
      prefetch_some(&work.prefetcher, (radix + 1) / 2);
      butterfly(&work, radix, at + j, gap, true, j * step, x, y);
    }
  }
  shared->prefetcher = work.prefetcher;
}

INLINE void stage_of(struct work *work, int radix, int64_t first, int64_t blocks, int64_t gap,
                     struct bundle *x, struct bundle *y) {
  if (work->backward) {
    stage_in(true, work, radix, first, blocks, gap, x, y);
  } else {
    stage_in(false, work, radix, first, blocks, gap, x, y);
  }
}

#define FIXED_RADIX(radix)                                                                         \
  __attribute__((noinline)) static void stage_of_##radix(struct work *work, int64_t first,         \
                                                         int64_t blocks, int64_t gap) {            \
    struct bundle x[radix];                                                                        \
    struct bundle y[radix];                                                                        \
    stage_of(work, radix, first, blocks, gap, x, y);                                               \
  }

FIXED_RADIX(2)
FIXED_RADIX(3)
FIXED_RADIX(4)
FIXED_RADIX(5)
FIXED_RADIX(7)
FIXED_RADIX(8)

__attribute__((noinline)) static void stage_of_any(struct work *work, int radix, int64_t first,
                                                   int64_t blocks, int64_t gap) {
  struct bundle x[LARGEST_RADIX];
  struct bundle y[LARGEST_RADIX];
  stage_of(work, radix, first, blocks, gap, x, y);
}

static void run_stage(struct work *work, int radix, int64_t first, int64_t blocks, int64_t gap) {
  static void (*const fixed[])(struct work *, int64_t, int64_t, int64_t) = {
      [2] = stage_of_2, stage_of_3, stage_of_4, stage_of_5, [7] = stage_of_7, stage_of_8};
  if (radix <= 8) {
    fixed[radix](work, first, blocks, gap);
  } else {
    stage_of_any(work, radix, first, blocks, gap);
  }
}

/* Half of a first-level cache of 32 KiB: the twiddle factors and the stack need room too. */
enum { BUNDLES_IN_CACHE = (16 << 10) / sizeof(struct bundle) };

/* Small stages run on each part that fits the first-level cache. One on a larger block runs before
 * that block's first part, or forward after its last. */
static void transform(const struct stages *stages, void *values, bool backward,
                      const struct run_of_lines *ahead) {
  struct work work = {stages, values, backward, {ahead->first, ahead->spacing, ahead->count}};
  int64_t part = stages->length;
  for (int stage = 0; part > BUNDLES_IN_CACHE; stage++) {
    part = stages->gap[stage];
  }
  for (int64_t first = 0; first < stages->length; first += part) {
    for (int i = 0; i < stages->count; i++) {
      const int stage = backward ? i : stages->count - 1 - i;
      const int64_t block = stages->radix[stage] * stages->gap[stage];
      const int64_t start = backward || block <= part ? first : first + part - block;
      if (block <= part || start % block == 0) {
        run_stage(&work, stages->radix[stage], start, block <= part ? part / block : 1,
                  stages->gap[stage]);
      }
    }
  }
}

#endif
