/* The conformance suite: every operation of an engine against the CPU's plainest loops, with
 * our own transforms. */
#ifndef SELFTEST_KERNELS_H
#define SELFTEST_KERNELS_H

#include "selftest/mock.h"
#include "selftest/rig.h"

/* A GPU at a budget, or the CPU with some instructions and transforms. */
struct candidate {
  bool on_gpu;
  enum budget budget;
  enum instructions instructions;
  enum precision precision;
  enum fft_library fft;
};

/* All but the device's budget. Opens *gpu if the candidate is on one. */
rec_status settings_of_candidate(const struct candidate *candidate, struct gpu *gpu,
                                 struct engine_settings *settings);

struct conformance {
  double error[TRIAL_COUNT]; /* the largest over several grids; infinite for NaN */
  double seconds;
  int64_t device_bytes; /* the largest plan */
};

rec_status compare_kernels(const struct candidate *candidate, struct conformance *conformance);

/* What rounding can explain. */
static inline double kernel_limit(enum precision precision) {
  return precision == PRECISION_SINGLE ? 2e-5 : 1e-13;
}

#endif
