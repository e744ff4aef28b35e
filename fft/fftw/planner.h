/* FFTW's planner, which the whole process shares, the host program included. */
#ifndef FFT_FFTW_PLANNER_H
#define FFT_FFTW_PLANNER_H

#include "base/error.h"
#include "base/variants.h"

#include <stdbool.h>

/* Calls FFTW's function of that name in either precision. Its result must have one type in both. */
#define IN_PRECISION(precision, name, ...)                                                         \
  ((precision) == PRECISION_SINGLE ? fftwf_##name(__VA_ARGS__) : fftw_##name(__VA_ARGS__))

/* Around any call of FFTW but those that execute a plan, which alone are thread-safe. */
void planner_lock(void);
void planner_unlock(void);

struct planner {
  enum precision precision;
  const char *wisdom; /* the file that keeps measured plans; NULL to estimate them */
  bool saves_wisdom;
};

/* What planner_run allocates, besides the plans. */
int64_t planner_bytes(const struct planner *planner);

/* Calls `make_plans` with the lock held, and with the flags to plan with. The plans are for one
 * thread. With a file, the planner meanwhile knows only what that holds. */
rec_status planner_run(const struct planner *planner,
                       rec_status (*make_plans)(void *context, unsigned flags), void *context);

#endif
