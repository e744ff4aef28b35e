/* A vector loop around each kernel. The build names the table (LOOPS) and sets the precision. */
#include "engine/cpu/loop.h"

#include "kernels/mode_kernels.h"
#include "kernels/newton_kernels.h"

/* The local copy of the call tells the compiler that no store changes an operand. */
#define LOOP(name, scale_out, ...)                                                                 \
  static void name##_loop(const struct bound_call *shared, const struct stretch *stretch,          \
                          double *sums) {                                                          \
    struct bound_call call = *shared;                                                              \
    call.zero_index = stretch->zero_index;                                                         \
    const struct stretch run = *stretch;                                                           \
    const real *values = run.values;                                                               \
    double sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0, sum4 = 0, sum5 = 0;                             \
    _Pragma("omp simd reduction(+ : sum0, sum1, sum2, sum3, sum4, sum5)") for (int64_t j = 0;      \
                                                                               j < run.count;      \
                                                                               j++) {              \
      const struct outcome outcome = name(&call, run.first + j, __VA_ARGS__);                      \
      ((real *)run.values)[j] = (real)(scale_out)*outcome.value;                                   \
      sum0 += outcome.term0;                                                                       \
      sum1 += outcome.term1;                                                                       \
      sum2 += outcome.term2;                                                                       \
      sum3 += outcome.term3;                                                                       \
      sum4 += outcome.term4;                                                                       \
      sum5 += outcome.term5;                                                                       \
    }                                                                                              \
    sums[0] += sum0;                                                                               \
    sums[1] += sum1;                                                                               \
    sums[2] += sum2;                                                                               \
    sums[3] += sum3;                                                                               \
    sums[4] += sum4;                                                                               \
    sums[5] += sum5;                                                                               \
  }

#define CELL_LOOP(name, reads, writes) LOOP(name, 1, values[j])
#define MODE_LOOP(name, reads, writes)                                                             \
  LOOP(name, run.scale_out, (real)run.scale_in *values[j], ((const real *)run.tables[0])[j],       \
       ((const real *)run.tables[1])[j])

CELL_KERNELS(CELL_LOOP)
MODE_KERNELS(MODE_LOOP)

#define KERNEL_ENTRY(name, reads, writes) [KERNEL_##name] = name##_loop,

const struct kernel_loops THIS_VARIANT(kernel_loops) = {{ALL_KERNELS(KERNEL_ENTRY)}};
