/* The engine's passes over clouds, on a GPU. The particles may be streamed, so the cells that they
 * meet lie in the transform's buffer, which is always on the device. */
#include "engine/cuda/streaming.h"

#include "engine/cloud_call.h"

/* The uses of a pass over particles. */
enum { DISPLACEMENT = 0, OTHER = 3, USE_COUNT = 6 };

/* No tally can pass this, which leaves a bit to spare. */
static const double largest_tally = 0x1p62;

static struct cloud_launch launch_for(struct engine *engine, const void *context,
                                      const struct chunk *chunk) {
  struct cloud_launch launch = *(const struct cloud_launch *)context;
  launch.slab = slab_of(engine, chunk, engine->grid->n[2], engine->placement.threads);
  launch.buffer = engine->placement.buffer;
  return launch;
}

static void launch_tally(struct engine *engine, const void *context, const struct chunk *chunk) {
  struct cloud_launch launch = launch_for(engine, context, chunk);
  for (int axis = 0; axis < 3; axis++) {
    launch.pass.displacement[axis] = chunk->here[DISPLACEMENT + axis];
    launch.pass.change[axis] = chunk->here[OTHER + axis];
  }
  (void)LAUNCH(engine, tally_clouds, engine->placement.threads, &launch);
}

static void launch_reading(struct engine *engine, const void *context, const struct chunk *chunk) {
  struct cloud_launch launch = launch_for(engine, context, chunk);
  launch.pass.cells = chunk->here[0];
  (void)LAUNCH(engine, read_tallies, engine->placement.threads, &launch);
}

static void launch_gather(struct engine *engine, const void *context, const struct chunk *chunk) {
  struct cloud_launch launch = launch_for(engine, context, chunk);
  for (int axis = 0; axis < 3; axis++) {
    launch.pass.displacement[axis] = chunk->here[DISPLACEMENT + axis];
    launch.pass.slope[axis] = chunk->here[OTHER + axis];
  }
  (void)LAUNCH(engine, gather_clouds, engine->placement.threads, &launch);
}

static struct cloud_launch launch_of(const struct engine *engine, const struct cloud_call *call) {
  const int64_t *n = engine->grid->n;
  return (struct cloud_launch){
      .pass = {{n[0], n[1], n[2]}, .mass = call->mass, .background = call->background}};
}

static void over_particles(struct engine *engine, const struct cloud_call *call, struct pass pass) {
  pass.units = engine->grid->n[0];
  pass.use_count = USE_COUNT;
  for (int axis = 0; axis < 3; axis++) {
    const struct vector *slope = call->slope.along[axis];
    pass.uses[DISPLACEMENT + axis] = (struct use){call->displacement.along[axis], .reads = true};
    pass.uses[OTHER + axis] = (struct use){slope ? slope : call->change.along[axis], !slope, slope};
  }
  stream_pass(engine, &pass);
}

/* Of a cell's sum, were every particle in it. No weight has a slope above 1, and the sum of the
 * changes' moduli is at most the root of their number times their norm. */
static double bound_on_sum(struct engine *engine, const struct cloud_call *call) {
  const double particles = (double)engine->grid->cells;
  double squares = 0;
  for (int axis = 0; axis < 3; axis++) {
    struct vector *const *change = &call->change.along[axis];
    double of_axis = 0;
    if (*change) {
      device_dots(engine, 1, change, 1, change, &of_axis);
    }
    squares += of_axis;
  }
  return call->change.along[0] && squares != 0 ? sqrt(3 * particles * squares) : particles;
}

/* In single precision the buffer holds the tallies of half of the cells at a time. */
void device_deposit(struct engine *engine, const struct cloud_call *call) {
  const int64_t *n = engine->grid->n;
  const int64_t bytes = n[0] * n[1] * 2 * (n[2] / 2 + 1) * call->cells->element_bytes;
  struct cloud_launch launch = launch_of(engine, call);
  launch.tallies_in_one = largest_tally / bound_on_sum(engine, call);
  launch.tallied = bytes / (int64_t)sizeof(int64_t);
  for (; launch.first_tallied < engine->grid->cells; launch.first_tallied += launch.tallied) {
    (void)CUDA(engine, cudaMemsetAsync, engine->placement.buffer, 0, (size_t)bytes,
               engine->device->compute);
    over_particles(engine, call, (struct pass){launch_tally, .context = &launch});
    stream_pass(
        engine,
        &(struct pass){
            launch_reading, &launch, n[0], 1, {{call->cells, launch.first_tallied > 0, true}}});
  }
}

static void launch_placing(struct engine *engine, const void *context, const struct chunk *chunk) {
  struct cloud_launch launch = launch_for(engine, context, chunk);
  launch.pass.cells = chunk->here[0];
  (void)LAUNCH(engine, place_cells, engine->placement.threads, &launch);
}

void device_gather(struct engine *engine, const struct cloud_call *call) {
  const struct cloud_launch launch = launch_of(engine, call);
  stream_pass(engine,
              &(struct pass){
                  launch_placing, &launch, engine->grid->n[0], 1, {{call->cells, .reads = true}}});
  over_particles(engine, call, (struct pass){launch_gather, .context = &launch});
}

static void launch_location(struct engine *engine, const void *context, const struct chunk *chunk) {
  struct location_launch launch = {
      slab_of(engine, chunk, engine->grid->n[2], engine->placement.threads),
      *(const struct location_pass *)context};
  launch.pass.displacement = chunk->here[0];
  launch.pass.position = chunk->here[1];
  (void)LAUNCH(engine, locate_clouds, engine->placement.threads, &launch);
}

void device_locate(struct engine *engine, struct location_pass pass,
                   const struct vector *displacement, const struct vector *position) {
  stream_pass(engine, &(struct pass){launch_location,
                                     &pass,
                                     engine->grid->n[0],
                                     2,
                                     {{displacement, .reads = true}, {position, .writes = true}}});
}
