#include "solver/cg/refinement.h"

#include "engine/vector_algebra.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/refinement_kernels.h"

#include <float.h>

/* Corrections have stalled if the true gap is this many times the dual's own, and has not fallen by
 * as much since the last one. */
static const double stalled_gaps = 4;

/* A float is off by about a quarter of epsilon. Of noise that is added to the data, the filter
 * passes at most half the prior's rms for each sigma. */
static const double passed_rounding = 1.0 / 8;

void refinement_plan(struct refinement *refinement, struct dual *dual) {
  static const char name[] = "mixed precision";
  struct workspace *workspace = dual->system->workspace;
  struct prior *prior = dual->system->minimiser.posterior->prior;
  *refinement = (struct refinement){
      dual, .settled = workspace_vector(workspace, "corrections", VECTOR_CELLS)};
  dual->system->residual = workspace_vector(workspace, name, VECTOR_CELLS);
  prior->exact.root = workspace_vector(workspace, name, VECTOR_DOUBLE_TABLE);
  prior->exact.response = prior->tables.response == prior->tables.root
                              ? prior->exact.root
                              : workspace_vector(workspace, name, VECTOR_DOUBLE_TABLE);
}

void refinement_start(struct refinement *refinement) {
  *refinement =
      (struct refinement){refinement->dual, refinement->settled, .confirmed_gap = INFINITY};
}

double rounding_of_data(const struct wiener_system *system) {
  const double *tally = system->minimiser.posterior->term.observation.tally;
  const double prior_squares =
      system->prior->field_variance * (double)system->workspace->grid.cells;
  return passed_rounding * sqrt(tally[SUM_W_D_D] / tally[CELL_OBSERVED] * prior_squares) /
         system->prior->gain_rms;
}

/* Until something is set aside, that vector's pages stay untouched. */
#define WHOLE_SOLUTION_OF(own)                                                                     \
  .solution = (own)->dual->system->minimiser.unknowns,                                             \
  .settled = (own)->has_settled ? (own)->settled : (own)->dual->system->minimiser.unknowns,        \
  .of_settled = (own)->has_settled

static struct engine *begin_filter_in_double(const struct refinement *own) {
  struct engine *engine = workspace_begin_double(own->dual->system->workspace);
  own->dual->has_lost_fills = true;
  engine_load(engine, CALL(load_whole_solution, NULL, WHOLE_SOLUTION_OF(own)));
  return engine;
}

void refinement_measure(struct refinement *refinement) {
  struct wiener_system *system = refinement->dual->system;
  const struct prior_tables *exact = &system->prior->exact;
  if (refinement->is_in_buffer || refinement->is_confirmed) {
    return;
  }
  struct apply_covariance_sums modes;
  engine_modes(begin_filter_in_double(refinement), FILTER,
               CALL(apply_covariance, &modes, .response = exact->response, .root = exact->root));
  system->minimiser.now.field_norm = sqrt(modes.field_squares);
  workspace_count_double(system->workspace);
  refinement->is_in_buffer = true;
}

static void leave_buffer(struct refinement *own) {
  if (own->is_in_buffer) {
    workspace_end_double(own->dual->system->workspace);
  }
  own->is_in_buffer = false;
}

static void find_true_residual(struct refinement *own) {
  struct wiener_system *system = own->dual->system;
  struct store_true_residual_sums cells;
  refinement_measure(own);
  engine_store(&system->workspace->in_double,
               CALL(store_true_residual, &cells, WHOLE_SOLUTION_OF(own), .data = system->data,
                    .noise = system->noise, .residual = system->residual,
                    .signal = system->direction, .mean = system->minimiser.now.mean));
  leave_buffer(own);
  system->shift = 0;
  system->minimiser.now.dual = cells.dual;
}

/* What stalled corrections leave counts as rounding. */
void refinement_confirm(struct refinement *refinement) {
  const struct wiener_system *system = refinement->dual->system;
  struct iterate *now = &refinement->dual->system->minimiser.now;
  if (refinement->is_confirmed) {
    return;
  }
  const double own_gap = now->gap;
  const double own_share = now->share_of_bound;
  find_true_residual(refinement);
  dual_restart(refinement->dual);
  now->share_of_bound = now->gap < stalled_gaps * own_gap ? own_share : 0;
  const bool has_stalled =
      now->gap > stalled_gaps * own_gap && stalled_gaps * now->gap > refinement->confirmed_gap;
  now->rounding = hypot(rounding_of_data(system),
                        has_stalled ? sqrt(now->gap) / FLT_EPSILON / system->prior->gain_rms : 0);
  refinement->confirmed_gap = now->gap;
  refinement->is_confirmed = refinement->has_signal = true;
}

void refinement_go_on(struct refinement *refinement) {
  const struct wiener_system *system = refinement->dual->system;
  leave_buffer(refinement);
  if (refinement->is_confirmed) {
    engine_sweep(engine_of_system(system),
                 CALL(settle_solution, NULL, .solution = system->minimiser.unknowns,
                      .settled = refinement->settled, .of_settled = refinement->has_settled));
    refinement->has_settled = true;
  }
  refinement->is_confirmed = refinement->has_signal = false;
}

/* Without an instrument, the field is C y. */
void refinement_finish(struct refinement *refinement) {
  const struct wiener_system *system = refinement->dual->system;
  const struct prior_tables *exact = &system->prior->exact;
  struct vector *solution = system->minimiser.unknowns;
  refinement_confirm(refinement);
  if (!refinement->has_signal || exact->response != exact->root) {
    struct engine *engine = begin_filter_in_double(refinement);
    engine_modes(engine, FILTER,
                 CALL(field_of_solution, NULL, .response = exact->response, .root = exact->root));
    engine_store(engine, CALL(store_floats, NULL, .target = system->minimiser.posterior->field));
    workspace_end_double(system->workspace);
  }
  if (refinement->has_settled) {
    vector_add(engine_of_system(system), solution, 1, refinement->settled, solution);
    refinement->has_settled = false;
  }
}

/* A resumed run counts the same transforms as a whole one. */
static void snapshot_fills(struct dual *dual, const struct snapshot *file) {
  const bool were_lost = snapshot_count(file, "lost_fills", dual->has_lost_fills, 1);
  if (!were_lost) {
    struct engine *engine = engine_of_system(dual->system);
    const int64_t ffts = engine->ffts;
    dual_restore_fills(dual);
    engine->ffts = ffts;
  }
  dual->has_lost_fills = were_lost;
}

void refinement_snapshot(struct refinement *refinement, const struct snapshot *file) {
  refinement->is_confirmed = snapshot_count(file, "confirmed", refinement->is_confirmed, 1);
  refinement->has_settled = snapshot_count(file, "has_settled", refinement->has_settled, 1);
  snapshot_fills(refinement->dual, file);
  SNAPSHOT_NUMBERS(file, "confirmed_gap", &refinement->confirmed_gap);
  if (refinement->has_settled) {
    snapshot_vector(file, "settled", refinement->settled);
  }
}

void resume_mixed_snapshot(struct dual *dual, const struct snapshot *file) {
  struct wiener_system *system = dual->system;
  struct engine *engine = engine_of_system(system);
  engine_combine(engine, system->direction, 1, (const double[]){-1}, &system->minimiser.unknowns);
  snapshot_add_vector(file, "solution", system->direction);
  if (snapshot_count(file, "has_settled", 0, 1)) {
    snapshot_add_vector(file, "settled", system->direction);
  }
  dual_leap(dual);
}
