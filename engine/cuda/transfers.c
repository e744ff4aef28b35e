/* Between the engine's vectors, the host's doubles, and the caller's device arrays. */
#include "engine/cuda/streaming.h"
#include "engine/cuda/sums.h"

/* Through the pinned slots. Without `doubles`, it is the vector's host copy that goes. */
void device_upload(struct engine *engine, const struct vector *vector, int64_t first, int64_t count,
                   const double *doubles) {
  struct device *device = engine->device;
  const int64_t size = vector->element_bytes;
  const int64_t room = engine->placement.slot_bytes / size;
  for (int64_t at = 0; at < count; at += room) {
    const struct slot *slot = &device->slots[device->next_slot];
    device->next_slot = (device->next_slot + 1) % SLOTS;
    if (!CUDA(engine, cudaEventSynchronize, slot->done)) {
      return;
    }
    const int64_t part = least(room, count - at);
    if (doubles) {
      loops_of(engine, vector)->from_doubles(doubles + at, part, slot->pinned);
    } else {
      memcpy(slot->pinned, (const char *)vector->host_copy + (first + at) * size,
             (size_t)(part * size));
    }
    (void)CUDA(engine, cudaMemcpyAsync, element_of(vector, first + at), slot->pinned,
               (size_t)(part * size), cudaMemcpyHostToDevice, device->compute);
    (void)CUDA(engine, cudaEventRecord, slot->done, device->compute);
  }
}

void device_publish(struct engine *engine, const struct vector *array) {
  device_upload(engine, array, 0, array->length, NULL);
}

/* Returns the pinned copy, or NULL. The stream orders it after any upload from the same slot. */
static const void *bring_back(struct engine *engine, const void *from, int64_t bytes) {
  const struct device *device = engine->device;
  void *pinned = device->slots[0].pinned;
  const bool arrived = CUDA(engine, cudaMemcpyAsync, pinned, from, (size_t)bytes,
                            cudaMemcpyDeviceToHost, device->compute) &&
                       CUDA(engine, cudaStreamSynchronize, device->compute);
  return arrived ? pinned : NULL;
}

void device_download(struct engine *engine, const struct vector *vector, int64_t first,
                     int64_t count, double *doubles) {
  const int64_t room = engine->placement.slot_bytes / vector->element_bytes;
  for (int64_t at = 0; at < count; at += room) {
    const int64_t part = least(room, count - at);
    const void *values =
        bring_back(engine, element_of(vector, first + at), part * vector->element_bytes);
    if (values) {
      loops_of(engine, vector)->to_doubles(values, part, doubles + at);
    }
  }
}

/* A kernel that touched memory of the host or of another device would ruin the caller's context. */
static struct device_array describe_array(struct engine *engine, const struct source *source) {
  struct device_array array = {.type = source->array.type,
                               .uniform = source->kind == SOURCE_UNIFORM ? source->uniform : 1,
                               .padding = source->padding};
  for (int i = 0; i < 3; i++) {
    const int axis = engine->grid->axis[i];
    array.strides[i] = axis < 0 ? 0 : source->array.strides[axis];
    array.inner[i] = axis < 0 ? 1 : engine->grid->inner[axis];
  }
  if (source->kind != SOURCE_DEVICE_ARRAY) {
    return array;
  }
  struct cudaPointerAttributes attributes = {0};
  if (CUDA(engine, cudaPointerGetAttributes, &attributes, source->array.values) &&
      (attributes.type == cudaMemoryTypeUnregistered ||
       (attributes.type == cudaMemoryTypeDevice && attributes.device != engine->device->ordinal))) {
    keep_failure(&engine->failure, REC_BAD_INPUT,
                 "%s is not in the memory of CUDA device %d; pass an array on the host to "
                 "rec_set_grid or rec_get_grid",
                 source->label, engine->device->ordinal);
  }
  array.values = source->array.values;
  return array;
}

void device_fetch(struct engine *engine, const struct source *source, int64_t first, int64_t count,
                  double *doubles) {
  const struct placement *placement = &engine->placement;
  const int64_t *n = engine->grid->n;
  const int64_t room =
      least(placement->partial_count, placement->slot_bytes / (int64_t)sizeof(double));
  struct fetch_launch launch = {
      {n[0], n[1], n[2]}, .array = describe_array(engine, source), .out = placement->partials};
  for (int64_t at = 0; at < count; at += room) {
    launch.first = first + at;
    launch.count = least(room, count - at);
    (void)LAUNCH(engine, fetch, placement->threads, &launch);
    const int64_t bytes = launch.count * (int64_t)sizeof(double);
    const void *values = bring_back(engine, launch.out, bytes);
    if (values) {
      memcpy(doubles + at, values, (size_t)bytes);
    }
  }
}

static void launch_intake(struct engine *engine, const void *context, const struct chunk *chunk) {
  const int64_t threads = threads_for_sums(engine, TALLY_COUNT);
  struct intake_launch launch = *(const struct intake_launch *)context;
  launch.slab = slab_of(engine, chunk, engine->grid->n[2], threads);
  launch.residual = chunk->here[0];
  launch.variance = chunk->here[1];
  launch.sink = (struct sink){engine->placement.partials, chunk->first > 0};
  (void)LAUNCH(engine, intake, threads, &launch);
}

void device_take_in(struct engine *engine, const struct intake *intake, const struct source *grids,
                    const struct vector *residual, const struct vector *noise, double *tally) {
  const struct intake_launch launch = {.intake = *intake,
                                       .data = describe_array(engine, &grids[0]),
                                       .noise = describe_array(engine, &grids[1]),
                                       .mask = describe_array(engine, &grids[2])};
  stream_pass(engine,
              &(struct pass){launch_intake, &launch, engine->grid->n[0], .use_count = 2,
                             .uses = {{residual, .writes = true}, {noise, .writes = true}}});
  fold_sums(engine, TALLY_COUNT, TALLY_FIRST_MAXIMUM, tally);
  collect_sums(engine);
}

static void launch_export(struct engine *engine, const void *context, const struct chunk *chunk) {
  struct export_launch launch = *(const struct export_launch *)context;
  launch.slab = slab_of(engine, chunk, engine->grid->n[2], engine->placement.threads);
  launch.vector = chunk->here[0];
  (void)LAUNCH(engine, give_out, engine->placement.threads, &launch);
}

void device_give_out(struct engine *engine, const struct vector *vector, double unit, double mean,
                     const struct source *destination) {
  const struct export_launch launch = {
      .unit = unit, .mean = mean, .array = describe_array(engine, destination)};
  stream_pass(engine, &(struct pass){launch_export, &launch, engine->grid->n[0], .use_count = 1,
                                     .uses = {{vector, .reads = true}}});
}
