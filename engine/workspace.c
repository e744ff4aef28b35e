#include "engine/workspace.h"

#include "engine/cpu/cpu_engine.h"

#include <assert.h>

void workspace_begin(struct workspace *workspace, const struct grid *grid,
                     const struct engine_settings *settings) {
  *workspace = (struct workspace){.grid = *grid,
                                  .engine = {.grid = &workspace->grid, .settings = *settings}};
  struct engine *engine = &workspace->engine;
  engine->team.loops = row_loops_for(settings->precision, settings->instructions);
  engine->float_loops = row_loops_for(PRECISION_SINGLE, settings->instructions);
  engine->team.threads = settings->threads;
  engine->team.gives_way = settings->gives_way;
  const struct communicator *communicator = settings->communicator;
  const int64_t half = grid->n[2] / 2 + 1;
  const int64_t share = divide_up(half, communicator ? communicator->ranks : 1);
  engine->first_line = least(communicator ? communicator->rank * share : 0, half);
  engine->lines = least(share, half - engine->first_line);
}

struct vector *workspace_vector(struct workspace *workspace, const char *name,
                                enum vector_kind kind) {
  assert(workspace->vector_count < MOST_VECTORS);
  struct vector *vector = &workspace->vectors[workspace->vector_count++];
  *vector = (struct vector){.name = name, .kind = kind};
  return vector;
}

void *workspace_state(struct workspace *workspace, size_t bytes) {
  void *state = workspace->state + workspace->state_bytes;
  workspace->state_bytes += (size_t)round_up((int64_t)bytes, _Alignof(max_align_t));
  assert(workspace->state_bytes <= STATE_BYTES);
  return state;
}

static void size_vector(const struct engine *engine, struct vector *vector) {
  const int64_t *n = engine->grid->n;
  const int64_t lengths[] = {[VECTOR_CELLS] = engine->grid->own_cells,
                             [VECTOR_FLOAT_CELLS] = engine->grid->own_cells,
                             [VECTOR_MODES] = 2 * engine->lines * n[1] * n[0],
                             [VECTOR_TABLE] =
                                 engine->lines * table_extent(engine, 1) * table_extent(engine, 0)};
  vector->length = lengths[vector->kind];
  vector->element_bytes = real_bytes_of(
      vector->kind == VECTOR_FLOAT_CELLS ? PRECISION_SINGLE : engine->settings.precision);
}

static void plan_on_gpu(struct workspace *workspace) {
  struct engine *engine = &workspace->engine;
  const struct cuda_module *module = engine->settings.gpu->module;
  engine->copy_on_host = team_copy;
  engine->operations = module ? module->operations : NULL;
  for (int i = 0; i < 3; i++) {
    engine->table_axes[i] = 2 - i;
  }
  engine->placement = (struct placement){engine->grid, .settings = &engine->settings};
  placement_plan(&engine->placement, workspace->vectors, workspace->vector_count,
                 &workspace->arena);
}

void workspace_plan(struct workspace *workspace) {
  struct engine *engine = &workspace->engine;
  for (int i = 0; i < workspace->vector_count; i++) {
    size_vector(engine, &workspace->vectors[i]);
  }
  if (engine->settings.gpu) {
    plan_on_gpu(workspace);
  } else {
    cpu_engine_plan(engine, &workspace->arena);
  }
  team_request(&engine->team, &workspace->arena);
  for (int i = 0; i < workspace->vector_count; i++) {
    struct vector *vector = &workspace->vectors[i];
    if (!vector->on_device) {
      arena_request(&workspace->arena, vector->name, vector->length * vector->element_bytes,
                    &vector->values);
    }
  }
  for (int i = 0; i < COUNT_OF(workspace->blocks); i++) {
    arena_request(&workspace->arena, "blocks in transit", REC_BLOCK_CELLS * (int64_t)sizeof(double),
                  &workspace->blocks[i]);
  }
}

rec_status workspace_allocate(struct workspace *workspace) {
  TRY(engine_agree(&workspace->engine, arena_commit(&workspace->arena)));
  return engine_start(&workspace->engine);
}

void workspace_release(struct workspace *workspace) {
  engine_stop(&workspace->engine);
  arena_release(&workspace->arena);
}
