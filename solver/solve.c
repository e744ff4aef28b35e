#include "solver/solve.h"

#include <math.h>
#include <omp.h>

/* As where a free mean fits the only datum, and the gap is all rounding. */
static const double negligible_chi2 = 1e-6;

/* The part of the field's mean that the solver's vectors leave out from the start. */
static double given_mean(const struct state *state) {
  const struct model *model = &state->problem->model;
  return model->free_mean && model->form == FORM_LINEAR
             ? state->observation.offset / state->prior.mean_gain
             : model->mean;
}

static rec_status read_initial_field(struct state *state, const struct problem *problem) {
  struct workspace *workspace = &state->workspace;
  const double mean = given_mean(state);
  struct source padded = problem->input[INPUT_INITIAL];
  padded.padding = mean;
  const struct source *initial = &padded;
  double *values = workspace->blocks[0];
  for (struct block block = {0}; grid_next_block(&problem->grid, &block);) {
    TRY(engine_read_source(&workspace->engine, initial, &block, values));
    for (int64_t i = 0; i < block.cells; i++) {
      if (!isfinite(values[i])) {
        return BAD_INPUT("%s holds %g at %s; a starting field needs a number in every cell",
                         initial->label, values[i],
                         grid_cell_text(&problem->grid, block.first + i).text);
      }
      values[i] = (values[i] - mean) / state->prior.field_unit;
    }
    engine_write(&workspace->engine, &workspace->direction, block.offset, block.cells, values);
  }
  return REC_OK;
}

static double relative(double distance, double norm) {
  if (distance == 0) {
    return 0;
  }
  return norm > 0 ? distance / norm : INFINITY;
}

/* What the error is measured against. A draw's mean is part of the error that it is to sample. */
static double reference_norm(const struct run *run) {
  return run->controls.phase == REC_PHASE_DRAW ? norm_with_mean(run->state)
                                               : run->state->now.field_norm;
}

/* Whether the accuracy reached ends the run. Sets the estimated error. */
static rec_stop judge(struct run *run) {
  const struct iterate *now = &run->state->now;
  const double tolerance = run->controls.tolerance;
  if (now->is_provisional) {
    run->progress.estimated_error = INFINITY;
    return REC_STOP_NONE;
  }
  const double to_come = stopping_distance(&run->stopping, run->state, run->method->share_of_bound);
  const double rounding = stopping_floor(run->state, run->progress.iteration);
  run->progress.estimated_error = relative(hypot(to_come, rounding), reference_norm(run));

  /* With very quiet data, a field within the tolerance can still miss them by many sigma. */
  if (run->method->gap_is_tight &&
      now->gap > 10 * fmax(tolerance, 1e-3) * fmax(now->chi2, negligible_chi2)) {
    return REC_STOP_NONE;
  }
  if (run->progress.estimated_error <= tolerance) {
    return REC_STOP_CONVERGED;
  }
  const bool at_floor = to_come < rounding / 4 || stopping_stalled(&run->stopping, rounding);
  return at_floor ? REC_STOP_PRECISION_FLOOR : REC_STOP_NONE;
}

static void update_progress(struct run *run) {
  run->progress.ffts = run->state->workspace.engine.ffts;
  run->progress.seconds = omp_get_wtime() - run->controls.start_time;
  const struct observation *seen = &run->state->observation;
  run->progress.chi2 = run->state->now.chi2 + seen->excess * seen->excess * seen->tally[SUM_NOISE];
  run->progress.phase = run->controls.phase;
  run->progress.gap = run->state->now.gap;
}

static rec_stop assess(struct run *run) {
  rec_stop stop = judge(run);
  if (stop != REC_STOP_NONE && run->method->measure) {
    run->method->measure(run->state);
    stop = judge(run);
  }
  update_progress(run);
  return isfinite(run->state->now.chi2) ? stop : REC_STOP_FAILED;
}

bool is_cancelled(struct engine *engine, const struct controls *controls,
                  const rec_progress *progress) {
  double cancel = controls->callback && engine->failure.status == REC_OK &&
                  controls->callback(controls->context, progress);
  engine_reduce(engine, &cancel, 1, 0);
  return cancel > 0;
}

rec_stop solve_count_step(struct run *run) {
  run->progress.iteration++;
  if (run->state->now.is_provisional) {
    run->stopping.steps = 0;
    run->stopping.largest_step = 0;
  } else {
    stopping_record(&run->stopping, run->state->now.step);
  }
  const rec_stop stop = assess(run);
  return is_cancelled(&run->state->workspace.engine, &run->controls, &run->progress) &&
                 stop == REC_STOP_NONE
             ? REC_STOP_CANCELLED
             : stop;
}

static rec_stop iterate(struct run *run) {
  if (run->progress.iteration >= run->controls.max_iterations) {
    return REC_STOP_ITERATION_LIMIT;
  }
  const enum step_result result = run->method->iterate(run->state);
  if (result != STEP_TAKEN && result != STEP_BLOCKED) {
    return result == STEP_NO_DESCENT ? REC_STOP_PRECISION_FLOOR : REC_STOP_FAILED;
  }
  run->state->now.is_provisional |= result == STEP_BLOCKED;
  return solve_count_step(run);
}

