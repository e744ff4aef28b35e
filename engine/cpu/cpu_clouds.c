/* Over several ranks, particles stay with the rank where they start. It deposits them on those of
 * the other ranks' planes that they reach, or gathers from those, a halo of a few planes at a time.
 * So any displacement needs the same memory, and only the number of messages grows with it. */
#include "engine/cpu/cpu_clouds.h"

enum { HALO_PLANES = 8, HALO_CELLS = 1 << 16 }; /* whichever is more, up to a slab */
enum { PARTICLES_WORTH_A_THREAD = 4096 };

static int64_t plane_cells(const struct grid *grid) { return grid->n[1] * grid->n[2]; }

static int64_t plane_bytes(const struct engine *engine) {
  return plane_cells(engine->grid) * real_bytes_of(engine->settings.precision);
}

static int64_t thickest_slab(const struct engine *engine) {
  return divide_up(engine->grid->n[0], engine->settings.communicator->ranks);
}

void cpu_clouds_plan(struct cpu_clouds *own, struct engine *engine, struct arena *arena,
                     const char *name) {
  own->job.spare_plane = team_reserve(&engine->team, plane_bytes(engine));
  arena_request(arena, name, engine->grid->planes * (int64_t)sizeof(struct reach),
                (void **)&own->job.reach);
  for (int i = 0; i < COUNT_OF(own->halo) && engine->settings.communicator; i++) {
    own->halo_planes =
        least(greatest(HALO_PLANES, HALO_CELLS / plane_cells(engine->grid)), thickest_slab(engine));
    arena_request(arena, name, own->halo_planes * plane_bytes(engine), &own->halo[i]);
  }
}

static const struct cloud_loops *cloud_loops_of(const struct engine *engine) {
  return cloud_loops_for(engine->settings.precision, engine->settings.instructions);
}

static int64_t planes_worth_a_thread(const struct engine *engine) {
  return divide_up(PARTICLES_WORTH_A_THREAD, plane_cells(engine->grid));
}

static void over_particles(struct engine *engine, team_task task, const void *context) {
  team_run(&engine->team, task, context, engine->grid->planes, planes_worth_a_thread(engine), NULL,
           0);
}

/* Each piece of the window looks through the planes within reach of it, so pieces are few. */
static void deposit_on_window(struct engine *engine, const struct cloud_job *job) {
  const int64_t planes = job->pass.window_planes;
  team_run(&engine->team, cloud_loops_of(engine)->deposit, job, planes,
           greatest(divide_up(planes, engine->team.threads), planes_worth_a_thread(engine)), NULL,
           0);
}

/* ---- Other ranks ---- */

struct planes {
  int64_t first, count;
};

/* In one exchange, this rank's particles meet some planes of the rank `ahead`, and those of the
 * rank `behind` meet some of its own. Either may be none. */
struct exchange {
  int ahead, behind;
  struct planes theirs, ours;
};

/* Does one exchange, and says what it sent. */
typedef int64_t (*exchange_function)(struct engine *engine, const struct cpu_clouds *own,
                                     const struct exchange *exchange);

/* One reach serves all slabs, so that each rank can tell what any other needs. */
static struct reach reach_of_all(struct engine *engine, const struct cloud_job *job) {
  double furthest[2] = {0};
  for (int64_t plane = 0; plane < engine->grid->planes; plane++) {
    furthest[0] = fmax(furthest[0], -(double)(plane + job->reach[plane].lowest));
    furthest[1] =
        fmax(furthest[1], (double)(plane + job->reach[plane].highest + 1 - engine->grid->planes));
  }
  engine_reduce(engine, furthest, 2, 0);
  return (struct reach){-(int32_t)furthest[0], (int32_t)furthest[1]};
}

static struct planes slab_of_rank(const struct engine *engine, int rank) {
  struct grid grid = *engine->grid;
  grid_divide(&grid, rank, engine->settings.communicator->ranks);
  return (struct planes){grid.first_plane, grid.planes};
}

/* Of a part of the target's slab, which is counted from its start: the planes from the first to the
 * last that the source's particles may reach. */
static struct planes planes_reached(const struct engine *engine, struct reach reach, int source,
                                    int target, struct planes part) {
  const struct planes from = slab_of_rank(engine, source);
  const struct planes slab = slab_of_rank(engine, target);
  struct planes reached = {0};
  for (int64_t i = part.first; from.count > 0 && i < least(part.first + part.count, slab.count);
       i++) {
    if (planes_meet(from.first + reach.lowest, from.first + from.count - 1 + reach.highest,
                    slab.first + i, 1, engine->grid->n[0])) {
      reached.first = reached.count > 0 ? reached.first : slab.first + i;
      reached.count = slab.first + i + 1 - reached.first;
    }
  }
  return reached;
}

