#include "fft/fftw/batch_plan.h"

#include "base/grid.h"
#include "fft/fftw/planner.h"

#include <fftw3.h>
#include <string.h>

/* An array must have the alignment that its plan saw, modulo this. */
enum { FFTW_ALIGNMENT = 16 };

/* Bounds on what FFTW was measured to allocate. Twiddle factors take up to a line for each
 * direction, and a buffer one more. For a prime factor each plan keeps tables of a convolution of
 * twice its size, and works in a buffer of that. The buffer is allocated afresh for each transform,
 * and the heap does not always reuse the last: up to five were seen in a thread, and eight are
 * allowed. */
enum { KEPT_LINES = 2, WORKING_LINES = 1, KEPT_PER_PRIME = 4, WORKING_PER_PRIME = 2 * 8 };

/* FFTW's buffered transforms copy up to 2^16 reals at once. */
enum { BUFFERED_BYTES = 1 << 19 };

void batch_plan_init(struct batch_plan *plan, enum precision precision,
                     enum instructions instructions, int64_t length, int64_t batch) {
  const int64_t bytes = 2 * real_bytes_of(precision) * length;
  const int64_t spacing =
      bytes > CACHE_LINE ? odd_multiple(bytes, CACHE_LINE) : round_up(bytes, FFTW_ALIGNMENT);
  *plan = (struct batch_plan){packing_loops_for(precision, instructions),
                              precision,
                              length,
                              batch,
                              .line_bytes = bytes,
                              .staged_spacing = spacing};
}

static int64_t staged_bytes(const struct batch_plan *plan) {
  return plan->batch * plan->staged_spacing;
}

/* Only lines of an odd number of complex floats can lose the alignment, and need a second place. */
int64_t batch_plan_stage_bytes(const struct batch_plan *plan) {
  return (plan->line_bytes % FFTW_ALIGNMENT ? 2 : 1) * staged_bytes(plan);
}

static int64_t largest_prime_factor(int64_t length) {
  for (int64_t factor = 2; factor * factor <= length; factor++) {
    while (length % factor == 0 && length > factor) {
      length /= factor;
    }
  }
  return length;
}

static int64_t prime_bytes(const struct batch_plan *plan) {
  return plan->line_bytes / plan->length * largest_prime_factor(plan->length);
}

int64_t batch_plan_kept_bytes(const struct batch_plan *plan) {
  const int64_t plans = plan->batch > 1 ? 4 : 2;
  return KEPT_LINES * plan->line_bytes + plans * KEPT_PER_PRIME * prime_bytes(plan);
}

int64_t batch_plan_working_bytes(const struct batch_plan *plan) {
  return least(BUFFERED_BYTES, 2 * staged_bytes(plan)) + WORKING_LINES * plan->line_bytes +
         WORKING_PER_PRIME * prime_bytes(plan);
}

/* Forward from the stage to the lines, or backward from them. */
static void *create(const struct batch_plan *plan, unsigned flags, bool backward, int64_t count,
                    void *in, void *out) {
  const int64_t staged = plan->staged_spacing / (2 * real_bytes_of(plan->precision));
  const fftw_iodim64 line = {plan->length, 1, 1};
  const fftw_iodim64 batch = {count, backward ? plan->length : staged,
                              backward ? staged : plan->length};
  const int sign = backward ? FFTW_BACKWARD : FFTW_FORWARD;
  if (plan->precision == PRECISION_SINGLE) {
    return fftwf_plan_guru64_dft(1, &line, 1, &batch, in, out, sign, flags | FFTW_DESTROY_INPUT);
  }
  return fftw_plan_guru64_dft(1, &line, 1, &batch, in, out, sign, flags | FFTW_DESTROY_INPUT);
}

rec_status batch_plan_create(struct batch_plan *plan, unsigned flags, char *stage, char *lines) {
  for (int backward = 0; backward < 2; backward++) {
    for (int is_batch = 0; is_batch <= (plan->batch > 1); is_batch++) {
      plan->plans[backward][is_batch] = create(plan, flags, backward, is_batch ? plan->batch : 1,
                                               backward ? lines : stage, backward ? stage : lines);
      if (!plan->plans[backward][is_batch]) {
        return FAIL(REC_SYSTEM_FAILURE,
                    "FFTW cannot plan transforms of length %lld; link the standard FFTW 3 library, "
                    "or use --fft simd",
                    (long long)plan->length);
      }
    }
  }
  return REC_OK;
}

void batch_plan_destroy(struct batch_plan *plan) {
  planner_lock();
  for (int i = 0; i < 4; i++) {
    IN_PRECISION(plan->precision, destroy_plan, plan->plans[i / 2][i % 2]);
    plan->plans[i / 2][i % 2] = NULL;
  }
  planner_unlock();
}

/* A whole batch at once, and fewer lines one by one. */
static void execute(const struct batch_plan *plan, char *stage, const struct run_of_lines *lines,
                    bool backward) {
  const int64_t step = lines->count == plan->batch ? plan->batch : 1;
  for (int64_t i = 0; i < lines->count; i += step) {
    void *staged = stage + i * plan->staged_spacing;
    char *line = lines->first + i * plan->line_bytes;
    void *aligned = (uintptr_t)line % FFTW_ALIGNMENT ? stage + staged_bytes(plan) : line;
    if (aligned != line && backward) {
      memcpy(aligned, line, (size_t)(step * plan->line_bytes));
    }
    IN_PRECISION(plan->precision, execute_dft, plan->plans[backward][step > 1],
                 backward ? aligned : staged, backward ? staged : aligned);
    if (aligned != line && !backward) {
      memcpy(line, aligned, (size_t)(step * plan->line_bytes));
    }
  }
}

void batch_plan_columns(const struct batch_plan *plan, char *stage,
                        const struct run_of_lines *cells, const struct run_of_lines *modes,
                        bool backward) {
  const struct run_of_lines staged = {stage, plan->staged_spacing, modes->count};
  if (backward) {
    execute(plan, stage, modes, true);
    plan->loops->transpose(&staged, cells);
  } else {
    plan->loops->transpose(cells, &staged);
    execute(plan, stage, modes, false);
  }
}

/* The transform of a pair of rows takes their place. */
void batch_plan_rows(const struct batch_plan *plan, char *stage, const struct run_of_lines *rows,
                     const struct run_of_lines *halves, bool backward) {
  const struct run_of_lines pairs = {rows->first, plan->line_bytes, divide_up(rows->count, 2)};
  const struct run_of_lines staged = {stage, plan->staged_spacing, pairs.count};
  if (backward) {
    plan->loops->merge(halves, &pairs, plan->length);
    execute(plan, stage, &pairs, true);
    plan->loops->deinterleave(&staged, rows, plan->length);
  } else {
    plan->loops->interleave(rows, &staged, plan->length);
    execute(plan, stage, &pairs, false);
    plan->loops->separate(&pairs, halves, plan->length);
  }
}
