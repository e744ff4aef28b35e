/* A vector loop around each kernel, compiled for each precision and instruction set. */
#include "engine/cpu/loop.h"
#include "kernels/list.h"

#include <string.h>

ALL_KERNELS(CELL_OUTCOME, MODE_OUTCOME)

INLINE size_t bytes_of_tables(const struct signature *signature) {
  return signature->groups[0].access & IS_TABLE ? signature->groups[0].count * sizeof(void *) : 0;
}

/* The local copies tell the compiler that no store changes an argument. The stretch's entries take
 * the place of the whole tables. */
#define LOOP(name, scale_in, scale_out)                                                            \
  static void name##_loop(const struct bound_call *call, const struct stretch *stretch,            \
                          double *sums) {                                                          \
    name##_arg arg;                                                                                \
    memcpy(&arg, call, sizeof arg);                                                                \
    memcpy(&arg, stretch->tables, bytes_of_tables(name##_signature()));                            \
    const struct stretch run = *stretch;                                                           \
    real *values = run.values;                                                                     \
    double sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0, sum4 = 0, sum5 = 0;                             \
    _Pragma("omp simd reduction(+ : sum0, sum1, sum2, sum3, sum4, sum5)") for (int64_t j = 0;      \
                                                                               j < run.count;      \
                                                                               j++) {              \
      const int64_t i = run.first + j;                                                             \
      const struct outcome outcome =                                                               \
          name##_outcome(&arg, i, (real)(scale_in)*values[j], j, i == run.zero_index);             \
      values[j] = (real)(scale_out)*outcome.value;                                                 \
      sum0 += outcome.term0;                                                                       \
      sum1 += outcome.term1;                                                                       \
      sum2 += outcome.term2;                                                                       \
      sum3 += outcome.term3;                                                                       \
      sum4 += outcome.term4;                                                                       \
      sum5 += outcome.term5;                                                                       \
    }                                                                                              \
    const double totals[KERNEL_SUMS] = {sum0, sum1, sum2, sum3, sum4, sum5};                       \
    for (int sum = 0; sum < name##_signature()->sum_count; sum++) {                                \
      sums[sum] += totals[sum];                                                                    \
    }                                                                                              \
  }

#define CELL_LOOP(name) LOOP(name, 1, 1)
#define MODE_LOOP(name) LOOP(name, run.scale_in, run.scale_out)
ALL_KERNELS(CELL_LOOP, MODE_LOOP)

#define WAVE_LOOP(name)                                                                            \
  static void name##_loop(const struct bound_call *call, const struct stretch *stretch,            \
                          MAYBE_UNUSED double *sums) {                                             \
    name##_arg arg;                                                                                \
    memcpy(&arg, call, sizeof arg);                                                                \
    const struct stretch run = *stretch;                                                           \
    const struct wave_number second = wave_number_of(run.mode[1], run.side[1]);                    \
    const struct wave_number third = wave_number_of(run.mode[2], run.side[2]);                     \
    real *values = run.values;                                                                     \
    _Pragma("GCC ivdep") for (int mode = 0; mode < run.side[0]; mode++) {                          \
      const int64_t j = 2 * (int64_t)mode;                                                         \
      const struct amplitude passed_on =                                                           \
          name##_body(&arg, run.first + j, scaled_by((real)run.scale_in, amplitude_at(values, j)), \
                      (struct wave){wave_number_of(mode, run.side[0]), second, third});            \
      set_amplitude(values, j, scaled_by((real)run.scale_out, passed_on));                         \
    }                                                                                              \
  }
WAVE_KERNELS(WAVE_LOOP)

#define LOOP_NAME(name) name##_loop,
static const kernel_loop loops[KERNEL_COUNT] = {EVERY_KERNEL(LOOP_NAME)};

const struct kernel_loops THIS_VARIANT(kernel_loops) = {loops};
