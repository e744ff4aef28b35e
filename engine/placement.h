/* Where each buffer of a run on a GPU lives, under a budget. Planning needs no GPU.
 *
 * The device always holds the transform buffer, cuFFT's work area, the tables, and whatever points
 * need. Then come as many vectors as fit, the busiest first. The rest stay on the host, and pass
 * through two slots. */
#ifndef ENGINE_PLACEMENT_H
#define ENGINE_PLACEMENT_H

#include "base/arena.h"
#include "engine/gpu.h"
#include "engine/settings.h"

enum { SLOTS = 2, MOST_VECTORS_IN_A_PASS = 103, SLOT_ALIGNMENT = 16 };

struct placement {
  const struct grid *grid;
  const struct engine_settings *settings;
  struct arena arena; /* on the device; over the budget only if it is the smallest possible */
  int64_t batches;    /* of planes and of columns, or 1 to transform the grid at once */
  int64_t work_bytes; /* negative if cuFFT can plan nothing */
  int64_t slot_bytes, pinned_bytes, streamed_bytes, resident_bytes;
  int64_t zeros_offset; /* what lies before is scratch, left unset for compute-sanitizer to watch */
  int64_t threads;      /* of a launch: a power of two */
  int64_t partial_count; /* doubles, in which each thread leaves its sums */
  void *buffer, *work, *partials, *totals, *slots[SLOTS];
};

/* `grid` and `settings` must be set. Adds what the host must hold besides vectors to `host`. */
void placement_plan(struct placement *placement, struct vector *vectors, int count,
                    struct arena *host);

#endif
