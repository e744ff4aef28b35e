#include "setup/padding.h"

/* Past a few correlation lengths, or a share of the side, more padding no longer lowers the error.
 */
enum { CORRELATION_LENGTHS = 4, LEAST_CELLS = 8 };
static const double largest_share = 0.25;

/* Shear and velocities also show the field far outside the window. */
static const double share_if_far_reaching = 0.5;

static int64_t to_quick_side(int64_t side, int64_t padding) {
  while (!is_quick_side(side + padding)) {
    padding++;
  }
  return side > 1 ? padding : 0;
}

int64_t most_padding(const struct grid *window, int axis, enum response response) {
  const int64_t side = window->shape[axis];
  const bool reaches_far = is_spin_two(response) || response == RESPONSE_VELOCITY;
  const double share = reaches_far ? share_if_far_reaching : largest_share;
  return to_quick_side(side, greatest((int64_t)(share * (double)side), LEAST_CELLS));
}

int64_t padding_for(const struct grid *window, int axis, const struct edge_jump *jump) {
  if (jump->periodicity == PERIODIC) {
    return 0;
  }
  const int64_t most = most_padding(window, axis, RESPONSE_SCALAR);
  const int64_t needed = greatest(CORRELATION_LENGTHS * jump->correlation_length, LEAST_CELLS);
  return jump->correlation_length > 0 ? least(to_quick_side(window->shape[axis], needed), most)
                                      : most;
}
