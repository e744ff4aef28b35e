#ifndef OPT_STEP_H
#define OPT_STEP_H

#include <stdbool.h>

/* How an iteration of an optimiser ended. Unless a step was taken, the iterate has not moved. */
enum step_result {
  STEP_TAKEN,
  STEP_BLOCKED,    /* taken, but cut short by a place where the objective is not finite */
  STEP_NO_DESCENT, /* at the minimum, as far as rounding can tell */
  STEP_NOT_FINITE
};

static inline bool has_moved(enum step_result result) {
  return result == STEP_TAKEN || result == STEP_BLOCKED;
}

#endif
