#include "solver/joint/methods.h"

#include "solver/gravity/joint.h"
#include "solver/joint/dual.h"
#include "solver/joint/newton.h"
#include "solver/joint/primal.h"

/* At points the dual takes far fewer iterations, but a factor that costs time and memory for each
 * datum. It pays for up to this many for each cell, and for a few in any case. Both are empirical.
 */
static const double most_data_in_a_cell = 0.5;
static const double few_data = 0x1p17;

/* With more channels than latent fields, some combinations of the data hold only noise. Filling a
 * hole leaks signal into those, which spoils the dual's preconditioner for grids. */
const struct method *joint_method_for(const struct joint_layout *layout, int64_t cells) {
  bool has_operator = false;
  int sets_at_points = 0;
  double data = 0;
  for (const struct set_layout *set = layout->sets; set < layout->sets + layout->set_count; set++) {
    has_operator |= set->operator_length > 0;
    sets_at_points += set->points.rows > 0;
    data += (double)set->points.rows * set->channels;
  }
  if (layout->sets->gravity.order > 0) {
    return &joint_gravity_method;
  }
  if (!layout->is_linear) {
    return &joint_newton_method;
  }
  const bool suits_dual = sets_at_points > 0
                              ? sets_at_points == layout->set_count &&
                                    data <= fmax(most_data_in_a_cell * (double)cells, few_data)
                              : !has_operator && layout->channels <= layout->latents;
  return suits_dual ? &joint_dual_method : &joint_primal_method;
}
