#include "solver/cg/completion.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "solver/cg/completion_kernels.h"
#include "solver/cg/data_space_kernels.h"

#include <float.h>

/* About as many as a filter adds up to. */
static const double roundings_in_a_step = 4;

/* After a pass that loads a vector, and one pass from P times it. */
static struct apply_precision_sums filter_by_precision(const struct completion *own,
                                                       bool with_zero_mode) {
  const struct prior_tables *tables = &own->system->prior->tables;
  struct apply_precision_sums sums;
  engine_modes(engine_of_system(own->system), FILTER,
               CALL(apply_precision, &sums, .response = tables->response, .root = tables->root,
                    .least = own->least_noise, .at_zero = with_zero_mode));
  return sums;
}

static struct apply_precision_sums begin_precision(const struct completion *own) {
  return filter_by_precision(own, !own->system->free_mean);
}

static void load_completed(const struct completion *own) {
  engine_load(engine_of_system(own->system),
              CALL(copy_in, NULL, .source = own->system->minimiser.unknowns));
}

static double precondition(void *context) {
  const struct completion *own = context;
  return own->r_z + patches_begin(&own->patches, own->system->residual);
}

#define DIRECTION_ARGUMENTS(own)                                                                   \
  .noise = (own)->system->noise, .residual = (own)->system->residual,                              \
  .direction = (own)->system->direction, .least = (own)->least_noise

static double update_direction(void *context, double beta, double *slope) {
  struct completion *own = context;
  const struct wiener_system *system = own->system;
  const bool has_patches = own->patches.side > 0;
  if (has_patches) {
    engine_sweep(engine_of_system(system),
                 CALL(completion_direction, NULL, DIRECTION_ARGUMENTS(own), .keep = beta));
    patches_finish(&own->patches, system->direction);
  }
  struct completion_direction_sums cells;
  engine_load(engine_of_system(system), CALL(completion_direction, &cells, DIRECTION_ARGUMENTS(own),
                                             .of_residual = 1, .keep = has_patches ? 1 : beta));
  const struct apply_precision_sums modes = begin_precision(own);
  own->mean_step = system->free_mean ? cells.p / cells_of(system->minimiser.posterior) : 0;
  *slope = own->slope = cells.p_r;
  return modes.p_precision_p + cells.p_v_p;
}

/* C <= 1 gives the gap. A free mean takes from P the part of a vector that is constant, which for
 * one in the holes is at most their share of the grid. */
static void move_residual(struct completion *own,
                          void (*pass)(struct engine *, const struct call *), double step,
                          bool moves) {
  struct wiener_system *system = own->system;
  const double observed = system->minimiser.posterior->term.noise_range.observed_cells;
  struct completion_step_sums sums;
  pass(engine_of_system(system),
       CALL(completion_step, &sums, .noise = system->noise, .direction = system->direction,
            .completed = system->minimiser.unknowns, .residual = system->residual,
            .least = own->least_noise, .step = step, .moves = moves));
  own->r_z = sums.r_z;
  system->minimiser.now.gap =
      sums.gap * (system->free_mean ? cells_of(system->minimiser.posterior) / observed : 1);
  own->summed_gaps += system->minimiser.now.gap;
}

static void advance(void *context, double alpha) {
  struct completion *own = context;
  struct iterate *now = &own->system->minimiser.now;
  move_residual(own, engine_store, alpha, true);
  now->chi2 -= alpha * own->slope;
  now->mean -= alpha * own->mean_step;
  now->step = sqrt(now->gap); /* only the gap shows its progress: the field stalls long before */
}

void completion_plan(struct completion *completion, struct wiener_system *system) {
  *completion = (struct completion){
      system, .cg = {.system = {completion, precondition, update_direction, advance}},
      .patches = {.workspace = system->workspace}};
  if (!system->prior->layout.kind->compose) { /* the systems of a nonlinear model seldom get here */
    patches_plan(&completion->patches, system->workspace);
  }
}

bool completion_prepare(struct completion *completion) {
  const struct wiener_system *system = completion->system;
  completion->least_noise = 1 / system->minimiser.posterior->term.noise_range.largest_weight;
  struct count_quieter_sums quieter;
  engine_sweep(engine_of_system(system), CALL(count_quieter, &quieter, .noise = system->noise,
                                              .least = completion->least_noise));
  return quieter.cells == 0;
}

int64_t completion_choose_side(const struct completion *completion, double transforms) {
  return patches_choose_side(
      &completion->patches,
      &(struct patch_problem){completion->system->noise, completion->least_noise}, transforms);
}

