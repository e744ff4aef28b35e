/* The CUDA module, loaded on demand, and what it knows of the device. */
#ifndef ENGINE_GPU_H
#define ENGINE_GPU_H

#include "base/grid.h"
#include "engine/call.h"

struct device_description {
  int ordinal;
  int64_t free_bytes;
  char name[256];
};

struct engine_operations;

/* The module's one export. It shares the library's structures, so both must be of one release. */
struct cuda_module {
  const char *version;
  const struct engine_operations *operations;

  /* Of the calling thread's current device. */
  void (*describe)(struct device_description *description, struct failure *failure);

  /* cuFFT's work area for a grid transformed in `batches` pieces; -1 if it cannot plan those. */
  int64_t (*work_area)(const struct grid *grid, enum precision precision, int64_t batches,
                       struct failure *failure);

  /* For programs that check or time device arrays without linking CUDA. */
  void *(*allocate)(int64_t bytes, struct failure *failure);
  void (*copy)(void *to, const void *from, int64_t bytes, struct failure *failure);
  void (*release)(void *memory);
};

/* The whole grid at once, and two ever finer divisions. */
enum { BATCHINGS = 3 };
static inline int64_t batches_of(int batching) { return INT64_C(1) << (4 * batching); }

struct gpu {
  const struct cuda_module *module; /* NULL if there is no usable device; `absence` says why */
  struct failure absence, failure;
  struct device_description device;
  struct grid grid; /* that the work areas are for */
  struct {
    bool is_known;
    int64_t bytes;
  } work_area[2][BATCHINGS];
};

/* Looks for the module and a device. */
void gpu_open(struct gpu *gpu);

/* The error for a caller that needs the module, when there is none. */
rec_status gpu_refusal(const struct gpu *gpu);

/* Refreshes the free memory. */
rec_status gpu_describe(struct gpu *gpu);

/* From cuFFT, or an estimate if there is no device. */
int64_t gpu_work_area(struct gpu *gpu, const struct grid *grid, enum precision precision,
                      int batching);

#endif
