/* The cells and modes of Markov chains. */
#ifndef INFERENCE_MCMC_KERNELS_H
#define INFERENCE_MCMC_KERNELS_H

#include "base/real_math.h"
#include "engine/kernel.h"

/* ---- The metric: one band of the force, in cells ---- */

CELL_KERNEL(weigh_band, READS_FLOATS(mobility), SCALARS(step), SUMS(squares)) {
  const real weighted = arg->mobility[i] * value;
  term->squares = product(value, weighted);
  return arg->step * weighted;
}

/* It counts for at most `largest` over the mobility, so that one wild step cannot rule the sum. */
CELL_KERNEL(tally_band, READS_FLOATS(mobility), UPDATES_FLOATS(variance), SCALARS(step, largest),
            SUMS(squares)) {
  const real weighted = arg->mobility[i] * value;
  const real most = arg->largest / arg->mobility[i];
  arg->variance[i] += (float)(value * value < most ? value * value : most);
  term->squares = product(value, weighted);
  return arg->step * weighted;
}

CELL_KERNEL(load_band_noise, READS(white), READS_FLOATS(mobility), SCALARS(size)) {
  return arg->size * real_sqrt(arg->mobility[i]) * arg->white[i];
}

CELL_KERNEL(load_variance, READS_FLOATS(variance), SUMS(total)) {
  term->total = arg->variance[i];
  return arg->variance[i];
}

/* `value` is the variance after smoothing, which mends the cells where chance has left it low. */
CELL_KERNEL(store_mobility, UPDATES_FLOATS(variance), WRITES_FLOATS(mobility),
            SCALARS(mean, least)) {
  arg->mobility[i] = (float)(arg->mean / larger(larger(arg->variance[i], value), arg->least));
  arg->variance[i] = 0;
  return 0;
}

/* ---- A spectrum that varies, as in inference/mcmc/potential.h ---- */

/* out = r^(power + firm_power firmness) (in + pull r^-firmness centre) */
MODE_KERNEL(move_with_spectrum, TABLES(log_ratio, firmness), READS(in, centre), WRITES(out),
            SCALARS(pull, power, firm_power)) {
  const real log_ratio = arg->log_ratio[entry];
  const real firm = arg->firmness[entry] * log_ratio;
  arg->out[i] = real_exp(arg->power * log_ratio + arg->firm_power * firm) *
                (arg->in[i] + arg->pull * real_exp(-firm) * arg->centre[i]);
  return 0;
}

/* `force` holds the gradient of deviance / 2 by x, and then the whole force on y. */
MODE_KERNEL(force_with_spectrum, TABLES(log_ratio, firmness), READS(y, centre), UPDATES(force),
            WRITES(on_log_ratio), SCALARS(pull, at_zero), SUMS(prior, on_log_pull)) {
  const real at_zero = arg->at_zero;
  const real firmness = arg->firmness[entry];
  const real shift = arg->pull * real_exp(-firmness * arg->log_ratio[entry]) * arg->centre[i];
  const real whitened = arg->y[i] + shift;
  const real of_prior = (is_zero_mode ? at_zero : 1) * whitened;
  const real of_data = real_exp(arg->log_ratio[entry]) * arg->force[i];
  const real force = -(of_prior + of_data);
  arg->force[i] = force;
  arg->on_log_ratio[i] = -whitened * of_data - firmness * shift * force;
  term->prior = product(of_prior, whitened);
  term->on_log_pull = product(shift, force);
  return 0;
}

MODE_KERNEL(fill_modes, WRITES(modes), SCALARS(constant)) {
  arg->modes[i] = arg->constant;
  return 0;
}

/* ---- Moments ---- */

/* Welford's update by gain sample + shift, where `share` is 1 over the count with it. */
CELL_KERNEL(add_to_moments, READS(sample), UPDATES(mean, squares), SCALARS(gain, shift, share)) {
  const real excess = arg->gain * arg->sample[i] + arg->shift - arg->mean[i];
  arg->mean[i] += arg->share * excess;
  arg->squares[i] += (1 - arg->share) * excess * excess;
  return 0;
}

#define MCMC_KERNELS(CELL, MODE)                                                                   \
  CELL(weigh_band)                                                                                 \
  CELL(tally_band)                                                                                 \
  CELL(load_band_noise)                                                                            \
  CELL(load_variance)                                                                              \
  CELL(store_mobility)                                                                             \
  MODE(move_with_spectrum)                                                                         \
  MODE(force_with_spectrum)                                                                        \
  MODE(fill_modes)                                                                                 \
  CELL(add_to_moments)

#endif
