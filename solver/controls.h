/* How the caller steers and watches the work. */
#ifndef SOLVER_CONTROLS_H
#define SOLVER_CONTROLS_H

#include "engine/engine.h"

enum part {
  PART_FIT,
  PART_FIT_SOLVE,
  PART_SOLVE,
  PART_SAMPLES,
  PART_DRAW,
  PART_COVARIANCE,
  PART_JOINT_FIT,
  PART_CHAIN_FIT,
  PART_COUNT
};

/* After a failure the work must end, as if cancelled. */
struct checkpointer {
  /* Loads a part of the checkpoint being resumed, the first time that it is asked for. */
  bool (*restore)(struct checkpointer *checkpointer, enum part part);
  /* After each iteration: writes a checkpoint if one is due, or if `must`. */
  void (*save)(struct checkpointer *checkpointer, rec_phase phase, bool must);
  struct failure failure;
};

static inline bool restores(struct checkpointer *checkpointer, enum part part) {
  return checkpointer && checkpointer->restore(checkpointer, part);
}

static inline bool has_failed(const struct checkpointer *checkpointer) {
  return checkpointer && checkpointer->failure.status != REC_OK;
}

static inline rec_status checkpointer_status(const struct checkpointer *checkpointer) {
  return checkpointer ? failure_status(&checkpointer->failure) : REC_OK;
}

struct controls {
  double tolerance;
  int64_t max_iterations;
  bool warm_start;
  rec_phase phase;
  double start_time; /* by omp_get_wtime */
  rec_progress_callback callback;
  void *context;
  struct checkpointer *checkpointer; /* or NULL */
  bool ends_work;                    /* so that its end is worth a checkpoint */
  bool can_turn_to_double;           /* from mixed precision, by stopping at the floor */
  double least_norm; /* that the tolerance is a share of, where the field has less */
};

/* Tells the caller of the progress, and asks whether to go on. */
static inline bool is_cancelled(struct engine *engine, const struct controls *controls,
                                const rec_progress *progress) {
  double cancel = controls->callback && engine->failure.status == REC_OK &&
                  controls->callback(controls->context, progress);
  engine_reduce(engine, &cancel, 1, 0);
  return cancel > 0;
}

#endif
