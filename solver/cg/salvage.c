#include "solver/cg/salvage.h"

#include "engine/basic_kernels.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/salvage_kernels.h"

/* A factor nearer to 1 may only fit rounding, or a few very quiet cells. */
static const double largest_factor = 0.95;

/* The answer's squared norm is seldom more than this many times what is expected. */
static const double plausible_excess = 2;

/* The prior's is scaled to the signal that the data show. An error that is unrelated to the answer
 * is best met by the ratio of the two squared norms. */
static double plausible_factor(const struct wiener_system *system, double data_chi2) {
  const struct term *term = &system->minimiser.posterior->term;
  const struct prior *prior = system->prior;
  const double *tally = term->observation.tally;
  struct sum_wiener_power_sums sums;
  engine_modes(engine_of_system(system), SYNTHESISE,
               CALL(sum_wiener_power, &sums, .response = prior->tables.response,
                    .root = prior->tables.root, .noise = 1 / term->noise_range.largest_weight));
  const double amplitude = data_chi2 / (tally[SUM_W] * prior->data_variance + tally[CELL_OBSERVED]);
  const double expected =
      amplitude * sums.power / sums.parts * (double)system->workspace->grid.cells;
  const double squares = pow(system->minimiser.now.field_norm, 2);
  return squares > plausible_excess * expected ? expected / squares : 1;
}

/* Returns x' x, makes field_norm exact, and leaves C y one pass from done. */
static double begin_model(struct wiener_system *system) {
  const struct prior_tables *tables = &system->prior->tables;
  struct apply_covariance_sums modes;
  engine_load(engine_of_system(system), CALL(copy_in, NULL, .source = system->minimiser.unknowns));
  engine_modes(engine_of_system(system), FILTER,
               CALL(apply_covariance, &modes, .response = tables->response, .root = tables->root));
  system->minimiser.now.field_norm = sqrt(modes.field_squares);
  return modes.p_covariance_p;
}

/* chi2(t) = at_zero - 2 t slope + t^2 curvature, with a free mean minimised out. */
void salvage_field(struct wiener_system *system) {
  struct engine *engine = engine_of_system(system);
  struct iterate *now = &system->minimiser.now;
  struct vector *field = system->minimiser.posterior->field;
  const double per_weight =
      system->free_mean ? 1 / system->minimiser.posterior->term.observation.tally[SUM_W] : 0;
  struct sum_fit_sums sums;
  const double x_x = begin_model(system);
  engine_store(engine, CALL(sum_fit, &sums, .residual = system->residual, .noise = system->noise,
                            .solution = system->minimiser.unknowns, .shift = system->shift));
  const double at_zero = sums.w_d_d - sums.w_d * sums.w_d * per_weight;
  const double slope = sums.w_m_d - sums.w_m * sums.w_d * per_weight;
  const double curvature = x_x + sums.w_m_m - sums.w_m * sums.w_m * per_weight;
  const bool is_rough = now->gap > pow(now->field_norm / 2, 2); /* or its error is proven less */
  const double best = curvature > 0 ? fmax(slope / curvature, 0) : 1;
  const double factor = fmin(best, is_rough ? plausible_factor(system, at_zero) : 1);
  if (!(factor < largest_factor)) {
    return;
  }
  const double mean = (sums.w_d - factor * sums.w_m) * per_weight;
  begin_model(system);
  engine_store(engine, CALL(shrink_solution, NULL, .noise = system->noise,
                            .solution = system->minimiser.unknowns, .residual = system->residual,
                            .lost = 1 - factor));
  engine_combine(engine, field, 1, &factor, &field);
  const double lower_bound = now->chi2 - now->gap;
  system->shift += mean;
  now->mean += mean;
  now->field_norm *= factor;
  now->chi2 = at_zero - factor * (2 * slope - factor * curvature);
  now->gap = fabs(now->chi2 - lower_bound);
}
