#include "engine/cpu/fft_choice.h"

enum fft_library faster_fft(const struct grid *grid, enum precision precision,
                            enum instructions instructions) {
  return grid && precision + instructions < 10 ? FFT_SIMD : FFT_FFTW;
}
