/* What the library sees of the module. */
#include "engine/cuda/device.h"

static void describe(struct device_description *description, struct failure *failure) {
  int count = 0; /* left unwritten if there is no driver */
  if (!cuda_succeeded(cudaGetDeviceCount(&count), "cudaGetDeviceCount", failure) ||
      !cuda_succeeded(count > 0 ? cudaGetDevice(&description->ordinal) : cudaErrorNoDevice,
                      "cudaGetDevice", failure)) {
    return;
  }
  struct cudaDeviceProp properties;
  size_t free_bytes = 0;
  size_t total_bytes = 0;
  if (cuda_succeeded(cudaGetDeviceProperties(&properties, description->ordinal),
                     "cudaGetDeviceProperties", failure) &&
      cuda_succeeded(cudaMemGetInfo(&free_bytes, &total_bytes), "cudaMemGetInfo", failure)) {
    snprintf(description->name, sizeof description->name, "%s", properties.name);
    description->free_bytes = (int64_t)free_bytes;
  }
}

static void *allocate(int64_t bytes, struct failure *failure) {
  void *memory = NULL;
  return cuda_succeeded(cudaMalloc(&memory, (size_t)bytes), "cudaMalloc", failure) ? memory : NULL;
}

static void copy(void *to, const void *from, int64_t bytes, struct failure *failure) {
  cuda_succeeded(cudaMemcpy(to, from, (size_t)bytes, cudaMemcpyDefault), "cudaMemcpy", failure);
}

static void release(void *memory) { cudaFree(memory); }

static const struct engine_operations operations = {
    device_start,   device_stop,     device_cells,       device_modes,   device_dots,
    device_combine, device_points,   device_interpolate, device_spread,  device_multiply_sparse,
    device_deposit, device_gather,   device_locate,      device_enter,   device_leave,
    device_upload,  device_download, device_fetch,       device_take_in, device_give_out,
    device_publish};

const struct cuda_module reconstruct_cuda = {
    PACKAGE_VERSION, &operations, describe, transforms_work_area, allocate, copy, release};
