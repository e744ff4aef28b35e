#include "base/pace.h"

#include <math.h>

static const double time_to_wake = 3e-4; /* of a sleeping thread, on an idle machine */
static const double most_loss = 5e-3;    /* one or two time slices */

/* The first rest is short, since a new thread often starts on its parent's core and must move. */
static const double shortest_rest = 0.01;
static const double longest_rest = 2;
static const double growth_of_rest = 20;
static const double probation = 0.1; /* after a rest, in which more loss means a longer one */

struct pace pace_begin(bool machine_is_full, double now) {
  const double rest = machine_is_full ? growth_of_rest * shortest_rest : 0;
  return (struct pace){1, now + rest, rest, 0};
}

int pace_threads(const struct pace *pace, int most, double now) {
  return now < pace->until && pace->limit < most ? pace->limit : most;
}

void pace_record(struct pace *pace, int threads, double start, double end, double work) {
  const double waiting = fmax(end - start - work - time_to_wake, 0);
  pace->loss = fmax(pace->loss + waiting - work, 0);
  if (pace->loss > most_loss) {
    const bool is_still_busy = pace->rest > 0 && start < pace->until + probation;
    const double rest =
        is_still_busy ? fmin(growth_of_rest * pace->rest, longest_rest) : shortest_rest;
    *pace = (struct pace){threads / 2, end + rest, rest, 0};
  }
}
