#include "solver/cg/salvage.h"

#include "engine/basic_kernels.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/salvage_kernels.h"

/* A factor nearer to 1 may only fit rounding, or a few very quiet cells. */
static const double largest_factor = 0.95;

/* Returns x' x, and leaves C y one pass from done. */
static double begin_model(const struct wiener_system *system) {
  const struct prior_tables *tables = &system->prior->tables;
  struct apply_covariance_sums modes;
  engine_load(engine_of_system(system), CALL(copy_in, NULL, .source = system->minimiser.unknowns));
  engine_modes(engine_of_system(system), FILTER,
               CALL(apply_covariance, &modes, .response = tables->response, .root = tables->root));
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
  if (!(curvature > 0 && slope < largest_factor * curvature)) {
    return;
  }
  const double factor = fmax(slope / curvature, 0);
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
