/* The constants are empirical. */
#include "solver/gravity/continuation.h"

static const double first_depth = 0.3;
static const double weight_factor = 1.5;

/* A stage ends once the steps change the field by this share of it at most, or after so many. One
 * short step proves little, so each earlier one counts too, by a factor less for each since. */
static const double settled_change = 0.03;
static const double fading = 0.5;
enum { LONGEST_STAGE = 20 };

struct continuation continuation_start(double depth) {
  return (struct continuation){.weight = depth > first_depth ? first_depth / depth : 1};
}

bool continuation_advance(struct continuation *own, const struct iterate *now) {
  own->recent_step = fmax(now->step, fading * own->recent_step);
  if (++own->stage_steps < LONGEST_STAGE && own->recent_step > settled_change * now->field_norm) {
    return false;
  }
  own->stage_steps = 0;
  own->weight = fmin(weight_factor * own->weight, 1);
  return true;
}

void continuation_snapshot(struct continuation *own, const struct snapshot *snapshot) {
  SNAPSHOT_NUMBERS(snapshot, "continuation", &own->weight, &own->recent_step);
  own->stage_steps = snapshot_count(snapshot, "stage_steps", own->stage_steps, ANY_COUNT);
}
