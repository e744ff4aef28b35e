#include "engine/cuda/streaming.h"

enum { WARP = 32 };

/* The streamed vectors of a pass, once each, and their places in a slot. */
struct route {
  int64_t chunk_units;
  int count;
  struct lane {
    struct use use;
    int64_t unit_bytes, offset; /* of the chunk's first unit */
  } lanes[MOST_VECTORS_IN_A_PASS];
  int lane_of[MOST_VECTORS_IN_A_PASS]; /* each use's, or -1 */
};

static int64_t unit_bytes(const struct pass *pass, const struct vector *vector) {
  return vector->length / pass->units * vector->element_bytes;
}

static int join_lane(struct route *route, const struct pass *pass, const struct use *use) {
  int i = 0;
  while (i < route->count && route->lanes[i].use.vector->values != use->vector->values) {
    i++;
  }
  if (i == route->count) {
    route->lanes[route->count++] = (struct lane){*use, unit_bytes(pass, use->vector), 0};
  }
  route->lanes[i].use.reads |= use->reads;
  route->lanes[i].use.writes |= use->writes;
  return i;
}

static int64_t lay_out(struct route *route) {
  int64_t bytes = 0;
  for (struct lane *lane = route->lanes; lane < route->lanes + route->count; lane++) {
    lane->offset = bytes;
    bytes += round_up(route->chunk_units * lane->unit_bytes, SLOT_ALIGNMENT);
  }
  return bytes;
}

static void plan_route(struct route *route, const struct pass *pass, int64_t slot_bytes) {
  route->count = 0;

  route->chunk_units = pass->units;
  for (int i = 0; i < pass->use_count; i++) {
    const struct vector *vector = pass->uses[i].vector;
    route->lane_of[i] = vector && !vector->on_device ? join_lane(route, pass, &pass->uses[i]) : -1;
  }
  int64_t bytes = 0;
  for (int i = 0; i < route->count; i++) {
    bytes += route->lanes[i].unit_bytes;
  }
  if (bytes > 0) {
    route->chunk_units = least(pass->units, slot_bytes / bytes);
  }
  while (lay_out(route) > slot_bytes) { /* by its alignment */
    route->chunk_units--;
  }
}

static void point_chunk(struct chunk *chunk, const struct pass *pass, const struct route *route,
                        char *slot) {
  for (int i = 0; i < pass->use_count; i++) {
    const struct vector *vector = pass->uses[i].vector;
    if (!vector) {
      chunk->here[i] = NULL;
    } else if (route->lane_of[i] >= 0) {
      chunk->here[i] = slot + route->lanes[route->lane_of[i]].offset;
    } else {
      chunk->here[i] = (char *)vector->values + chunk->first * unit_bytes(pass, vector);
    }
  }
}

static void send(struct engine *engine, const struct route *route, const struct slot *slot,
                 int64_t first, int64_t count) {
  struct device *device = engine->device;
  for (const struct lane *lane = route->lanes; lane < route->lanes + route->count; lane++) {
    if (!lane->use.reads) {
      continue;
    }
    const int64_t bytes = lane->unit_bytes;
    const char *whole = lane->use.vector->values;
    char *here = slot->pinned + lane->offset;
    engine->copy_on_host(&engine->team, here, whole + first * bytes, count * bytes);
    (void)CUDA(engine, cudaMemcpyAsync, slot->memory + lane->offset, here, (size_t)(count * bytes),
               cudaMemcpyHostToDevice, device->upload);
  }
  (void)CUDA(engine, cudaEventRecord, slot->uploaded, device->upload);
  (void)CUDA(engine, cudaStreamWaitEvent, device->compute, slot->uploaded, 0);
}

static void send_back(struct engine *engine, const struct route *route, const struct slot *slot,
                      int64_t count) {
  struct device *device = engine->device;
  (void)CUDA(engine, cudaEventRecord, slot->computed, device->compute);
  (void)CUDA(engine, cudaStreamWaitEvent, device->download, slot->computed, 0);
  for (const struct lane *lane = route->lanes; lane < route->lanes + route->count; lane++) {
    if (lane->use.writes) {
      (void)CUDA(engine, cudaMemcpyAsync, slot->pinned + lane->offset, slot->memory + lane->offset,
                 (size_t)(count * lane->unit_bytes), cudaMemcpyDeviceToHost, device->download);
    }
  }
  (void)CUDA(engine, cudaEventRecord, slot->done, device->download);
}

static void receive(const struct engine *engine, const struct route *route, const struct slot *slot,
                    int64_t first, int64_t count) {
  for (const struct lane *lane = route->lanes; lane < route->lanes + route->count; lane++) {
    if (lane->use.writes) {
      engine->copy_on_host(&engine->team,
                           (char *)lane->use.vector->values + first * lane->unit_bytes,
                           slot->pinned + lane->offset, count * lane->unit_bytes);
    }
  }
}

void stream_pass(struct engine *engine, const struct pass *pass) {
  if (pass->units == 0) {
    return;
  }
  struct route route;
  plan_route(&route, pass, engine->placement.slot_bytes);
  struct chunk chunk;
  if (route.count == 0) {
    chunk.first = 0;
    chunk.count = pass->units;
    point_chunk(&chunk, pass, &route, NULL);
    pass->launch(engine, pass->context, &chunk);
    return;
  }
  /* Each turn empties a slot of the chunk before last, and fills it with the next. */
  const int64_t size = route.chunk_units;
  for (int64_t turn = 0; turn < divide_up(pass->units, size) + SLOTS; turn++) {
    const struct slot *slot = &engine->device->slots[turn % SLOTS];
    if (!CUDA(engine, cudaEventSynchronize, slot->done)) {
      return;
    }
    const int64_t earlier = (turn - SLOTS) * size;
    if (earlier >= 0) {
      receive(engine, &route, slot, earlier, least(size, pass->units - earlier));
    }
    chunk.first = turn * size;
    chunk.count = least(size, pass->units - chunk.first);
    if (chunk.count > 0) {
      send(engine, &route, slot, chunk.first, chunk.count);
      point_chunk(&chunk, pass, &route, slot->memory);
      pass->launch(engine, pass->context, &chunk);
      send_back(engine, &route, slot, chunk.count);
    }
  }
}

/* A warp to a row reads whole cache lines; fewer threads do for a short row, and more if rows are
 * few. */
struct slab slab_of(const struct engine *engine, const struct chunk *chunk, int64_t length,
                    int64_t threads) {
  const int64_t *n = engine->grid->n;
  int64_t width = 1;
  while (width < least(length, threads) &&
         (width < WARP || 2 * width * chunk->count * n[1] <= threads)) {
    width *= 2;
  }
  return (struct slab){{n[0], n[1], n[2]}, chunk->first, chunk->count, width};
}
