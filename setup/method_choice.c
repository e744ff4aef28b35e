#include "setup/method_choice.h"

/* For a nonlinear model, any flag that speaks of a method is taken to mean L-BFGS. */
const struct method *choose_method(const struct request *request, const struct options *options,
                                   const struct model *model, enum method_choice choice) {
  const bool allows_data_space =
      !has_initial_field(request) &&
      (is_linear(model) ? choice < METHOD_LBFGS
                        : choice == METHOD_AUTO && options->history == AUTOMATIC);
  int i = 0;
  while (!method_at(i)->suits(model) || (method_at(i)->in_data_space && !allows_data_space)) {
    i++;
  }
  return method_at(i);
}
