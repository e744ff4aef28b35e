#include "inference/inner_solve.h"

#include <omp.h>

static void tell_progress(struct inner_solver *solver) {
  struct engine *engine = engine_of_posterior(solver->posterior);
  struct checkpointer *checkpointer = solver->controls->checkpointer;
  rec_progress *progress = &solver->progress;
  progress->iteration++;
  progress->ffts = engine->ffts;
  progress->seconds = omp_get_wtime() - solver->controls->start_time;
  progress->chi2 = solver->minimiser->now.chi2;
  progress->gap = solver->minimiser->now.gap;
  progress->estimated_error = INFINITY;
  progress->phase = REC_PHASE_FIT;
  solver->is_cancelled = is_cancelled(engine, solver->controls, progress);
  if (checkpointer) {
    checkpointer->save(checkpointer, REC_PHASE_FIT, solver->is_cancelled);
    solver->is_cancelled |= has_failed(checkpointer);
  }
}

/* The gain in the last few steps stands for what is left. */
bool inner_solve(struct inner_solver *solver, bool resume, struct inner_goal goal) {
  struct minimiser *minimiser = solver->minimiser;
  struct checkpointer *checkpointer = solver->controls->checkpointer;
  minimiser_start(minimiser, solver->posterior, resume, solver->controls->tolerance);
  solver->steps = 0;
  restores(checkpointer, PART_FIT_SOLVE);
  solver->is_cancelled |= has_failed(checkpointer);
  while (solver->steps < goal.most_steps && !solver->is_cancelled) {
    const double dual = minimiser->now.dual;
    double *oldest = &solver->duals[solver->steps % DUALS_KEPT];
    const double left =
        fmin(minimiser->now.gap, solver->steps >= DUALS_KEPT ? dual - *oldest : INFINITY);
    *oldest = dual;
    solver->steps++;
    if (left <= goal.accuracy + goal.share * dual ||
        minimiser->method->iterate(minimiser) != STEP_TAKEN) {
      return true;
    }
    tell_progress(solver);
  }
  return solver->is_cancelled;
}

void inner_solver_snapshot(struct inner_solver *solver, const struct snapshot *snapshot) {
  solver->progress.iteration =
      snapshot_count(snapshot, "iteration", solver->progress.iteration, ANY_COUNT);
  solver->steps = snapshot_count(snapshot, "steps", solver->steps, ANY_COUNT);
  snapshot_array(snapshot, "duals", solver->duals, COUNT_OF(solver->duals));
  minimiser_snapshot(solver->minimiser, snapshot, true);
}