static rec_stop keep(struct run *run, rec_stop stop) {
  struct keeper *keeper = run->controls.keeper;
  const bool is_cut_short = stop == REC_STOP_CANCELLED || stop == REC_STOP_ITERATION_LIMIT;
  run->verdict = is_cut_short ? REC_STOP_NONE : stop;
  if (keeper && stop != REC_STOP_FAILED) {
    keeper->keep(keeper, run->controls.phase,
                 is_cut_short || (stop != REC_STOP_NONE && run->controls.ends_work));
  }
  return stop;
}

rec_stop solve_iterate(struct run *run) {
  struct keeper *keeper = run->controls.keeper;
  const enum part part = run->controls.phase == REC_PHASE_SOLVE ? PART_SOLVE : PART_DRAW;
  const bool is_restored = restores(keeper, part);
  rec_stop stop = is_restored ? run->verdict : assess(run);
  if (!is_restored && stop != REC_STOP_NONE) {
    keep(run, stop);
  }
  /* A checkpoint's verdict may come from a release that trusted small steps. */
  if (is_restored && !has_failed(keeper) && stop == REC_STOP_CONVERGED &&
      run->method == &nonlinear_method && judge(run) != stop) {
    run->method->start(run->state, true);
    stop = REC_STOP_NONE;
  }
  while (stop == REC_STOP_NONE && !has_failed(keeper)) {
    stop = keep(run, iterate(run));
  }
  if (has_failed(keeper)) {
    return REC_STOP_CANCELLED;
  }
  run->stopping.is_at_floor = stop == REC_STOP_PRECISION_FLOOR;
  return run->stopping.is_at_floor && judge(run) == REC_STOP_CONVERGED ? REC_STOP_CONVERGED : stop;
}

rec_status read_problem(struct state *state, const struct problem *problem) {
  state->problem = problem;
  state->free_mean = problem->model.free_mean;
  state->nonlinear.forward.failure.status = REC_OK;
  return observation_read(&state->observation, problem, &state->prior, &state->workspace);
}

static const struct method *method_for(const struct layout *layout, const struct model *model) {
  if (layout->task == TASK_NEWTON) {
    return model->is_tangent ? &data_space_method : &newton_method;
  }
  if (layout->form != FORM_LINEAR) {
    return &nonlinear_method;
  }
  return layout->task == TASK_CG ? &data_space_method : &whitened_method;
}

rec_status solve_begin(struct run *run, struct state *state, const struct problem *problem,
                       const struct controls *controls, bool from_here) {
  struct workspace *workspace = &state->workspace;
  const bool warm = controls->warm_start && state->can_resume;
  const bool has_initial = !warm && problem->input[INPUT_INITIAL].kind != SOURCE_NONE;
  *run = (struct run){.state = state,
                      .method = method_for(&workspace->layout, &problem->model),
                      .controls = *controls};
  TRY(read_problem(state, problem));
  if (has_initial) {
    TRY(engine_agree(&workspace->engine, read_initial_field(state, problem)));
    whiten_field(state);
  } else if (from_here && !warm) {
    workspace_zero(workspace, &workspace->solution);
  }
  run->method->start(state, warm || has_initial || from_here);
  run->stopping.is_warm = warm;
  run->stopping.earlier_decay = warm ? state->decay : 0;
  run->loop_start = omp_get_wtime();
  return REC_OK;
}

void solve_begin_again(struct run *run, struct state *state, const struct controls *controls) {
  *run = (struct run){.state = state,
                      .method = method_for(&state->workspace.layout, &state->problem->model),
                      .controls = *controls};
  run->method->start(state, false);
}

/* A gradient that vanishes at the start shows no minimum: the model may be saturated there, or on a
 * saddle. The sign is a field that has not moved, beside data that it does not explain. */
static bool is_on_plateau(const struct state *state) {
  const struct iterate *now = &state->now;
  const double prior_norm = sqrt(state->prior.field_variance * (double)state->problem->grid.cells);
  const double explained_chi2 = now->gap > 0 ? 2 * state->observation.tally[CELL_OBSERVED] : 0;
  return !is_convex(&state->problem->model) && now->field_norm < 1e-6 * prior_norm &&
         now->chi2 > explained_chi2;
}

rec_status solve_end(struct run *run, rec_stop stop, struct solution *solution) {
  struct state *state = run->state;
  const struct problem *problem = state->problem;
  const double loop_seconds = omp_get_wtime() - run->loop_start;
  run->method->finish(state);
  judge(run); /* for its estimate, now that the norm is exact */
  update_progress(run);

  run->is_on_plateau =
      (stop == REC_STOP_CONVERGED || stop == REC_STOP_PRECISION_FLOOR) && is_on_plateau(state);
  stop = run->is_on_plateau ? REC_STOP_FAILED : stop;
  state->can_resume = stop != REC_STOP_FAILED;
  state->decay = run->method == &data_space_method ? stopping_decay(&run->stopping) : 0;

  const double unit = state->prior.field_unit;
  const double mean = given_mean(state) + state->now.mean * state->prior.mean_unit * unit;
  *solution = (struct solution){
      .stop = stop,
      .progress = run->progress,
      .iteration_seconds = loop_seconds,
      .offset = problem->model.form == FORM_LINEAR ? mean : given_mean(state),
      .mean = mean,
      .field_rms = state->now.field_norm * unit / sqrt((double)problem->grid.cells)};
  return failure_status(&state->nonlinear.forward.failure);
}
