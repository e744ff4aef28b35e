/* The passes' transforms, by fft/fftw. The plans depend on the whole grid alone, so all threads and
 * ranks have the same, however many they are. */
#include "engine/cpu/cpu_transforms.h"
#include "fft/fftw/planner.h"

/* A batch of the first size stays in the first-level cache, with its stage. Columns are gathered
 * FETCHED_BYTES at a time, unless that takes a batch past the second, and out of the next cache. */
enum { USUAL_BATCH_BYTES = 8 << 10, MOST_BATCH_BYTES = 512 << 10 };

/* So that even a thin grid has work for this many threads. */
enum { LEAST_BATCHES = 4 };

static int64_t choose_batch(const struct cpu_engine *cpu, int axis, int64_t lines) {
  const int64_t line_bytes = cpu->grid->n[axis] * cpu->complex_bytes;
  const int64_t side_by_side = axis == 2 ? 1 : FETCHED_BYTES / cpu->complex_bytes;
  const int64_t batch = round_up(divide_up(USUAL_BATCH_BYTES, line_bytes), side_by_side);
  return greatest(1, least(least(batch, MOST_BATCH_BYTES / line_bytes), lines));
}

/* Of the rows of the scratch plane, which is [n1][half]. */
static int64_t half_bytes(const struct cpu_engine *cpu) {
  return (cpu->half | 1) * cpu->complex_bytes;
}

static struct planner planner_of(const struct engine *engine) {
  const struct communicator *communicator = engine->settings.communicator;
  return (struct planner){engine->settings.precision, engine->settings.wisdom,
                          .saves_wisdom = !communicator || communicator->rank == 0};
}

static void plan(struct engine *engine, struct arena *arena) {
  struct cpu_engine *cpu = &engine->cpu;
  const int64_t *n = cpu->grid->n;
  const int64_t lines[] = {cpu->columns / LEAST_BATCHES, n[1] > 1 ? cpu->half : 1,
                           n[1] > 1 ? divide_up(n[1], 2) : n[0] / 2 / LEAST_BATCHES};
  const struct planner planner = planner_of(engine);
  int64_t kept_bytes = planner_bytes(&planner);
  int64_t working_bytes = 0;
  int64_t stage_bytes = 0;
  for (int i = 0; i < 3; i++) {
    struct batch_plan *axis = &cpu->fftw[i];
    batch_plan_init(axis, engine->settings.precision, engine->settings.instructions, n[i],
                    choose_batch(cpu, i, lines[i]));
    cpu->batch[i] = i == 2 ? 2 * axis->batch : axis->batch;
    kept_bytes += batch_plan_kept_bytes(axis);
    working_bytes = greatest(working_bytes, batch_plan_working_bytes(axis));
    stage_bytes = greatest(stage_bytes, batch_plan_stage_bytes(axis));
  }
  cpu->tile_columns = cpu->batch[0];
  cpu->column_bytes = cpu->fftw[0].line_bytes;
  cpu->scratch.stage = team_reserve(&engine->team, stage_bytes);
  cpu->scratch.plane = team_reserve(&engine->team, n[1] > 1 ? n[1] * half_bytes(cpu) : 0);
  arena_allow(arena, "transform plans", kept_bytes + engine->team.threads * working_bytes);
}

/* The first thread's scratch has room for a batch along each axis. */
static rec_status make_plans(void *context, unsigned flags) {
  struct cpu_engine *cpu = context;
  char *scratch = cpu->team->scratch;
  const int64_t batches[] = {cpu->scratch.tile, cpu->scratch.plane, cpu->scratch.strip};
  for (int i = 0; i < 3; i++) {
    if (i != 1 || cpu->grid->n[1] > 1) {
      TRY(batch_plan_create(&cpu->fftw[i], flags, scratch + cpu->scratch.stage,
                            scratch + batches[i]));
    }
  }
  return REC_OK;
}

static rec_status start(struct engine *engine) {
  const struct planner planner = planner_of(engine);
  return planner_run(&planner, make_plans, &engine->cpu);
}

static void stop(struct engine *engine) {
  for (int i = 0; i < 3; i++) {
    batch_plan_destroy(&engine->cpu.fftw[i]);
  }
}

static void rows(const struct cpu_engine *cpu, char *scratch, const struct run_of_lines *cells,
                 const struct run_of_lines *halves, int64_t row, bool backward) {
  const struct run_of_lines in_plane = {scratch + cpu->scratch.plane + row * half_bytes(cpu),
                                        half_bytes(cpu), cells->count};
  batch_plan_rows(&cpu->fftw[2], scratch + cpu->scratch.stage, cells, halves ? halves : &in_plane,
                  backward);
}

static void across(const struct cpu_engine *cpu, char *scratch, int64_t line,
                   const struct run_of_lines *modes,
                   __attribute__((unused)) struct run_of_lines ahead, bool backward) {
  const struct run_of_lines cells = {scratch + cpu->scratch.plane + line * cpu->complex_bytes,
                                     half_bytes(cpu), cpu->grid->n[1]};
  batch_plan_columns(&cpu->fftw[1], scratch + cpu->scratch.stage, &cells, modes, backward);
}

static void columns(const struct cpu_engine *cpu, char *scratch, char *cells,
                    const struct run_of_lines *modes,
                    __attribute__((unused)) struct run_of_lines ahead, bool backward) {
  batch_plan_columns(&cpu->fftw[0], scratch + cpu->scratch.stage,
                     &(struct run_of_lines){cells, cpu->piece_bytes, cpu->grid->n[0]}, modes,
                     backward);
}

const struct cpu_transforms transforms_by_fftw = {plan, start, stop, rows, across, columns};
