#include "solver/joint/methods.h"

#include "solver/joint/dual.h"
#include "solver/joint/newton.h"
#include "solver/joint/primal.h"

/* With more channels than latent fields, some combinations of the data hold only noise. Filling a
 * hole leaks signal into those, which spoils the dual's preconditioner. */
const struct method *joint_method_for(const struct joint_layout *layout) {
  bool has_operator = false;
  for (int i = 0; i < layout->set_count; i++) {
    has_operator |= layout->sets[i].operator_length > 0;
  }
  if (!layout->is_linear) {
    return &joint_newton_method;
  }
  return has_operator || layout->channels > layout->latents ? &joint_primal_method
                                                            : &joint_dual_method;
}
