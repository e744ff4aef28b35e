#include "setup/method_choice.h"

#include "solver/gauss_newton.h"

/* With one minimum, a pointwise map and no instrument, Gauss-Newton steps are cheap and safe from
 * the start. Otherwise L-BFGS turns to them if it needs to. `--history` is taken to ask for L-BFGS.
 */
static bool wants_newton(const struct options *options, const struct model *model,
                         enum method_choice choice) {
  return choice == METHOD_NEWTON ||
         (choice == METHOD_AUTO && options->history == AUTOMATIC && is_convex(model));
}

const struct method *choose_method(const struct request *request, const struct options *options,
                                   const struct model *model, enum method_choice choice) {
  const bool avoids_lbfgs =
      is_linear(model) ? choice < METHOD_LBFGS : wants_newton(options, model, choice);
  const bool allows_data_space = avoids_lbfgs && !has_initial_field(request);
  int i = 0;
  while (!method_at(i)->suits(model) || (method_at(i)->in_data_space && !allows_data_space)) {
    i++;
  }
  return avoids_lbfgs && method_at(i) == &nonlinear_method ? &gauss_newton_method : method_at(i);
}
