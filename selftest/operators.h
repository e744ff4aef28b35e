/* One check for every operator: each stage of each model's chain, with an instrument. */
#ifndef SELFTEST_OPERATORS_H
#define SELFTEST_OPERATORS_H

#include "selftest/kernels.h"

/* The largest over the operators; infinite for NaN. For the derivative T at a random point: */
struct operator_errors {
  double adjoint; /* |v . T u - u . T' v| over the sizes of v and T u */
  double tangent; /* T u against a central difference, relatively */
  int operators;
};

rec_status check_operators(const struct candidate *candidate, struct operator_errors *errors);

/* What rounding, and the step of a difference, can explain. */
static inline struct operator_errors operator_limits(enum precision precision) {
  return precision == PRECISION_SINGLE ? (struct operator_errors){1e-4, 3e-3, 0}
                                       : (struct operator_errors){1e-12, 1e-7, 0};
}

#endif
