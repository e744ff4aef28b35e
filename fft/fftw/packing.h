/* The loops that bring lines to FFTW as contiguous complex numbers, and take them away again. Each
 * is given the lines' length. What they read and what they write must not overlap. */
#ifndef FFT_FFTW_PACKING_H
#define FFT_FFTW_PACKING_H

#include "base/variants.h"
#include "fft/lines.h"

typedef void (*packing_loop)(const struct run_of_lines *in, const struct run_of_lines *out,
                             int64_t length);

struct packing_loops {
  /* Element j of line i becomes element i of line j. `out` has a line for each element of one. */
  void (*transpose)(const struct run_of_lines *in, const struct run_of_lines *out);

  /* Between real rows a and b, and the complex line a + i b. An odd last row has b = 0. */
  packing_loop interleave, deinterleave;

  /* Between the transform of a + i b, and modes 0 to length / 2 of a and of b. */
  packing_loop separate, merge;
};

DECLARE_VARIANTS(packing_loops)

#endif
