#include "solver/simulate.h"

#include "solver/forward.h"

#include <math.h>

enum { DRAWS_WORTH_A_THREAD = 1024 };

struct draw {
  uint64_t seed;
  uint32_t stream;
  int64_t first_cell;
  double *out;
};

static void draw_task(const void *context, __attribute__((unused)) char *scratch, int64_t first,
                      int64_t end, __attribute__((unused)) double *sums) {
  const struct draw *draw = context;
  random_normals(draw->seed, draw->stream, draw->first_cell + first, end - first,
                 draw->out + first);
}

/* Returns blocks[2], which observe_block also overwrites. */
static const double *draw_block(const struct workspace *workspace, uint64_t seed, uint32_t stream,
                                const struct block *block) {
  const struct draw draw = {seed, stream, block->first, workspace->blocks[2]};
  team_run(&workspace->engine.team, draw_task, &draw, block->cells, DRAWS_WORTH_A_THREAD, NULL, 0);
  return draw.out;
}

void draw_white(struct workspace *workspace, uint64_t seed, uint32_t stream,
                const struct vector *vector) {
  for (struct block block = {0}; grid_next_block(workspace->engine.grid, &block);) {
    engine_write(&workspace->engine, vector, block.offset, block.cells,
                 draw_block(workspace, seed, stream, &block));
  }
}

void draw_whitened_modes(struct workspace *workspace, uint64_t seed, struct vector *modes) {
  draw_white(workspace, seed, STREAM_FIELD, &workspace->direction);
  workspace_filter(workspace, &workspace->root, &workspace->direction, &workspace->direction);
  engine_load(&workspace->engine, &(struct call){KERNEL_copy_in, .source = &workspace->direction},
              NULL);
  engine_modes(&workspace->engine, ANALYSE,
               &(struct call){KERNEL_whiten, .target = modes, .response = &workspace->root}, NULL);
}

/* From the field in `direction`, and its whitened form in `residual`, to noiseless data there. */
static rec_status apply_model(const struct model *model, const struct prior *prior,
                              struct workspace *workspace) {
  struct vector *data = &workspace->residual;
  if (model->form == FORM_LINEAR) {
    workspace_filter(workspace, &workspace->response, data, data);
    return REC_OK;
  }
  if (workspace->layout.has_filter) {
    workspace_filter(workspace, &workspace->filter, &workspace->direction, &workspace->filtered);
  }
  struct forward forward = {.model = model, .prior = prior, .workspace = workspace};
  forward_signal(&forward, &workspace->direction, 0);
  if (workspace->layout.has_instrument) {
    workspace_filter(workspace, &workspace->instrument, &workspace->pull, data);
  } else {
    workspace_copy(workspace, &workspace->pull, data);
  }
  return failure_status(&forward.failure);
}

/* `noise` is the variance or the exposure. */
static rec_status add_noise(const struct problem *problem, uint64_t seed,
                            const struct workspace *workspace, const struct block *block) {
  double *values = workspace->blocks[0];
  const double *noise = workspace->blocks[1];
  const double *normal =
      problem->model.has_counts ? NULL : draw_block(workspace, seed, STREAM_NOISE, block);
  for (int64_t i = 0; i < block->cells; i++) {
    const double mean = noise[i] * (1 + values[i]);
    if (noise[i] == 0) {
      values[i] = NAN;
    } else if (!isfinite(values[i]) || (!normal && !(values[i] > -1.0001 && mean < 1e12))) {
      return BAD_INPUT("the model gives %g at %s%s; check the size of the spectrum and the bias",
                       values[i], grid_cell_text(&problem->grid, block->first + i).text,
                       normal ? "" : ", where counts need a mean from 0 to 1e12");
    } else {
      values[i] = normal ? values[i] + sqrt(noise[i]) * normal[i]
                         : random_count(seed, block->first + i, fmax(mean, 0));
    }
  }
  return REC_OK;
}

static rec_status observe(const struct problem *problem, const struct prior *prior, uint64_t seed,
                          struct workspace *workspace, struct observation *observation) {
  *observation = (struct observation){0};
  for (struct block block = {0}; grid_next_block(&problem->grid, &block);) {
    TRY(observe_block(observation, problem, prior, NULL, workspace, &block));
    TRY(engine_read(&workspace->engine, &workspace->residual, block.offset, block.cells,
                    workspace->blocks[0]));
    TRY(add_noise(problem, seed, workspace, &block));
    engine_write(&workspace->engine, &workspace->residual, block.offset, block.cells,
                 workspace->blocks[0]);
  }
  return REC_OK;
}

rec_status simulate(const struct problem *problem, const struct prior *prior, uint64_t seed,
                    struct workspace *workspace, struct observation *observation) {
  struct engine *engine = &workspace->engine;
  struct vector *data = &workspace->residual;
  draw_white(workspace, seed, STREAM_FIELD, data);
  workspace_filter(workspace, &workspace->root, data, &workspace->direction);
  TRY(apply_model(&problem->model, prior, workspace));
  if (workspace->layout.has_noise_power) {
    draw_white(workspace, seed, STREAM_CORRELATED_NOISE, &workspace->noise);
    workspace_filter(workspace, &workspace->noise_root, &workspace->noise, &workspace->noise);
    engine_combine(engine, data, 2, (const double[]){1, 1},
                   (struct vector *[]){data, &workspace->noise});
  }

  return conclude_observation(observe(problem, prior, seed, workspace, observation), problem,
                              engine, observation);
}
