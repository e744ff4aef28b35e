#include "solver/solve.h"

#include "engine/vector_algebra.h"

#include <omp.h>

/* With very quiet data, a field within the tolerance can still miss them by many sigma. So the gap
 * must also be under this many tolerances of chi2, though never less than this share of it. */
static const double gap_in_tolerances = 10;
static const double finest_gap = 1e-2;

/* As where a free mean fits the only datum, and the gap is all rounding. */
static const double negligible_chi2 = 1e-6;

/* A field of this share of the prior's rms has not moved from its start. */
static const double unmoved_share = 1e-6;

/* A field with less error than this share of it is nearer the answer than zero is. */
static const double error_worth_keeping = 0.5;

/* The part of the field's mean that the solver's vectors leave out from the start. */
static double given_mean(const struct posterior *posterior) {
  return posterior->free_mean && is_wiener(posterior)
             ? posterior->term.observation.offset / posterior->prior->mean_gain
             : posterior->problem->model.mean;
}

static rec_status read_initial_field(const struct posterior *posterior) {
  const struct problem *problem = posterior->problem;
  struct workspace *workspace = posterior->workspace;
  const double mean = given_mean(posterior);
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
      values[i] = (values[i] - mean) / posterior->prior->field_unit;
    }
    engine_write(&workspace->engine, posterior->field, block.offset, block.cells, values);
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
  const double norm = run->controls.phase == REC_PHASE_DRAW ? norm_with_mean(run->minimiser)
                                                            : run->minimiser->now.field_norm;
  return larger(run->controls.least_norm, norm);
}

/* Whether the accuracy reached ends the run. Sets the estimated error. */
static rec_stop judge(struct run *run) {
  const struct iterate *now = &run->minimiser->now;
  const double tolerance = run->controls.tolerance;
  if (now->is_provisional) {
    run->progress.estimated_error = INFINITY;
    return REC_STOP_NONE;
  }
  const double to_come = stopping_distance(&run->stopping, run->minimiser);
  const double rounding = stopping_floor(run->minimiser, run->progress.iteration);
  run->progress.estimated_error = relative(hypot(to_come, rounding), reference_norm(run));

  if (run->minimiser->method->gap_is_tight &&
      now->gap >
          fmax(gap_in_tolerances * tolerance, finest_gap) * fmax(now->chi2, negligible_chi2)) {
    return REC_STOP_NONE;
  }
  if (run->progress.estimated_error <= tolerance) {
    return REC_STOP_CONVERGED;
  }
  const bool at_floor = stopping_is_at_floor(&run->stopping, to_come, rounding);
  return at_floor ? REC_STOP_PRECISION_FLOOR : REC_STOP_NONE;
}

static void update_progress(struct run *run) {
  run->progress.ffts = engine_of_posterior(run->minimiser->posterior)->ffts;
  run->progress.seconds = omp_get_wtime() - run->controls.start_time;
  const struct observation *seen = &run->minimiser->posterior->term.observation;
  run->progress.chi2 =
      run->minimiser->now.chi2 + seen->excess * seen->excess * seen->tally[SUM_NOISE];
  run->progress.phase = run->controls.phase;
  run->progress.gap = run->minimiser->now.gap;
}

static rec_stop assess(struct run *run) {
  const struct method *method = run->minimiser->method;
  void (*const checks[])(struct minimiser *) = {method->measure, method->confirm};
  rec_stop stop = judge(run);
  for (int i = 0; i < COUNT_OF(checks) && stop != REC_STOP_NONE; i++) {
    if (checks[i]) {
      checks[i](run->minimiser);
      stop = judge(run);
    }
  }
  update_progress(run);
  return isfinite(run->minimiser->now.chi2) ? stop : REC_STOP_FAILED;
}

rec_stop solve_count_step(struct run *run) {
  run->progress.iteration++;
  if (run->minimiser->now.is_provisional) {
    run->stopping.steps = 0;
    run->stopping.largest_step = 0;
  } else {
    stopping_record(&run->stopping, run->minimiser->now.step);
  }
  const rec_stop stop = assess(run);
  return is_cancelled(engine_of_posterior(run->minimiser->posterior), &run->controls,
                      &run->progress) &&
                 stop == REC_STOP_NONE
             ? REC_STOP_CANCELLED
             : stop;
}

static rec_stop iterate(struct run *run) {
  if (run->progress.iteration >= run->controls.max_iterations) {
    return REC_STOP_ITERATION_LIMIT;
  }
  const struct method *method = run->minimiser->method;
  const enum step_result result =
      method->iterate_freely
          ? method->iterate_freely(run->minimiser, run->controls.can_turn_to_double)
          : method->iterate(run->minimiser);
  if (result != STEP_TAKEN && result != STEP_BLOCKED) {
    return result == STEP_NO_DESCENT ? REC_STOP_PRECISION_FLOOR : REC_STOP_FAILED;
  }
  run->minimiser->now.is_provisional |= result == STEP_BLOCKED;
  return solve_count_step(run);
}

static rec_stop offer_checkpoint(struct run *run, rec_stop stop) {
  struct checkpointer *checkpointer = run->controls.checkpointer;
  const bool is_cut_short = stop == REC_STOP_CANCELLED || stop == REC_STOP_ITERATION_LIMIT;
  run->verdict = is_cut_short ? REC_STOP_NONE : stop;
  if (checkpointer && stop != REC_STOP_FAILED) {
    checkpointer->save(checkpointer, run->controls.phase,
                       is_cut_short || (stop != REC_STOP_NONE && run->controls.ends_work));
  }
  return stop;
}

