#include "engine/workspace.h"

#include <assert.h>

void workspace_begin(struct workspace *workspace, const struct grid *grid,
                     const struct engine_settings *settings) {
  *workspace = (struct workspace){.grid = *grid, .engine.settings = *settings};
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

void workspace_plan(struct workspace *workspace) {
  const struct engine_settings settings = workspace->engine.settings;
  engine_plan(&workspace->engine, &workspace->grid, &settings, workspace->vectors,
              workspace->vector_count, &workspace->arena);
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
