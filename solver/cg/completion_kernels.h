/* The cells and modes of solver/cg/completion.h. `least` is n, `completed` is e, and the residual
 * is r = P e - V u. */
#ifndef SOLVER_CG_COMPLETION_KERNELS_H
#define SOLVER_CG_COMPLETION_KERNELS_H

#include "engine/kernel.h"

/* Two variances that differ by this share were the same before they were rounded. */
#define SAME_NOISE ((real)1e-15)

/* N - n in an observed cell, and 0 elsewhere. */
INLINE real excess_noise(real noise, real least) {
  return noise - least > SAME_NOISE * least ? noise - least : 0;
}

/* The preconditioner (1 / n + V)^-1, over n. It is 0 where e is known, since N = n there. */
INLINE real freedom(real noise, real least) {
  return noise > 0 ? excess_noise(noise, least) / larger(noise, least) : 1;
}

/* Observed cells that are quieter than n should be. */
CELL_KERNEL(count_quieter, READS(noise), SCALARS(least), SUMS(cells)) {
  term->cells = ((arg->noise[i] > 0) & (arg->noise[i] < arg->least * (1 - SAME_NOISE))) ? 1 : 0;
  return 0;
}

/* P = (C + n)^-1. A free mean has no prior, so `at_zero` is then 0, and otherwise 1. */
MODE_KERNEL(apply_precision, TABLES(response, root), SCALARS(least, at_zero),
            SUMS(p_precision_p, field_squares, whitened_squares)) {
  const real response = arg->response[entry];
  const real at_zero = arg->at_zero; /* GCC does not vectorise a load in a branch */
  const real y = (is_zero_mode ? at_zero : 1) * value / (response * response + arg->least);
  const real white = response * y;
  term->p_precision_p = product(value, y);
  term->field_squares = product(arg->root[entry] * white, arg->root[entry] * white);
  term->whitened_squares = product(white, white);
  return y;
}

/* S B P e, which never forms the large y. */
MODE_KERNEL(field_of_completed, TABLES(response, root), SCALARS(least, at_zero)) {
  const real response = arg->response[entry];
  const real at_zero = arg->at_zero;
  return (is_zero_mode ? at_zero : 1) * value *
         (arg->root[entry] * response / (response * response + arg->least));
}

/* From y and its residual, with `value` = C y: e = r + (C + n) y, and V u = y. Passes on e. */
CELL_KERNEL(complete_data, READS(noise), UPDATES(completed, residual), SCALARS(least, shift),
            SUMS(e, u_v_u)) {
  const real y = arg->completed[i];
  const real e = (arg->noise[i] > 0 ? arg->residual[i] - arg->shift : 0) + value + arg->least * y;
  arg->completed[i] = e;
  arg->residual[i] = -y;
  term->e = e;
  term->u_v_u = product(excess_noise(arg->noise[i], arg->least) * y, y);
  return e;
}

/* p = of_residual Z r + keep p, for the preconditioner Z. Passes on p. */
CELL_KERNEL(completion_direction, READS(noise, residual), UPDATES(direction),
            SCALARS(least, of_residual, keep), SUMS(p, p_r, p_v_p)) {
  const real noise = arg->noise[i];
  const real r = arg->residual[i];
  const real p = arg->of_residual * arg->least * freedom(noise, arg->least) * r +
                 arg->keep * arg->direction[i];
  arg->direction[i] = p;
  term->p = p;
  term->p_r = product(p, r);
  term->p_v_p = product(p, p * reciprocal(excess_noise(noise, arg->least)));
  return p;
}

/* e -= step p and r -= step (P p + V p), where `value` is P p and `moves` is 1. With 0 for that,
 * and -1 for the step, it adds `value` to r. The gap is r' (1 / (1 + n) + V)^-1 r. */
CELL_KERNEL(completion_step, READS(noise, direction), UPDATES(completed, residual),
            SCALARS(least, step, moves), SUMS(r_z, gap)) {
  const real noise = arg->noise[i];
  const real excess = excess_noise(noise, arg->least);
  const real p = arg->moves * arg->direction[i];
  const real r = arg->residual[i] - arg->step * (value + p * reciprocal(excess));
  const real widest = 1 + arg->least;
  arg->completed[i] -= arg->step * p;
  arg->residual[i] = r;
  term->r_z = product(r, arg->least * freedom(noise, arg->least) * r);
  term->gap = product(r, r * widest * (noise > 0 ? excess / (excess + widest) : 1));
  return 0;
}

/* Where `value` is y = P e. The misfit of an observed cell is N y - (N - n) r. In a hole r is y,
 * and takes that value if `refreshes` is 1. */
CELL_KERNEL(measure_completion, READS(noise), UPDATES(residual), SCALARS(least, refreshes),
            SUMS(misfit)) {
  const real noise = arg->noise[i];
  const real r = arg->residual[i];
  const real misfit = noise * value - excess_noise(noise, arg->least) * r;
  arg->residual[i] = ((noise > 0) | (arg->refreshes == 0)) ? r : value;
  term->misfit = product(misfit, misfit * reciprocal(noise));
  return 0;
}

/* Back to y, which is `value`, and its residual. */
CELL_KERNEL(leave_completion, READS(noise), WRITES(solution), UPDATES(residual), SCALARS(least)) {
  arg->solution[i] = value;
  arg->residual[i] *= -excess_noise(arg->noise[i], arg->least);
  return 0;
}

/* d = e + u, where u = (N - n) (y - r) and `value` is y. */
CELL_KERNEL(recover_data, READS(noise, completed), UPDATES(residual), SCALARS(least, mean)) {
  const real u = excess_noise(arg->noise[i], arg->least) * (value - arg->residual[i]);
  arg->residual[i] = arg->noise[i] > 0 ? arg->completed[i] + u + arg->mean : 0;
  return 0;
}

#define COMPLETION_KERNELS(CELL, MODE)                                                             \
  CELL(count_quieter)                                                                              \
  MODE(apply_precision)                                                                            \
  MODE(field_of_completed)                                                                         \
  CELL(complete_data)                                                                              \
  CELL(completion_direction)                                                                       \
  CELL(completion_step)                                                                            \
  CELL(measure_completion)                                                                         \
  CELL(leave_completion)                                                                           \
  CELL(recover_data)

#endif