static void meet_other_slabs(struct engine *engine, const struct cpu_clouds *own,
                             exchange_function function) {
  const int rank = engine->settings.communicator->rank;
  const int ranks = engine->settings.communicator->ranks;
  const struct reach reach = reach_of_all(engine, &own->job);
  for (int distance = 1; distance < ranks; distance++) {
    struct exchange exchange = {(rank + distance) % ranks,
                                .behind = (rank + ranks - distance) % ranks};
    for (struct planes part = {0, own->halo_planes}; part.first < thickest_slab(engine);
         part.first += part.count) {
      exchange.theirs = planes_reached(engine, reach, rank, exchange.ahead, part);
      exchange.ours = planes_reached(engine, reach, exchange.behind, rank, part);
      engine->sent_bytes += function(engine, own, &exchange);
    }
  }
}

static struct cloud_job job_on_halo(const struct cpu_clouds *own, struct planes planes) {
  struct cloud_job job = own->job;
  job.pass.window_first = planes.first;
  job.pass.window_planes = planes.count;
  job.pass.cells = own->halo[0];
  job.pass.background = 0;
  job.pass.adds = true;
  return job;
}

static struct parcel parcel_of_slab(const struct engine *engine, const struct cpu_clouds *own,
                                    const struct exchange *exchange) {
  const int64_t skipped =
      exchange->ours.count > 0 ? exchange->ours.first - engine->grid->first_plane : 0;
  return (struct parcel){exchange->behind,
                         (char *)own->job.pass.cells + skipped * plane_bytes(engine),
                         exchange->ours.count * plane_bytes(engine)};
}

static int64_t deposit_abroad(struct engine *engine, const struct cpu_clouds *own,
                              const struct exchange *exchange) {
  struct communicator *communicator = engine->settings.communicator;
  const struct cloud_job job = job_on_halo(own, exchange->theirs);
  const struct parcel sent = {exchange->ahead, own->halo[0],
                              exchange->theirs.count * plane_bytes(engine)};
  const struct parcel ours = parcel_of_slab(engine, own, exchange);
  deposit_on_window(engine, &job);
  communicator->swap(communicator, sent, (struct parcel){ours.rank, own->halo[1], ours.bytes});
  engine->team.loops->add_scaled(1, own->halo[1], exchange->ours.count * plane_cells(engine->grid),
                                 ours.values);
  return sent.bytes;
}

static int64_t gather_abroad(struct engine *engine, const struct cpu_clouds *own,
                             const struct exchange *exchange) {
  struct communicator *communicator = engine->settings.communicator;
  const struct cloud_job job = job_on_halo(own, exchange->theirs);
  const struct parcel sent = parcel_of_slab(engine, own, exchange);
  communicator->swap(
      communicator, sent,
      (struct parcel){exchange->ahead, own->halo[0], exchange->theirs.count * plane_bytes(engine)});
  if (exchange->theirs.count > 0) {
    over_particles(engine, cloud_loops_of(engine)->gather, &job);
  }
  return sent.bytes;
}

/* ---- The operations ---- */

/* The pass over this rank's particles and its own slab. */
static struct cloud_pass cloud_pass_of(const struct grid *grid, const struct cloud_call *call) {
  struct cloud_pass pass = {{grid->n[0], grid->n[1], grid->n[2]},
                            grid->first_plane,
                            grid->planes,
                            .window_first = grid->first_plane,
                            grid->planes,
                            call->cells->values,
                            call->mass,
                            call->background};
  for (int axis = 0; axis < 3; axis++) {
    pass.displacement[axis] = values_of(call->displacement.along[axis]);
    pass.change[axis] = values_of(call->change.along[axis]);
    pass.slope[axis] = values_of(call->slope.along[axis]);
  }
  return pass;
}

void cpu_deposit(struct engine *engine, const struct cloud_call *call) {
  struct cpu_clouds *own = call->cpu;
  own->job.pass = cloud_pass_of(engine->grid, call);
  over_particles(engine, cloud_loops_of(engine)->find_reach, &own->job);
  deposit_on_window(engine, &own->job);
  if (engine->settings.communicator) {
    meet_other_slabs(engine, own, deposit_abroad);
  }
}

void cpu_gather(struct engine *engine, const struct cloud_call *call) {
  struct cpu_clouds *own = call->cpu;
  own->job.pass = cloud_pass_of(engine->grid, call);
  over_particles(engine, cloud_loops_of(engine)->gather, &own->job);
  if (engine->settings.communicator) {
    over_particles(engine, cloud_loops_of(engine)->find_reach, &own->job);
    meet_other_slabs(engine, own, gather_abroad);
  }
}

void cpu_locate(struct engine *engine, struct location_pass pass, const struct vector *displacement,
                const struct vector *position) {
  pass.displacement = displacement->values;
  pass.position = position->values;
  over_particles(engine, cloud_loops_of(engine)->locate, &pass);
}
