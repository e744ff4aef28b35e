/* What a kernel is: a function of one cell or one mode, compiled once for each precision. */
#ifndef ENGINE_KERNEL_H
#define ENGINE_KERNEL_H

#include "base/real.h"
#include "engine/call.h"

/* Element i of an operand. */
#define AT(name) (((real *)call->operand[OPERAND_##name])[i])
#define SCALE (((float *)call->operand[OPERAND_scales])[i])

/* `value` goes on to the transform, if one follows; each term is summed over the grid. */
struct outcome {
  real value;
  double term0, term1, term2, term3, term4, term5;
};

/* (s, u) M (s, u)', given the three products of s and u. */
INLINE real quadratic_form(const struct bound_call *call, real ss, real su, real uu) {
  return (real)call->of_ss * ss + 2 * (real)call->of_su * su + (real)call->of_uu * uu;
}

#endif
