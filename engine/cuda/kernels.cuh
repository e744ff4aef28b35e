/* The code that runs on the GPU: loops around cell and mode kernels, and the engine's own kernels.
 * kernels/cuda_loops.cu compiles it. Valid for CUDA 12 and sm_60. */
#ifndef ENGINE_CUDA_KERNELS_CUH
#define ENGINE_CUDA_KERNELS_CUH

#include "engine/cuda/launch.h"
#include "engine/wave_kernel.h"

#include <cuda_runtime.h>

namespace {

constexpr int BLOCK = 256;

INLINE int64_t thread_number() { return (int64_t)blockIdx.x * blockDim.x + threadIdx.x; }
INLINE int64_t thread_count() { return (int64_t)gridDim.x * blockDim.x; }

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name to declare */
#define EACH_ELEMENT(i, count) for (int64_t i = thread_number(); i < (count); i += thread_count())

/* Rows are counted from the slab's first. Only their loop divides, which is slow in 64 bits. */
#define EACH_ROW(row, slab)                                                                        \
  for (int64_t row = thread_number() / (slab).width; row < (slab).planes * (slab).n[1];            \
       row += thread_count() / (slab).width)
#define EACH_IN_ROW(j, slab, length)                                                               \
  for (int64_t j = thread_number() & ((slab).width - 1); j < (length); j += (slab).width)

/* NOLINTEND(bugprone-macro-parentheses) */

INLINE void deposit(const sink &sink, int64_t row, double sum, bool is_maximum = false) {
  double *place = sink.partials + row * thread_count() + thread_number();
  const double earlier = sink.adds ? *place : 0;
  *place = is_maximum ? fmax(earlier, sum) : earlier + sum;
}

INLINE void add_terms(double *sums, const outcome &outcome) {
  sums[0] += outcome.term0;
  sums[1] += outcome.term1;
  sums[2] += outcome.term2;
  sums[3] += outcome.term3;
  sums[4] += outcome.term4;
  sums[5] += outcome.term5;
}

INLINE void deposit_sums(const sink &sink, const double *sums) {
  for (int i = 0; i < KERNEL_SUMS && sink.partials; i++) {
    deposit(sink, i, sums[i]);
  }
}

INLINE int64_t half_of(const int64_t *n) { return n[2] / 2 + 1; }
INLINE int64_t opposite(int64_t mode, int64_t count) { return mode == 0 ? 0 : count - mode; }
INLINE int64_t folded(int64_t mode, int64_t count) {
  return 2 * mode > count ? count - mode : mode;
}

INLINE real *buffer_row(void *buffer, const int64_t *n, int64_t plane, int64_t row) {
  return (real *)buffer + (plane * n[1] + row) * 2 * half_of(n);
}

/* ---- Cells ---- */

template <class Arguments>
using kernel_function = outcome (*)(const Arguments *, int64_t, real, int64_t, bool);

template <class Arguments, kernel_function<Arguments> kernel>
__global__ void __launch_bounds__(BLOCK) over_cells(const cell_launch launch) {
  const slab &slab = launch.slab;
  const auto *arguments = reinterpret_cast<const Arguments *>(launch.call.bytes);
  double sums[KERNEL_SUMS] = {};
  EACH_ROW(row, slab) {
    real *values = launch.buffer ? buffer_row(launch.buffer, slab.n, slab.first_plane, row) : NULL;
    EACH_IN_ROW(j, slab, slab.n[2]) {
      const outcome outcome =
          kernel(arguments, row * slab.n[2] + j, values ? values[j] : 0, 0, false);
      add_terms(sums, outcome);
      if (values && launch.fills_buffer) {
        values[j] = outcome.value;
      }
    }
  }
  deposit_sums(launch.sink, sums);
}

/* ---- Modes ---- */

template <class Arguments, kernel_function<Arguments> kernel>
__global__ void __launch_bounds__(BLOCK) over_modes(const mode_launch launch) {
  const slab &slab = launch.slab;
  const int64_t *n = slab.n;
  const int64_t half = half_of(n);
  const auto *arguments = reinterpret_cast<const Arguments *>(launch.call.bytes);
  double sums[KERNEL_SUMS] = {};
  EACH_ROW(row, slab) {
    const int64_t mode0 = folded(slab.first_plane + row / n[1], n[0]);
    const int64_t entry = launch.whole_tables
                              ? (slab.first_plane * n[1] + row) * half
                              : (mode0 * (n[1] / 2 + 1) + folded(row % n[1], n[1])) * half;
    real *values = buffer_row(launch.buffer, n, slab.first_plane, row);
    EACH_IN_ROW(j, slab, half) {
      const bool alone = j == 0 || 2 * j == n[2];
      const real scale_in = (real)(alone ? launch.scale_in[0] : launch.scale_in[1]);
      const real scale_out = (real)(alone ? launch.scale_out[0] : launch.scale_out[1]);
      const real parts[2] = {values[2 * j], values[2 * j + 1]};
      for (int part = 0; part < 2; part++) {
        const int64_t i = 2 * (row * half + j) + part;
        const outcome outcome =
            kernel(arguments, i, scale_in * parts[part], entry + j, i == launch.zero_index);
        add_terms(sums, outcome);
        if (launch.fills_buffer) {
          values[2 * j + part] = scale_out * outcome.value;
        }
      }
    }
  }
  deposit_sums(launch.sink, sums);
}

template <class Arguments>
using wave_function = amplitude (*)(const Arguments *, int64_t, amplitude, wave);

template <class Arguments, wave_function<Arguments> kernel>
__global__ void __launch_bounds__(BLOCK) over_waves(const mode_launch launch) {
  const slab &slab = launch.slab;
  const int64_t *n = slab.n;
  const auto *arguments = reinterpret_cast<const Arguments *>(launch.call.bytes);
  EACH_ROW(row, slab) {
    const wave_number first = wave_number_of((int)(slab.first_plane + row / n[1]), (int)n[0]);
    const wave_number second = wave_number_of((int)(row % n[1]), (int)n[1]);
    real *values = buffer_row(launch.buffer, n, slab.first_plane, row);
    EACH_IN_ROW(j, slab, half_of(n)) {
      const bool alone = j == 0 || 2 * j == n[2];
      const real scale_in = (real)(alone ? launch.scale_in[0] : launch.scale_in[1]);
      const real scale_out = (real)(alone ? launch.scale_out[0] : launch.scale_out[1]);
      const amplitude passed_on = kernel(arguments, 2 * (row * half_of(n) + j),
                                         scaled_by(scale_in, amplitude_at(values, 2 * j)),
                                         wave{first, second, wave_number_of((int)j, (int)n[2])});
      if (launch.fills_buffer) {
        set_amplitude(values, 2 * j, scaled_by(scale_out, passed_on));
      }
    }
  }
}

/* The first mode of each conjugate pair sets both. */
__global__ void symmetrise(const symmetry_launch launch) {
  const int64_t *n = launch.n;
  const int64_t rows = n[0] * n[1];
  EACH_ELEMENT(i, rows * (n[2] % 2 == 0 ? 2 : 1)) {
    const int64_t row = i % rows;
    const int64_t plane = row / n[1];
    const int64_t mirror =
        (launch.within_planes ? plane : opposite(plane, n[0])) * n[1] + opposite(row % n[1], n[1]);
    if (row <= mirror) {
      real *a = buffer_row(launch.buffer, n, 0, row) + (i < rows ? 0 : n[2]);
      real *b = buffer_row(launch.buffer, n, 0, mirror) + (i < rows ? 0 : n[2]);
      const real real_part = (a[0] + b[0]) / 2;
      const real imaginary_part = (a[1] - b[1]) / 2;
      b[0] = a[0] = real_part;
      b[1] = -imaginary_part;
      a[1] = imaginary_part;
    }
  }
}

/* ---- Vectors and sums ---- */

/* The loops have fixed bounds so that they unroll, and the sums stay in registers. */
__global__ void __launch_bounds__(BLOCK) dots(const dots_launch launch) {
  double sums[DOTS_AT_ONCE][2] = {};
  EACH_ELEMENT(at, launch.length) {
    const real first = ((const real *)launch.right[0])[at];
    const real second = ((const real *)launch.right[1])[at];
    for (int i = 0; i < DOTS_AT_ONCE; i++) {
      const real left = i < launch.left_count ? ((const real *)launch.left[i])[at] : 0;
      sums[i][0] += product(left, first);
      sums[i][1] += product(left, second);
    }
  }
  for (int i = 0; i < DOTS_AT_ONCE; i++) {
    for (int j = 0; j < 2; j++) {
      if (i < launch.left_count && j < launch.right_count) {
        deposit(launch.sink, i * launch.right_count + j, sums[i][j]);
      }
    }
  }
}

__global__ void combine(const combine_launch launch) {
  EACH_ELEMENT(at, launch.length) {
    real sum = 0;
    for (int i = 0; i < launch.count; i++) {
      sum += (real)launch.factors[i] * ((const real *)launch.terms[i])[at];
    }
    ((real *)launch.out)[at] = sum;
  }
}

__global__ void fold(const fold_launch launch) {
  EACH_ELEMENT(i, launch.rows * launch.kept) {
    const int64_t row = i / launch.kept;
    const double *in = launch.in + row * launch.in_stride;
    double total = 0;
    for (int64_t at = i % launch.kept; at < launch.count; at += launch.kept) {
      total = row < launch.first_maximum ? total + in[at] : fmax(total, in[at]);
    }
    launch.out[row * launch.out_stride + i % launch.kept] = total;
  }
}

/* ---- The caller's arrays ---- */

INLINE char *locate(const device_array &array, int64_t plane, int64_t row, int64_t j) {
  return array.values + plane * array.strides[0] + row * array.strides[1] + j * array.strides[2];
}

INLINE bool is_padding(const device_array &array, int64_t plane, int64_t row, int64_t j) {
  return plane >= array.inner[0] || row >= array.inner[1] || j >= array.inner[2];
}

INLINE double read(const device_array &array, int64_t plane, int64_t row, int64_t j) {
  if (is_padding(array, plane, row, j)) {
    return array.padding;
  }
  if (!array.values) {
    return array.uniform;
  }
  const char *place = locate(array, plane, row, j);
  switch (array.type) {
  case REC_FLOAT64:
    return *(const double *)place;
  case REC_FLOAT32:
    return *(const float *)place;
  case REC_UINT8:
    return *(const uint8_t *)place;
  default:
    return *(const int32_t *)place;
  }
}

__global__ void __launch_bounds__(BLOCK) take_in(const intake_launch launch) {
  const slab &slab = launch.slab;
  double tally[TALLY_COUNT] = {};
  EACH_ROW(row, slab) {
    const int64_t plane = slab.first_plane + row / slab.n[1];
    const int64_t row_in_plane = row % slab.n[1];
    EACH_IN_ROW(j, slab, slab.n[2]) {
      const admission admission = admit(&launch.intake, read(launch.data, plane, row_in_plane, j),
                                        read(launch.noise, plane, row_in_plane, j),
                                        read(launch.mask, plane, row_in_plane, j));
      const int64_t cell = (plane * slab.n[1] + row_in_plane) * slab.n[2] + j;
      ((real *)launch.residual)[row * slab.n[2] + j] =
          (real)add_to_tally(tally, 1, &launch.intake, cell, admission);
      ((real *)launch.variance)[row * slab.n[2] + j] = (real)admission.variance;
    }
  }
  for (int i = 0; i < TALLY_COUNT; i++) {
    deposit(launch.sink, i, tally[i], i >= TALLY_FIRST_MAXIMUM);
  }
}

__global__ void fetch(const fetch_launch launch) {
  EACH_ELEMENT(i, launch.count) {
    const int64_t cell = launch.first + i;
    const int64_t row = cell / launch.n[2];
    launch.out[i] = read(launch.array, row / launch.n[1], row % launch.n[1], cell % launch.n[2]);
  }
}

__global__ void give_out(const export_launch launch) {
  const slab &slab = launch.slab;
  EACH_ROW(row, slab) {
    const int64_t plane = slab.first_plane + row / slab.n[1];
    const int64_t row_in_plane = row % slab.n[1];
    EACH_IN_ROW(j, slab, slab.n[2]) {
      if (is_padding(launch.array, plane, row_in_plane, j)) {
        break;
      }
      const double value =
          ((const real *)launch.vector)[row * slab.n[2] + j] * launch.unit + launch.mean;
      char *place = locate(launch.array, plane, row_in_plane, j);
      if (launch.array.type == REC_FLOAT64) {
        *(double *)place = value;
      } else {
        *(float *)place = (float)value;
      }
    }
  }
}

/* ---- Launching ---- */

template <class Launch>
cudaError_t start(void (*kernel)(Launch), const Launch *launch, queue queue) {
  const int64_t block = queue.threads < BLOCK ? queue.threads : BLOCK;
  void *arguments[] = {(void *)launch};
  return cudaLaunchKernel<void(Launch)>(kernel, dim3{(unsigned)(queue.threads / block)},
                                        dim3{(unsigned)block}, arguments, 0, queue.stream);
}

template <class Launch, void (*kernel)(Launch)>
cudaError_t start_one(const Launch *launch, queue queue) {
  return start(kernel, launch, queue);
}

} // namespace

#endif
