/* Patchy reionisation. The f of reionisation.h is the brightness to expect, but each cell is wholly
 * neutral, with the chance x, or wholly ionised:
 *
 *   L = x N(d; T0 (1 + s), sigma^2) + (1 - x) N(d; 0, sigma^2).
 *
 * So a bubble's edge need not follow the field exactly, as in an excursion set whose barrier is
 * random. */
#ifndef MODEL_MODELS_PATCHY_H
#define MODEL_MODELS_PATCHY_H

#include "model/models/reionisation.h"

/* The chance of an event with these log odds, and that of the likelier outcome. */
struct odds {
  real chance, majority;
};

INLINE struct odds odds_of(real log_odds) {
  const real majority = 1 / (1 + real_exp(-larger(log_odds, -log_odds)));
  return (struct odds){log_odds > 0 ? majority : 1 - majority, majority};
}

/* It passes back the slopes and the curvature of deviance / 2 itself. That curvature is the one
 * that the cell would have if its phase were known. */
CELL_KERNEL_WITH(patchy_gaussian, map_compare) {
  const struct map_cell cell = THIS_CELL;
  const struct reionisation own = *(const struct reionisation *)cell.constants;
  const real variance = arg->noise_scale * arg->noise[i];
  const real weight = reciprocal(variance);
  const real datum = arg->data[i];
  const real excess = own.contrast * component_of(cell, 0) + own.mean_brightness - datum;
  const real log_odds = own.steepness * component_of(cell, 1) + own.mean_log_odds;
  const real if_neutral = weight * excess * excess / 2;
  const real if_ionised = weight * datum * datum / 2 - log_odds;
  const struct odds ionised = odds_of(log_odds);
  const struct odds given_datum = odds_of(if_neutral - if_ionised);

  const real pull = (1 - given_datum.chance) * weight * own.contrast;
  const real spread = weight * variance * ionised.chance * (1 - ionised.chance);
  const struct local misfit = {
      .by_first = pull * excess,
      .by_second = own.steepness * (ionised.chance - given_datum.chance),
      .bend = {pull * own.contrast, 0, own.steepness * own.steepness * spread}};
  const real half = -larger(-if_neutral, -if_ionised) + larger(log_odds, 0) +
                    real_log(given_datum.majority / ionised.majority);
  pass_back(arg, i, 2, misfit, (struct cell_misfit){2 * half, 1, 0}, term);
  return 0;
}

#ifdef DESCRIBE_MODELS

static void compose_patchy(struct chain *chain) {
  static const struct map map = {2,
                                 &reionisation_apply_kernel,
                                 &reionisation_adjoint_kernel,
                                 {[GAUSSIAN] = &patchy_gaussian_kernel},
                                 prepare_reionisation};
  chain_append_filter(chain, bias_of_redshift);
  chain_append_map(chain, &map);
}

static double draw_phase(const struct model *model, double field, double expected, double uniform) {
  const double if_neutral = neutral_brightness(model->parameter) * (1 + field);
  return uniform * fabs(if_neutral) < fabs(expected) ? if_neutral : 0;
}

DESCRIBE_MODEL(
    patchy, .name = "21cm-patchy", .compose = compose_patchy, .draw_cell = draw_phase,
    .if_too_rough =
        "the neutral gas may not be as bright as T0; give --param T0=VALUE, and add T0 to --fit",
    .parameters = PARAMETERS_OF_REIONISATION)

#endif

#endif
