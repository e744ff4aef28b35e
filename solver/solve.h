/* Minimises chi2 to a tolerance. */
#ifndef SOLVER_SOLVE_H
#define SOLVER_SOLVE_H

#include "solver/stopping.h"

enum part { PART_FIT, PART_FIT_SOLVE, PART_SOLVE, PART_SAMPLES, PART_DRAW, PART_COUNT };

/* Keeps checkpoints. After a failure the work must end, as if cancelled. */
struct keeper {
  /* Loads a part of the checkpoint being resumed, the first time that it is asked for. */
  bool (*restore)(struct keeper *keeper, enum part part);
  /* After each iteration: writes a checkpoint if one is due, or if `must`. */
  void (*keep)(struct keeper *keeper, rec_phase phase, bool must);
  struct failure failure;
};

static inline bool restores(struct keeper *keeper, enum part part) {
  return keeper && keeper->restore(keeper, part);
}

static inline bool has_failed(const struct keeper *keeper) {
  return keeper && keeper->failure.status != REC_OK;
}

static inline rec_status keeper_status(const struct keeper *keeper) {
  return keeper ? failure_status(&keeper->failure) : REC_OK;
}

struct controls {
  double tolerance;
  int64_t max_iterations;
  bool warm_start;
  rec_phase phase;
  double start_time; /* by omp_get_wtime */
  rec_progress_callback callback;
  void *context;
  struct keeper *keeper; /* or NULL */
  bool ends_work;        /* so that its end is worth a checkpoint */
};

struct solution {
  rec_stop stop;
  rec_progress progress;
  double iteration_seconds;
  double offset, mean, field_rms; /* in the user's units */
};

/* Part of solve_begin: takes in the data. */
rec_status read_problem(struct state *state, const struct problem *problem);

/* A solve in progress. */
struct run {
  struct state *state;
  const struct method *method;
  struct controls controls;
  struct stopping stopping;
  rec_progress progress;
  rec_stop verdict;   /* the reason to stop, if it would still hold for a resumed run */
  bool is_on_plateau; /* and so has failed, by solve_end */
  double loop_start;
};

/* The state's workspace and prior must be ready. `from_here` skips any continuation. */
rec_status solve_begin(struct run *run, struct state *state, const struct problem *problem,
                       const struct controls *controls, bool from_here);

/* The same, from zero, for data that are already in the workspace's `residual`. */
void solve_begin_again(struct run *run, struct state *state, const struct controls *controls);

/* Tells the caller of the progress, and asks whether to go on. */
bool is_cancelled(struct engine *engine, const struct controls *controls,
                  const rec_progress *progress);

/* Iterates until there is a reason to stop. */
rec_stop solve_iterate(struct run *run);

/* For another optimiser than ours: counts the step that the state has just taken, and judges it. */
rec_stop solve_count_step(struct run *run);

/* Leaves the field, less solution->offset and in units of prior.field_unit, in the workspace's
 * `direction`. */
rec_status solve_end(struct run *run, rec_stop stop, struct solution *solution);

#endif
