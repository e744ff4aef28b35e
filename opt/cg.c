#include "opt/cg.h"

#include <math.h>

/* e' A e is an integral over the spectrum of M A. The Gauss-Radau rule, with a node below that
 * spectrum, bounds it from above. If it is not positive, the node was not below after all. */
static double next_radau(const struct cg *cg, double beta) {
  const double node = cg->least_eigenvalue;
  if (!(node > 0) || (beta > 0 && isinf(cg->radau))) {
    return INFINITY;
  }
  const double before_step = beta > 0 ? cg->radau / (node * cg->radau + beta) : 1 / node;
  return before_step > cg->alpha ? before_step - cg->alpha : INFINITY;
}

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
  cg->radau = next_radau(cg, beta);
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

double cg_error_bound(const struct cg *cg) { return cg->rho > 0 ? cg->radau * cg->rho : INFINITY; }
