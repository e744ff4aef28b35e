#include "model/extremes.h"

/* The gap to the next value, over the range of the others: for any value, and for one that this
 * many cells hold. It must also be far wider than the next gap, unlike those between integers. */
static const double wide_gap = 5;
static const double wide_gap_if_common = 0.2;
static const double common_cells = 10;
static const double over_next_gap = 10;

void extremes_begin(struct extremes *extremes) {
  *extremes = (struct extremes){0};
  for (int i = 0; i < VALUES_KEPT; i++) {
    extremes->outermost[LOW_END][i] = extremes->outermost[HIGH_END][i] = -INFINITY;
  }
}

static void add_at_end(double *outermost, double *cells, double value) {
  *cells = value > outermost[0] ? 1 : *cells + (value == outermost[0]);
  for (int i = 0; i < VALUES_KEPT && value != outermost[i]; i++) {
    const double displaced = fmin(outermost[i], value);
    outermost[i] = fmax(outermost[i], value);
    value = displaced;
  }
}

void extremes_add(struct extremes *extremes, double value) {
  add_at_end(extremes->outermost[LOW_END], &extremes->cells[LOW_END], -value);
  add_at_end(extremes->outermost[HIGH_END], &extremes->cells[HIGH_END], value);
}

/* Each rank offers its furthest value that has not been taken yet. */
void extremes_join_ranks(struct extremes *extremes, struct engine *engine) {
  const struct extremes own = *extremes;
  int taken[2] = {0, 0};
  for (int i = 0; i < VALUES_KEPT; i++) {
    double offers[] = {own.outermost[LOW_END][taken[LOW_END]],
                       own.outermost[HIGH_END][taken[HIGH_END]]};
    engine_reduce(engine, offers, 2, 0);
    for (int end = LOW_END; end <= HIGH_END; end++) {
      extremes->outermost[end][i] = offers[end];
      taken[end] += own.outermost[end][taken[end]] == offers[end];
    }
  }
  for (int end = LOW_END; end <= HIGH_END; end++) {
    extremes->cells[end] *= own.outermost[end][0] == extremes->outermost[end][0];
  }
  engine_reduce(engine, extremes->cells, 2, 2);
}

bool find_lone_value(const struct extremes *extremes, int end, struct lone_value *lone) {
  const double *outermost = extremes->outermost[end];
  const double sign = end == LOW_END ? -1 : 1;
  *lone = (struct lone_value){sign * outermost[0], extremes->cells[end], sign * outermost[1]};
  const double range = outermost[1] + extremes->outermost[!end][1];
  if (!(range > 0)) {
    return false;
  }
  const double gap = outermost[0] - outermost[1];
  return gap > (lone->cells >= common_cells ? wide_gap_if_common : wide_gap) * range &&
         gap > over_next_gap * (outermost[1] - outermost[2]);
}
