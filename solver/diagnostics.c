#include "solver/diagnostics.h"

/* Draws for the predicted power: few are needed, but small grids have few modes and are cheap. */
enum { CELLS_TO_DRAW = 1 << 18, MOST_DRAWS = 32 };

/* `other` is y in data space, and B f for a nonlinear model. */
static double residual_of(const struct state *state, double residual, double noise, double other) {
  const struct model *model = &state->problem->model;
  if (model->has_counts) {
    const double mean = fmax(noise * (1 + other), 1e-30);
    return (residual - mean) / sqrt(mean);
  }
  if (model->form != FORM_LINEAR) {
    return (residual - other) / sqrt(noise);
  }
  const double solved =
      state->workspace.layout.task == TASK_CG ? noise * other - state->data_space.shift : 0;
  return (residual + solved + state->observation.excess * noise) / sqrt(noise);
}

void keep_residual(struct state *state) {
  struct workspace *workspace = &state->workspace;
  struct vector *kept = &workspace->kept_residual;
  const struct vector *other =
      workspace->layout.task == TASK_CG ? &workspace->solution : &workspace->pull;
  if (workspace->layout.form != FORM_LINEAR && workspace->layout.has_instrument) {
    workspace_filter(workspace, &workspace->instrument, other, kept);
    other = kept;
  }
  const struct vector *const sources[] = {&workspace->residual, &workspace->noise,
                                          other->length > 0 ? other : &workspace->noise};
  double *const blocks[] = {workspace->blocks[0], workspace->blocks[1], workspace->blocks[2]};
  for (struct block block = {0}; grid_next_block(workspace->engine.grid, &block);) {
    for (int i = 0; i < COUNT_OF(sources); i++) {
      (void)engine_read(&workspace->engine, sources[i], block.offset, block.cells, blocks[i]);
    }
    for (int64_t i = 0; i < block.cells; i++) {
      blocks[0][i] =
          blocks[1][i] > 0 ? residual_of(state, blocks[0][i], blocks[1][i], blocks[2][i]) : NAN;
    }
    engine_write(&workspace->engine, kept, block.offset, block.cells, blocks[0]);
  }
}

/* Into `draw`. Where it is unknown it takes the estimate's mean. */
static rec_status read_truth(struct state *state, double mean) {
  struct workspace *workspace = &state->workspace;
  struct source truth = state->problem->input[INPUT_TRUTH];
  truth.padding = NAN;
  double *values = workspace->blocks[0];
  for (struct block block = {0}; grid_next_block(workspace->engine.grid, &block);) {
    TRY(engine_read_source(&workspace->engine, &truth, &block, values));
    for (int64_t i = 0; i < block.cells; i++) {
      values[i] = isfinite(values[i]) ? (values[i] - mean) / state->prior.field_unit : 0;
    }
    engine_write(&workspace->engine, &workspace->draw, block.offset, block.cells, values);
  }
  return REC_OK;
}

rec_status diagnose(struct diagnostics *diagnostics, struct sampling *sampling, struct state *state,
                    const struct controls *controls, double mean, rec_stop *stop) {
  struct workspace *workspace = &state->workspace;
  const struct grid *grid = workspace->engine.grid;
  const struct bands bands = bands_for(grid, 0.99 * grid->k_min, 1.2, false);
  struct band_sums measured = {0};
  struct band_sums prior = {0};
  struct band_sums drawn = {0};
  const bool has_truth = state->problem->input[INPUT_TRUTH].kind != SOURCE_NONE &&
                         engine_agree(&workspace->engine, read_truth(state, mean)) == REC_OK;
  bands_take(workspace, &workspace->estimate, false, 0);
  bands_take(workspace, has_truth ? &workspace->draw : &workspace->estimate, false, 1);
  bands_add(workspace, &bands, &measured);
  const bool is_split = workspace->layout.has_noise_power;
  engine_modes(&workspace->engine, SYNTHESISE,
               &(struct call){KERNEL_keep_table, .target = &workspace->binned[0],
                              .response = &workspace->root,
                              .root = is_split ? &workspace->noise_root : NULL, .step = is_split},
               NULL);
  bands_add(workspace, &bands, &prior);

  *stop = REC_STOP_NONE;
  for (int64_t i = 0;
       i < least(divide_up(CELLS_TO_DRAW, grid->cells), MOST_DRAWS) && *stop != REC_STOP_CANCELLED;
       i++) {
    TRY(sampling_reconstruct(sampling, state, controls, DRAW_DIAGNOSTIC, i, stop, &(double){0}));
    bands_take(workspace, &workspace->draw, false, 0);
    bands_take(workspace, &workspace->direction, false, 1);
    bands_add(workspace, &bands, &drawn);
  }

  diagnostics->rows = 0;
  for (int i = 0; i < bands.count; i++) {
    if (measured.of[i].modes > 0) {
      const int row = diagnostics->rows++;
      const double unit =
          pow(state->prior.field_unit, 2) * grid->cell_volume / measured.of[i].modes;
      const bool has_draws = drawn.of[i].aa > 0 && *stop != REC_STOP_CANCELLED;
      diagnostics->k[row] = measured.of[i].k / measured.of[i].modes;
      diagnostics->modes[row] = measured.of[i].modes;
      diagnostics->prior[row] = unit * prior.of[i].a;
      diagnostics->result[row] = unit * measured.of[i].aa;
      diagnostics->predicted[row] =
          has_draws ? unit * prior.of[i].a * drawn.of[i].bb / drawn.of[i].aa : NAN;
      diagnostics->truth[row] = has_truth ? unit * measured.of[i].bb : NAN;
      diagnostics->correlation[row] =
          has_truth && measured.of[i].ab != 0
              ? measured.of[i].ab / sqrt(measured.of[i].aa * measured.of[i].bb)
              : NAN;
    }
  }
  return REC_OK;
}