/* A fixed mean constrains the sum over all the holes. Each patch would take that for its own. */
void completion_build_patches(struct completion *completion, int64_t side) {
  const struct wiener_system *system = completion->system;
  const struct grid *grid = &system->workspace->grid;
  struct engine *engine = engine_of_system(system);
  struct vector *kernel = system->direction;
  if (side > 0) {
    vector_zero(engine, kernel);
    engine_write(engine, kernel, 0, grid->first_cell == 0 && grid->own_cells > 0, &(double){1});
    engine_load(engine, CALL(copy_in, NULL, .source = kernel));
    filter_by_precision(completion, false);
    engine_store(engine, CALL(copy_out, NULL, .target = kernel));
  }
  patches_build(&completion->patches,
                &(struct patch_problem){system->noise, completion->least_noise}, side, kernel);
}

/* |y|^2 <= e' P e / n. The gain of S B P is at most that of S B / n too, so this is cautious. */
static void set_norms(const struct completion *own, const struct apply_precision_sums *modes) {
  struct iterate *now = &own->system->minimiser.now;
  now->field_norm = sqrt(modes->field_squares);
  now->rounding = sqrt(modes->p_precision_p / own->least_noise);
  now->share_of_bound = 1; /* a hole's slowest modes can hide behind small steps */
}

void completion_start(struct completion *completion) {
  struct wiener_system *system = completion->system;
  const struct prior_tables *tables = &system->prior->tables;
  struct engine *engine = engine_of_system(system);
  struct iterate *now = &system->minimiser.now;
  struct complete_data_sums cells;
  completion->summed_gaps = 0;
  load_completed(completion);
  engine_modes(engine, FILTER,
               CALL(apply_covariance, NULL, .response = tables->response, .root = tables->root));
  engine_relay(engine, CALL(complete_data, &cells, .noise = system->noise,
                            .completed = system->minimiser.unknowns, .residual = system->residual,
                            .least = completion->least_noise, .shift = system->shift));
  const struct apply_precision_sums modes = begin_precision(completion);
  move_residual(completion, engine_store, -1, false);
  set_norms(completion, &modes);
  completion->given_mean = now->mean;
  completion->cg.rho = 0;
  system->shift = 0;
  now->chi2 = modes.p_precision_p + cells.u_v_u;
  now->mean += system->free_mean ? cells.e / cells_of(system->minimiser.posterior) : 0;
}

enum step_result completion_iterate(struct completion *completion) {
  const enum step_result first = cg_iterate(&completion->cg);
  enum step_result last = first;
  for (int step = 1; step < STEPS_IN_AN_ITERATION && last == STEP_TAKEN; step++) {
    last = cg_iterate(&completion->cg);
  }
  return first;
}

/* The steps' rounding makes the residual drift from the true one. Once that may matter, it is
 * worked out afresh. Until then it is left alone: P magnifies the rounding of e too, which is
 * harmless but would keep the gap from ever being small. */
void completion_measure(struct completion *completion) {
  struct wiener_system *system = completion->system;
  const double drift = roundings_in_a_step * DBL_EPSILON;
  const bool refreshes = drift * drift * completion->summed_gaps > system->minimiser.now.gap;
  struct measure_completion_sums cells;
  load_completed(completion);
  const struct apply_precision_sums modes = begin_precision(completion);
  engine_store(engine_of_system(system),
               CALL(measure_completion, &cells, .noise = system->noise,
                    .residual = system->residual, .least = completion->least_noise,
                    .refreshes = refreshes));
  set_norms(completion, &modes);
  system->minimiser.now.chi2 = modes.whitened_squares + cells.misfit;
  if (refreshes) {
    completion->cg.rho = completion->summed_gaps = 0;
    move_residual(completion, engine_sweep, 0, false);
  }
}

void completion_finish(struct completion *completion) {
  const struct wiener_system *system = completion->system;
  const struct prior_tables *tables = &system->prior->tables;
  struct engine *engine = engine_of_system(system);
  completion_measure(completion);
  load_completed(completion);
  engine_modes(engine, FILTER,
               CALL(field_of_completed, NULL, .response = tables->response, .root = tables->root,
                    .least = completion->least_noise, .at_zero = !system->free_mean));
  engine_store(engine, CALL(copy_out, NULL, .target = system->minimiser.posterior->field));
  load_completed(completion);
  begin_precision(completion);
  engine_store(engine, CALL(leave_completion, NULL, .noise = system->noise,
                            .solution = system->minimiser.unknowns, .residual = system->residual,
                            .least = completion->least_noise));
}

void completion_abandon(const struct completion *completion) {
  const struct wiener_system *system = completion->system;
  load_completed(completion);
  begin_precision(completion);
  engine_store(engine_of_system(system),
               CALL(recover_data, NULL, .noise = system->noise,
                    .completed = system->minimiser.unknowns, .residual = system->residual,
                    .least = completion->least_noise, .mean = completion->given_mean));
}

void completion_snapshot(struct completion *completion, const struct snapshot *file) {
  SNAPSHOT_NUMBERS(file, "completion", &completion->cg.rho, &completion->r_z,
                   &completion->summed_gaps, &completion->given_mean,
                   &completion->system->minimiser.now.share_of_bound);
}
