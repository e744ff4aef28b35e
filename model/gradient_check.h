/* A nonlinear model's adjoint gradient against finite differences. */
#ifndef MODEL_GRADIENT_CHECK_H
#define MODEL_GRADIENT_CHECK_H

#include "model/evaluator.h"

struct gradient_check {
  struct evaluator evaluator;
  struct vector *x, *direction, *gradient;
};

void gradient_check_plan(struct gradient_check *check, struct posterior *posterior);

/* The relative difference in the likelihood's slope along a few directions, at a small draw from
 * the prior. The posterior must be prepared. */
rec_status gradient_check_run(struct gradient_check *check, uint64_t seed, double *error);

#endif
