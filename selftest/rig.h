/* Runs each of an engine's operations on fixed inputs, and keeps all that comes out. Engines order
 * their modes differently, so those are made from cells and turned back into cells. */
#ifndef SELFTEST_RIG_H
#define SELFTEST_RIG_H

#include "engine/workspace.h"
#include "kernels/list.h"

enum { TRIAL_DOTS = KERNEL_COUNT, TRIAL_COMBINE, TRIAL_COUNT };

const char *trial_name(int trial);

enum { MOST_FLOAT_OPERANDS = 6, MOST_MODE_OPERANDS = 4 };

struct rig {
  struct workspace workspace;
  struct vector *tables[MOST_TABLES_READ], *cells[MOST_OPERANDS], *modes[MOST_MODE_OPERANDS];
  struct vector *floats[MOST_FLOAT_OPERANDS], *spare;
};

/* For a grid of one block at most. The rig must not move, and must be closed. */
void rig_plan(struct rig *rig, const struct grid *grid, const struct engine_settings *settings);
rec_status rig_open(struct rig *rig);
void rig_close(struct rig *rig);

/* Numbers of a size near 1. A kernel of a family may leave an operand alone, which then holds
 * UNTOUCHED on the CPU, and anything if it is streamed. */
struct evidence {
  int64_t count;
  double *values;
};
enum { UNTOUCHED = -77 };

/* `values` needs room for this many. */
int64_t evidence_room(const struct grid *grid);

rec_status rig_run(struct rig *rig, int trial, struct evidence *evidence);

#endif
