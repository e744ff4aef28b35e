/* How many threads a pass should use on a machine that others may be using too.
 *
 * A pass ends when its last thread does. If the system has given that thread's core to another
 * process, all wait for a time slice, which is far longer than most passes. So once waiting
 * outweighs working the threads are halved, and all are tried again after a growing rest. */
#ifndef BASE_PACE_H
#define BASE_PACE_H

#include <stdbool.h>

/* Times are in seconds. */
struct pace {
  int limit;    /* on the threads, during a rest */
  double until; /* the end of the rest */
  double rest;  /* its length */
  double loss;  /* waiting that no work has made up for */
};

/* On a machine that is full, a short run would not make up for the time that it took to find out.
 */
struct pace pace_begin(bool machine_is_full, double now);

int pace_threads(const struct pace *pace, int most, double now);

/* After a pass on several threads, the busiest of which had a core for the time `work`. */
void pace_record(struct pace *pace, int threads, double start, double end, double work);

#endif
