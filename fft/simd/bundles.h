/* Transforms run on many lines at once, one in each lane of the processor's vectors. A bundle is
 * one complex element of every line: a vector of real parts, and then one of imaginary parts. So
 * the butterflies are those of a scalar transform, and all shuffling is at the way in and out. */
#ifndef FFT_SIMD_BUNDLES_H
#define FFT_SIMD_BUNDLES_H

#include "base/variants.h"
#include "fft/lines.h"

#include <stdbool.h>
#include <stdint.h>

/* A butterfly's work for each element grows with its radix. Past this, a convolution is faster. */
enum { LARGEST_RADIX = 61 };

/* More than the longest side, 2^28, or its convolution has factors. */
enum { MOST_STAGES = 28 };

struct stages {
  int64_t length;
  int count, radix[MOST_STAGES];
  int64_t gap[MOST_STAGES]; /* between the bundles of a butterfly */
  void *twiddles;           /* exp(-2 pi i j / length), for j from 0 */
};

/* Mode k lies in bundle k, but cell j in bundle order[j]. */
struct bundles {
  void *values;
  int64_t length;
  const int32_t *order;
};

/* The half spectra of up to 2 `lanes` rows. Each is a packed line; or, if `block_bytes` is not 0, a
 * bundle for each `lanes` modes, that far apart, ready for a transform across the rows. */
struct halves {
  struct run_of_lines rows;
  int64_t block_bytes;
  const int32_t *order; /* of these rows in that transform, from `rows.first` */
};

/* Those that fill bundles put zeros in the lanes that have no line. There must
 * be room for `lanes` more bundles than `length`. Whole vectors are read, so a packed line needs a
 * vector's bytes after it that no other thread writes, unless it fills its last one. */
struct bundle_loops {
  int64_t lanes, bundle_bytes;

  /* In place, and not normalised. `ahead` is memory to fetch meanwhile. */
  void (*transform)(const struct stages *stages, void *values, bool backward,
                    const struct run_of_lines *ahead);

  /* out[j] = in[j] factors[j], or times their conjugates, for complex factors. */
  void (*twiddle)(const void *in, const void *factors, bool conjugates, int64_t count, void *out);

  /* Cell j of `lanes` lines lies side by side, as complex numbers, at `spread` + j `stride`. */
  void (*from_spread)(const char *spread, int64_t stride, const struct bundles *bundles);
  void (*to_spread)(const struct bundles *bundles, char *spread, int64_t stride);

  /* Up to `lanes` packed lines of modes. */
  void (*from_lines)(const struct run_of_lines *lines, const struct bundles *bundles);
  void (*to_lines)(const struct bundles *bundles, const struct run_of_lines *lines);

  /* Up to 2 `lanes` real rows. Rows a and b, `lanes` apart, make the one complex line a + i b. */
  void (*from_rows)(const struct run_of_lines *rows, const struct bundles *bundles);
  void (*to_rows)(const struct bundles *bundles, const struct run_of_lines *rows);

  /* Between the transform of those and each row's modes 0 to length / 2. */
  void (*to_halves)(const struct bundles *bundles, const struct halves *halves);
  void (*from_halves)(const struct halves *halves, const struct bundles *bundles);
};

DECLARE_VARIANTS(bundle_loops)

#endif
