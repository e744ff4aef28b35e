#include "opt/cg.h"

#include <math.h>

enum step_result cg_find_step(struct cg *cg) {
  const struct cg_system *system = &cg->system;
  const double rho = system->precondition(system->context);
  if (!(rho > 0 && isfinite(rho))) {
    return isfinite(rho) ? STEP_NO_DESCENT : STEP_NOT_FINITE;
  }
  /* r' p equals rho but for rounding, which in M can be enough to make a step by rho diverge. */
  const double beta = cg->rho > 0 ? rho / cg->rho : 0;
  double slope = 0;
  const double curvature = system->update_direction(system->context, beta, &slope);
  if (!(curvature > 0 && isfinite(curvature))) {
    return isfinite(curvature) ? STEP_NO_DESCENT : STEP_NOT_FINITE;
  }
  cg->alpha = slope / curvature;
  cg->rho = rho;
  cg->least_rho = beta > 0 && cg->least_rho > 0 ? 1 / (1 / cg->least_rho + 1 / rho) : rho;
  return STEP_TAKEN;
}

void cg_take_step(const struct cg *cg) { cg->system.advance(cg->system.context, cg->alpha); }

enum step_result cg_iterate(struct cg *cg) {
  const enum step_result result = cg_find_step(cg);
  if (result == STEP_TAKEN) {
    cg_take_step(cg);
  }
  return result;
}
