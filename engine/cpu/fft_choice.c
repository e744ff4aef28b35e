/* docs/transforms.md has the measurements behind each limit. */
#include "engine/cpu/fft_choice.h"

/* A solve of fewer cells is over before FFTW repays the millisecond that it takes to plan. */
enum { CELLS_WORTH_A_PLAN = 2048 };

/* Ours need this many lines along each side of a cube, or they leave lanes idle. A map needs twice
 * as many, since its rows go in pairs and its columns are half as many as its cells across. */
enum { SHORTEST_SIDE = 8 };

/* Past this, a line in every lane overflows the caches, and takes each thread up to 32 MiB. */
enum { LONGEST_SIDE = 1 << 16 };

/* Up to this many lanes, FFTW's long butterflies for powers of two win on all but small maps. */
enum { FEW_LANES = 4, SMALL_MAP_CELLS = 256 * 256 };

enum fft_library faster_fft(const struct grid *grid, enum precision precision,
                            enum instructions instructions) {
  if (instructions == INSTRUCTIONS_BASELINE) { /* an older x86, or another family */
    return FFT_FFTW;
  }
  if (grid->cells < CELLS_WORTH_A_PLAN) {
    return FFT_SIMD;
  }
  const int64_t *n = grid->n;
  const int64_t lanes = bundle_loops_for(precision, instructions)->lanes;
  const bool is_map = n[1] == 1;
  const int64_t shortest = is_map ? least(n[0], n[2]) / 2 : least(least(n[0], n[1]), n[2]);
  const bool is_thin = shortest < greatest(SHORTEST_SIDE, lanes);
  const bool is_long = greatest(greatest(n[0], n[1]), n[2]) > LONGEST_SIDE;
  const bool is_power_of_two = (grid->cells & (grid->cells - 1)) == 0;
  const bool suits_fftw =
      is_map && is_power_of_two && lanes <= FEW_LANES && grid->cells > SMALL_MAP_CELLS;
  return is_thin || is_long || suits_fftw ? FFT_FFTW : FFT_SIMD;
}
