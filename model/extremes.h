/* The lowest and highest values of the data, among which a fill value stands out. */
#ifndef MODEL_EXTREMES_H
#define MODEL_EXTREMES_H

#include "engine/engine.h"

enum { LOW_END, HIGH_END, VALUES_KEPT = 4 };

/* The outermost distinct values, the furthest first, negated at the low end; -infinity for none. */
struct extremes {
  double outermost[2][VALUES_KEPT];
  double cells[2][VALUES_KEPT]; /* that hold each but the last */
};

void extremes_begin(struct extremes *extremes);

/* Whether a value would change them, which is seldom. */
static inline bool is_extreme(const struct extremes *extremes, double value) {
  return isgreater(value, extremes->outermost[HIGH_END][VALUES_KEPT - 1]) |
         isgreater(-value, extremes->outermost[LOW_END][VALUES_KEPT - 1]);
}

void extremes_add(struct extremes *extremes, double value);
void extremes_join_ranks(struct extremes *extremes, struct engine *engine);

/* The highest less the lowest; -infinity with no values. */
static inline double extremes_range(const struct extremes *extremes) {
  return extremes->outermost[HIGH_END][0] + extremes->outermost[LOW_END][0];
}

struct lone_value {
  double value, cells;
  double nearest; /* of the other values */
};

/* Whether the last value at one end, or the last but one, lies too far from those within to be a
 * measurement. */
bool find_lone_value(const struct extremes *extremes, int end, struct lone_value *lone);

#endif
