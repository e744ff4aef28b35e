#include "opt/cg.h"

#include <math.h>

enum step_result cg_iterate(struct cg *cg) {
  const struct cg_system *system = &cg->system;
  const double rho = system->precondition(system->context);
  if (!(rho > 0 && isfinite(rho))) {
    return isfinite(rho) ? STEP_NO_DESCENT : STEP_NOT_FINITE;
  }
  /* r' p equals rho but for rounding, which in M can be enough to make a step by rho diverge. */
  double slope = 0;
  const double curvature =
      system->update_direction(system->context, cg->rho > 0 ? rho / cg->rho : 0, &slope);
  if (!(curvature > 0 && isfinite(curvature))) {
    return isfinite(curvature) ? STEP_NO_DESCENT : STEP_NOT_FINITE;
  }
  system->advance(system->context, slope / curvature);
  cg->rho = rho;
  return STEP_TAKEN;
}
