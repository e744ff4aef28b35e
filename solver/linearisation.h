/* Poses the system of solver/gauss_newton.h for a nonlinear model, at the evaluator's iterate.
 *
 * Each datum is divided by a gain. For a pointwise map of the field alone, that is its slope, and
 * the system is then a Wiener filter's. Any other chain needs solver/tangent.h. */
#ifndef SOLVER_LINEARISATION_H
#define SOLVER_LINEARISATION_H

#include "solver/gauss_newton.h"

/* Each solve then overwrites the evaluator's direction, gradient and damping. */
void linearisation_plan(struct gauss_newton *newton, struct evaluator *evaluator);

#endif