rec_stop solve_iterate(struct run *run) {
  struct checkpointer *checkpointer = run->controls.checkpointer;
  const enum part part = run->controls.phase == REC_PHASE_SOLVE ? PART_SOLVE : PART_DRAW;
  const bool is_restored = restores(checkpointer, part);
  rec_stop stop = is_restored ? run->verdict : assess(run);
  if (!is_restored && stop != REC_STOP_NONE) {
    offer_checkpoint(run, stop);
  }
  if (is_restored && !has_failed(checkpointer) && stop == REC_STOP_CONVERGED &&
      run->minimiser->method->doubts_saved_verdict && judge(run) != stop) {
    run->minimiser->method->start(run->minimiser, true, run->controls.tolerance);
    stop = REC_STOP_NONE;
  }
  while (stop == REC_STOP_NONE && !has_failed(checkpointer)) {
    stop = offer_checkpoint(run, iterate(run));
  }
  if (has_failed(checkpointer)) {
    return REC_STOP_CANCELLED;
  }
  run->stopping.is_at_floor = stop == REC_STOP_PRECISION_FLOOR;
  return run->stopping.is_at_floor && judge(run) == REC_STOP_CONVERGED ? REC_STOP_CONVERGED : stop;
}

void solve_begin_again(struct run *run, struct minimiser *minimiser, struct posterior *posterior,
                       const struct controls *controls) {
  *run = (struct run){minimiser, .controls = *controls};
  minimiser_start(minimiser, posterior, false, controls->tolerance);
}

rec_status solve_begin(struct run *run, struct minimiser *minimiser, struct posterior *posterior,
                       const struct controls *controls, bool from_here) {
  struct engine *engine = engine_of_posterior(posterior);
  const bool warm = controls->warm_start && minimiser->can_resume;
  const bool has_initial = !warm && posterior->problem->input[INPUT_INITIAL].kind != SOURCE_NONE;
  *run = (struct run){minimiser, .controls = *controls};
  TRY(posterior_read(posterior));
  if (has_initial) {
    TRY(engine_agree(engine, read_initial_field(posterior)));
    posterior_whiten(posterior, posterior->field, minimiser->unknowns);
  } else if (from_here && !warm) {
    vector_zero(engine, minimiser->unknowns);
  }
  minimiser_start(minimiser, posterior, warm || has_initial || from_here, controls->tolerance);
  run->stopping.is_warm = warm;
  run->stopping.earlier_decay = warm ? minimiser->decay : 0;
  run->loop_start = omp_get_wtime();
  return REC_OK;
}

/* A gradient that vanishes at the start shows no minimum: the model may be saturated there, or on a
 * saddle. The sign is a field that has not moved, beside data that it does not explain. */
static bool is_on_plateau(const struct minimiser *minimiser) {
  const struct posterior *posterior = minimiser->posterior;
  const struct iterate *now = &minimiser->now;
  const double prior_norm = sqrt(posterior->prior->field_variance * cells_of(posterior));
  const double explained_chi2 =
      now->gap > 0 ? 2 * posterior->term.observation.tally[CELL_OBSERVED] : 0;
  return !posterior->is_convex && now->field_norm < unmoved_share * prior_norm &&
         now->chi2 > explained_chi2;
}

rec_status solve_end(struct run *run, rec_stop stop, struct solution *solution) {
  struct minimiser *minimiser = run->minimiser;
  const struct posterior *posterior = minimiser->posterior;
  const double loop_seconds = omp_get_wtime() - run->loop_start;
  minimiser->method->finish(minimiser);
  judge(run); /* for its estimate, now that the norm is exact */
  if (stop != REC_STOP_CONVERGED && minimiser->method->salvage &&
      !(run->progress.estimated_error < error_worth_keeping)) {
    minimiser->method->salvage(minimiser);
    judge(run);
  }
  posterior_turn_field(posterior, posterior->field);
  update_progress(run);

  run->is_on_plateau =
      (stop == REC_STOP_CONVERGED || stop == REC_STOP_PRECISION_FLOOR) && is_on_plateau(minimiser);
  stop = run->is_on_plateau ? REC_STOP_FAILED : stop;
  minimiser->can_resume = stop != REC_STOP_FAILED;
  minimiser->decay = minimiser->method->repeats_decay ? stopping_decay(&run->stopping) : 0;

  const double unit = posterior->prior->field_unit;
  const double mean =
      given_mean(posterior) + minimiser->now.mean * posterior->prior->mean_unit * unit;
  *solution =
      (struct solution){.stop = stop,
                        .progress = run->progress,
                        .iteration_seconds = loop_seconds,
                        .offset = is_wiener(posterior) ? mean : given_mean(posterior),
                        .mean = mean,
                        .field_rms = minimiser->now.field_norm * unit / sqrt(cells_of(posterior))};
  return failure_status(&posterior->workspace->callers_failure);
}

void solve_snapshot(struct run *run, const struct snapshot *snapshot) {
  run->verdict =
      (rec_stop)snapshot_count(snapshot, "verdict", run->verdict, REC_STOP_PRECISION_FLOOR);
  run->progress.iteration =
      snapshot_count(snapshot, "iteration", run->progress.iteration, ANY_COUNT);
  stopping_snapshot(&run->stopping, snapshot);
  minimiser_snapshot(run->minimiser, snapshot, run->verdict == REC_STOP_NONE);
}
