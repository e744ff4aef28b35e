/* What lets a C++ compiler take a .cu file: a launch runs the kernel once for each of its threads.
 */
#ifndef DOUBLE_CUDA_RUNTIME_H
#define DOUBLE_CUDA_RUNTIME_H

#include "tests/cuda_double/internal.h"

#define __global__                 /* NOLINT(*-reserved-identifier,cert-dcl*): CUDA's names */
#define __launch_bounds__(threads) /* NOLINT(*-reserved-identifier,cert-dcl*) */

struct dim3 {
  unsigned x;
};

static thread_local __attribute__((tls_model("initial-exec"))) dim3 threadIdx, blockIdx, blockDim,
    gridDim;

/* The blocks of a large launch run on several threads, so this must be atomic here too. */
static inline unsigned long long atomicAdd(unsigned long long *address, // NOLINT(*-non-const-*)
                                           unsigned long long value) {
  return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
}

/* NOLINTNEXTLINE(*-reserved-identifier,cert-dcl*) */
static inline long long __double2ll_rn(double x) { return __builtin_llrint(x); }

template <class Argument> struct queued_launch {
  void (*kernel)(Argument);
  dim3 grid, block;
  Argument argument;
};

/* Last first, since a kernel must not count on an order. */
template <class Argument> static void run_launch(const void *payload) {
  const auto &launch = *static_cast<const queued_launch<Argument> *>(payload);
#pragma omp parallel for if (launch.grid.x > 64)
  for (unsigned block = 0; block < launch.grid.x; block++) {
    gridDim = launch.grid;
    blockDim = launch.block;
    blockIdx.x = launch.grid.x - 1 - block;
    for (threadIdx.x = launch.block.x; threadIdx.x-- > 0;) {
      launch.kernel(launch.argument);
    }
  }
}

template <class Function, class Argument>
static cudaError_t cudaLaunchKernel(void (*kernel)(Argument), dim3 grid, dim3 block,
                                    void **arguments, size_t /*shared_bytes*/,
                                    cudaStream_t stream) {
  const queued_launch<Argument> launch = {kernel, grid, block,
                                          *static_cast<Argument *>(arguments[0])};
  const cudaError_t error = check_launch(grid.x, block.x, &launch.argument, sizeof launch.argument);
  return error ? error : enqueue(stream, run_launch<Argument>, &launch, sizeof launch);
}

#endif
