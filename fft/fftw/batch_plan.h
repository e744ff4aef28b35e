/* One-dimensional transforms by FFTW, of a batch of lines that fits a thread's cache.
 *
 * FFTW is given only what its estimated plans do well: contiguous complex lines, from one place to
 * another. So the cells of a line are staged in the thread's own memory, and two real rows make one
 * complex line. No transform is normalised, each destroys its input, and threads may run one plan
 * at once. */
#ifndef FFT_FFTW_BATCH_PLAN_H
#define FFT_FFTW_BATCH_PLAN_H

#include "base/error.h"
#include "fft/fftw/packing.h"

#include <stdbool.h>

struct batch_plan {
  const struct packing_loops *loops;
  enum precision precision;
  int64_t length, batch;
  int64_t line_bytes, staged_spacing;
  void *plans[2][2]; /* forward and backward; of one line and of a batch */
};

/* Allocates nothing. */
void batch_plan_init(struct batch_plan *plan, enum precision precision,
                     enum instructions instructions, int64_t length, int64_t batch);

/* Of each thread's `stage`, which must be aligned to 64. */
int64_t batch_plan_stage_bytes(const struct batch_plan *plan);

/* What FFTW allocates for itself: to keep, and in each thread while it transforms. */
int64_t batch_plan_kept_bytes(const struct batch_plan *plan);
int64_t batch_plan_working_bytes(const struct batch_plan *plan);

/* Within planner_run, with its flags. It overwrites the stage, and an aligned batch of `lines`. */
rec_status batch_plan_create(struct batch_plan *plan, unsigned flags, char *stage, char *lines);
void batch_plan_destroy(struct batch_plan *plan);

/* Between up to a batch of lines that lie side by side, with cell j of all in line j of `cells`,
 * and their `modes`, one line straight after another. */
void batch_plan_columns(const struct batch_plan *plan, char *stage,
                        const struct run_of_lines *cells, const struct run_of_lines *modes,
                        bool backward);

/* Between up to two batches of real `rows`, and modes 0 to length / 2 of each. The rows follow one
 * another, with room for one more if they are odd in number. */
void batch_plan_rows(const struct batch_plan *plan, char *stage, const struct run_of_lines *rows,
                     const struct run_of_lines *halves, bool backward);

#endif
