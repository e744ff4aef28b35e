#include "fft/fftw/packing.h"

#include "base/real.h"

#include <string.h>

enum { COMPLEX_BYTES = 2 * sizeof(real) };

/* The processor cannot foresee one short run in each of many lines. This many lines ahead covers
 * the latency of memory. */
enum { LINES_AHEAD = 16 };

INLINE real *line_at(struct run_of_lines lines, int64_t i) {
  return (real *)(lines.first + i * lines.spacing);
}

/* Runs along the few lines, so that each of the many is visited once. */
INLINE void copy_crosswise(struct run_of_lines many, struct run_of_lines few, bool to_few) {
  for (int64_t j = 0; j < many.count; j++) {
    real *across = line_at(many, j);
    if (j + LINES_AHEAD < many.count) {
      __builtin_prefetch(line_at(many, j + LINES_AHEAD));
      __builtin_prefetch(line_at(many, j + LINES_AHEAD) + 2 * few.count - 1);
    }
#pragma GCC unroll 4
    for (int64_t i = 0; i < few.count; i++) {
      real *along = line_at(few, i) + 2 * j;
      memcpy(to_few ? along : across + 2 * i, to_few ? across + 2 * i : along, COMPLEX_BYTES);
    }
  }
}

static void transpose(const struct run_of_lines *in, const struct run_of_lines *out) {
  if (in->count > out->count) {
    copy_crosswise(*in, *out, true);
  } else {
    copy_crosswise(*out, *in, false);
  }
}

INLINE void interleave_pair(const real *restrict a, const real *restrict b, bool has_b,
                            real *restrict z, int64_t length) {
  for (int64_t j = 0; j < length; j++) {
    z[2 * j] = a[j];
    z[2 * j + 1] = has_b ? b[j] : 0;
  }
}

INLINE void deinterleave_pair(real *restrict a, real *restrict b, bool has_b,
                              const real *restrict z, int64_t length) {
  for (int64_t j = 0; j < length; j++) {
    a[j] = z[2 * j];
    if (has_b) {
      b[j] = z[2 * j + 1];
    }
  }
}

/* A_k = (Z_k + Z*_-k) / 2 and B_k = (Z_k - Z*_-k) / 2i. */
INLINE void separate_pair(real *restrict a, real *restrict b, bool has_b, const real *restrict z,
                          int64_t length) {
  const real *mirror = z + 2 * length;
  for (int64_t k = 1; k <= length / 2; k++) {
    a[2 * k] = (z[2 * k] + mirror[-2 * k]) / 2;
    a[2 * k + 1] = (z[2 * k + 1] - mirror[1 - 2 * k]) / 2;
    if (has_b) {
      b[2 * k] = (z[2 * k + 1] + mirror[1 - 2 * k]) / 2;
      b[2 * k + 1] = (mirror[-2 * k] - z[2 * k]) / 2;
    }
  }
  a[0] = z[0];
  a[1] = 0;
  if (has_b) {
    b[0] = z[1];
    b[1] = 0;
  }
}

/* Z_k = A_k + i B_k and Z_-k = A*_k + i B*_k. The zero and Nyquist modes of a real row are real:
 * dropping their imaginary parts keeps rounding in one row from leaking into the other. */
INLINE void merge_pair(const real *restrict a, const real *restrict b, bool has_b, real *restrict z,
                       int64_t length) {
  real *mirror = z + 2 * length;
#pragma omp simd
  for (int64_t k = 1; k <= (length - 1) / 2; k++) {
    const real b_re = has_b ? b[2 * k] : 0;
    const real b_im = has_b ? b[2 * k + 1] : 0;
    z[2 * k] = a[2 * k] - b_im;
    z[2 * k + 1] = a[2 * k + 1] + b_re;
    mirror[-2 * k] = a[2 * k] + b_im;
    mirror[1 - 2 * k] = b_re - a[2 * k + 1];
  }
  z[0] = a[0];
  z[1] = has_b ? b[0] : 0;
  if (length % 2 == 0) {
    z[length] = a[length];
    z[length + 1] = has_b ? b[length] : 0;
  }
}

/* The loop `name`, from name_pair. It has two copies, so that has_b is a constant in each. */
#define OVER_PAIRS(name, of_rows, of_lines)                                                        \
  static void name(const struct run_of_lines *in, const struct run_of_lines *out,                  \
                   int64_t length) {                                                               \
    const struct run_of_lines rows = *(of_rows);                                                   \
    const struct run_of_lines lines = *(of_lines);                                                 \
    for (int64_t i = 0; i < rows.count / 2; i++) {                                                 \
      name##_pair(line_at(rows, 2 * i), line_at(rows, 2 * i + 1), true, line_at(lines, i),         \
                  length);                                                                         \
    }                                                                                              \
    if (rows.count % 2) {                                                                          \
      name##_pair(line_at(rows, rows.count - 1), NULL, false, line_at(lines, rows.count / 2),      \
                  length);                                                                         \
    }                                                                                              \
  }

OVER_PAIRS(interleave, in, out)
OVER_PAIRS(deinterleave, out, in)
OVER_PAIRS(separate, out, in)
OVER_PAIRS(merge, in, out)

const struct packing_loops THIS_VARIANT(packing_loops) = {transpose, interleave, deinterleave,
                                                          separate, merge};
