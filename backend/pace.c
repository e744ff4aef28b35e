#include "backend/pace.h"

#include <math.h>
#include <stdbool.h>

static const double time_to_wake = 3e-4; /* of a sleeping thread, on an idle machine */
static const double most_loss = 5e-3;    /* one or two time slices */
static const double shortest_rest = 0.05;
static const double longest_rest = 2;

int pace_threads(const struct pace *pace, int most, double now) {
  return now < pace->until && pace->limit < most ? pace->limit : most;
}

void pace_record(struct pace *pace, int threads, double start, double end, double work) {
  const double waiting = fmax(end - start - work - time_to_wake, 0);
  pace->loss = fmax(pace->loss + waiting - work, 0);
  if (pace->loss > most_loss) {
    const bool is_still_busy = start < pace->until + pace->rest;
    const double rest = is_still_busy ? fmin(4 * pace->rest, longest_rest) : shortest_rest;
    *pace = (struct pace){threads / 2, end + rest, rest, 0};
  }
}
