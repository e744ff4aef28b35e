/* The constants are empirical. */
#include "solver/gravity/continuation.h"

static const double first_depth = 0.3;
static const double weight_factor = 1.5;

/* A stage ends with a step that changes the field by this share of it at most, or after so many. */
static const double settled_change = 0.03;
enum { LONGEST_STAGE = 20 };

double first_weight(double depth) { return depth > first_depth ? first_depth / depth : 1; }

double next_weight(double weight, const struct iterate *now, int64_t *stage_steps) {
  if (++*stage_steps < LONGEST_STAGE && now->step > settled_change * now->field_norm) {
    return weight;
  }
  *stage_steps = 0;
  return fmin(weight_factor * weight, 1);
}
