#include "engine/cuda/sums.h"

enum { FAN_IN = 64 };

int64_t threads_for_sums(const struct engine *engine, int count) {
  int64_t threads = engine->placement.threads;
  while (threads * count > engine->placement.partial_count) {
    threads /= 2;
  }
  return threads;
}

void fold_sums(struct engine *engine, int count, int first_maximum, double *destination) {
  struct device *device = engine->device;
  const struct placement *placement = &engine->placement;
  const int64_t threads = threads_for_sums(engine, count);
  for (int64_t left = threads; left > 1;) {
    const int64_t kept = divide_up(left, FAN_IN);
    const struct fold_launch launch = {
        count,   first_maximum,         left,
        kept,    placement->partials,   kept > 1 ? placement->partials : placement->totals,
        threads, kept > 1 ? threads : 1};
    int64_t folders = 32;
    while (folders < count * kept) {
      folders *= 2;
    }
    (void)LAUNCH(engine, fold, folders, &launch);
    left = kept;
  }
  double *place = device->totals;
  for (int i = 0; i < device->pending_count; i++) {
    place += device->pending[i].count;
  }
  (void)CUDA(engine, cudaMemcpyAsync, place, placement->totals, sizeof(double) * (size_t)count,
             cudaMemcpyDeviceToHost, device->compute);
  device->pending[device->pending_count].destination = destination;
  device->pending[device->pending_count++].count = count;
}

void collect_sums(struct engine *engine) {
  struct device *device = engine->device;
  const bool arrived =
      device->pending_count > 0 && CUDA(engine, cudaStreamSynchronize, device->compute);
  const double *total = device->totals;
  for (int i = 0; i < device->pending_count; i++) {
    for (int j = 0; j < device->pending[i].count; j++) {
      device->pending[i].destination[j] = arrived ? *total++ : NAN;
    }
  }
  device->pending_count = 0;
}
