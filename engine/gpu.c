#include "engine/gpu.h"

#include "base/module.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A module stays loaded: the CUDA runtime inside it has threads and exit handlers. */
static const struct cuda_module *load_module(struct failure *absence) {
  char found[PATH_MAX];
  const char *path = secure_getenv("RECONSTRUCT_CUDA_MODULE");
  if (!path) {
    /* Asked first, since loading cuFFT to learn the same costs hundreds of megabytes of addresses.
     */
    if (!dlopen("libcuda.so.1", RTLD_LAZY)) {
      keep_failure(absence, REC_SYSTEM_FAILURE, "there is no NVIDIA driver (libcuda.so.1)");
      return NULL;
    }
    find_module("reconstruct-cuda.so", found, sizeof found);
    path = found;
  }
  if (access(path, F_OK) != 0) {
    keep_failure(absence, REC_SYSTEM_FAILURE,
                 "there is no CUDA module %s, which is built only if configure finds nvcc", path);
    return NULL;
  }
  void *library = dlopen(path, RTLD_NOW);
  const struct cuda_module *module = library ? dlsym(library, "reconstruct_cuda") : NULL;
  if (!module) {
    keep_failure(absence, REC_SYSTEM_FAILURE,
                 "the CUDA module does not load (%s); it needs cuFFT on LD_LIBRARY_PATH",
                 dlerror());
    return NULL;
  }
  if (strcmp(module->version, PACKAGE_VERSION) != 0) {
    keep_failure(absence, REC_SYSTEM_FAILURE, "the CUDA module %s is of release %s, not %s", path,
                 module->version, PACKAGE_VERSION);
    return NULL;
  }
  return module;
}

void gpu_open(struct gpu *gpu) {
  *gpu = (struct gpu){0};
  const struct cuda_module *module = load_module(&gpu->absence);
  if (module) {
    module->describe(&gpu->device, &gpu->absence);
  }
  gpu->module = gpu->absence.status == REC_OK ? module : NULL;
}

rec_status gpu_refusal(const struct gpu *gpu) {
  return FAIL(gpu->absence.status, "cannot use a GPU: %s; correct that, or use --backend cpu",
              gpu->absence.message);
}

rec_status gpu_describe(struct gpu *gpu) {
  gpu->failure.status = REC_OK;
  gpu->module->describe(&gpu->device, &gpu->failure);
  return failure_status(&gpu->failure);
}

/* cuFFT has kernels for prime factors up to 127, and otherwise uses Bluestein's algorithm. */
static bool has_large_factor(int64_t n) {
  for (int64_t factor = 2; factor <= 127; factor++) {
    while (n % factor == 0) {
      n /= factor;
    }
  }
  return n > 1;
}

/* One copy of what a batch transforms; or cuFFT's documented worst, 8 complex numbers for each
 * cell. */
static int64_t estimate_work_area(const struct grid *grid, enum precision precision,
                                  int64_t batches) {
  const int64_t *n = grid->n;
  const int64_t columns = n[1] * (n[2] / 2 + 1);
  const int64_t modes =
      greatest(divide_up(n[0], batches) * columns, divide_up(columns, batches) * n[0]);
  const bool bluestein = has_large_factor(n[0]) || has_large_factor(n[1]) || has_large_factor(n[2]);
  return modes * (bluestein ? 16 : 1) * (precision == PRECISION_SINGLE ? 8 : 16);
}

int64_t gpu_work_area(struct gpu *gpu, const struct grid *grid, enum precision precision,
                      int batching) {
  if (!gpu->module) {
    return estimate_work_area(grid, precision, batches_of(batching));
  }
  if (!same_grid(&gpu->grid, grid)) {
    gpu->grid = *grid;
    memset(gpu->work_area, 0, sizeof gpu->work_area);
  }
  if (!gpu->work_area[precision][batching].is_known) {
    gpu->work_area[precision][batching].bytes =
        gpu->module->work_area(grid, precision, batches_of(batching), &gpu->failure);
    gpu->work_area[precision][batching].is_known = gpu->work_area[precision][batching].bytes >= 0;
  }
  return gpu->work_area[precision][batching].bytes;
}
