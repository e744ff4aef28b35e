#include "fft/fftw/planner.h"

#include "fft/fftw/wisdom.h"

#include <fftw3.h>
#include <pthread.h>
#include <stdlib.h>

/* For each of a grid's plans, which are at most 12. Only sides of many thousands take this long,
 * and they have two plans each. FFTW then falls back on its estimate. */
static const double seconds_to_measure = 1.5;

/* Measured: the pages of FFTW's code that are used, and its table of solvers. Measuring uses the
 * rest of the code, and remembers every part of a plan that it tries. */
enum { BYTES_TO_ESTIMATE = 2 << 20, BYTES_TO_MEASURE = 3 << 20 };

/* These are in FFTW's libraries for threads, which only a host program links. */
#pragma weak fftw_planner_nthreads
#pragma weak fftwf_planner_nthreads
#pragma weak fftw_plan_with_nthreads
#pragma weak fftwf_plan_with_nthreads

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void planner_lock(void) { pthread_mutex_lock(&lock); }
void planner_unlock(void) { pthread_mutex_unlock(&lock); }

/* A forked child must not inherit the lock from a thread that it lacks. */
__attribute__((constructor)) static void guard_planner_across_forks(void) {
  pthread_atfork(planner_lock, planner_unlock, planner_unlock);
}

int64_t planner_bytes(const struct planner *planner) {
  return planner->wisdom ? BYTES_TO_MEASURE + WISDOM_COPIES * MOST_WISDOM_BYTES : BYTES_TO_ESTIMATE;
}

static int threads_of_host(enum precision precision) {
  int (*const threads)(void) =
      precision == PRECISION_SINGLE ? fftwf_planner_nthreads : fftw_planner_nthreads;
  return threads ? threads() : 1;
}

/* Returns NULL if there is no memory. */
static char *export_wisdom(enum precision precision) {
  return IN_PRECISION(precision, export_wisdom_to_string, );
}

/* FFTW cannot tell its time limit, so that goes back to its default. */
static rec_status measure(const struct planner *planner,
                          rec_status (*make_plans)(void *context, unsigned flags), void *context) {
  const enum precision precision = planner->precision;
  struct wisdom_file file = {.path = planner->wisdom};
  char *blank = export_wisdom(precision);
  rec_status status = blank ? wisdom_read(&file, blank) : NO_MEMORY("FFTW's wisdom");
  if (status == REC_OK && file.own &&
      !IN_PRECISION(precision, import_wisdom_from_string, file.own)) {
    status = wisdom_refuse_damaged(&file);
  }
  if (status == REC_OK) {
    IN_PRECISION(precision, set_timelimit, seconds_to_measure);
    status = make_plans(context, FFTW_MEASURE);
    IN_PRECISION(precision, set_timelimit, FFTW_NO_TIMELIMIT);
  }
  if (status == REC_OK && planner->saves_wisdom) {
    char *learnt = export_wisdom(precision);
    status = learnt ? wisdom_write(&file, learnt) : NO_MEMORY("FFTW's wisdom");
    free(learnt);
  }
  free(blank);
  free(file.text);
  return status;
}

/* The wisdom of the file is kept apart from the process's own. An estimate takes a measured plan if
 * it finds one, so later runs without the file would otherwise round differently. */
static rec_status measure_apart(const struct planner *planner,
                                rec_status (*make_plans)(void *context, unsigned flags),
                                void *context) {
  char *wisdom_of_host = export_wisdom(planner->precision);
  if (!wisdom_of_host) {
    return NO_MEMORY("FFTW's wisdom");
  }
  IN_PRECISION(planner->precision, forget_wisdom, );
  const rec_status status = measure(planner, make_plans, context);
  IN_PRECISION(planner->precision, forget_wisdom, );
  IN_PRECISION(planner->precision, import_wisdom_from_string, wisdom_of_host);
  free(wisdom_of_host);
  return status;
}

/* fftw_make_planner_thread_safe guards plans and not wisdom, so a run without a file leaves that
 * alone. */
rec_status planner_run(const struct planner *planner,
                       rec_status (*make_plans)(void *context, unsigned flags), void *context) {
  const enum precision precision = planner->precision;
  planner_lock();
  const int threads = threads_of_host(precision);
  if (threads > 1) {
    IN_PRECISION(precision, plan_with_nthreads, 1);
  }
  const rec_status status = planner->wisdom ? measure_apart(planner, make_plans, context)
                                            : make_plans(context, FFTW_ESTIMATE);
  if (threads > 1) {
    IN_PRECISION(precision, plan_with_nthreads, threads);
  }
  planner_unlock();
  return status;
}
