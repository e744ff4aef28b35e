#include "solver/cg/salvage.h"

#include "engine/basic_kernels.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/salvage_kernels.h"

/* A factor nearer to 1 may only fit rounding. A field that needs one below the second is nearly all
 * error. */
static const double largest_factor = 0.95;
static const double least_factor = 0.05;

/* The answer's squared norm is seldom more than this many times what is expected; nor its x' x,
 * than the count of data. */
static const double plausible_excess = 2;

/* A small footprint can show too little of the signal, so only one stronger than the prior's moves
 * the limits. An error that is unrelated to the answer is best met by the ratio of the two squared
 * norms. */
static double plausible_factor(const struct wiener_system *system, double data_chi2, double x_x) {
  const struct term *term = &system->minimiser.posterior->term;
  const struct prior *prior = system->prior;
  const double *tally = term->observation.tally;
  struct sum_wiener_power_sums sums;
  engine_modes(engine_of_system(system), SYNTHESISE,
               CALL(sum_wiener_power, &sums, .response = prior->tables.response,
                    .root = prior->tables.root, .noise = 1 / term->noise_range.largest_weight));
  const double observed = term->noise_range.observed_cells;
  const double shown = data_chi2 / (tally[SUM_W] * prior->data_variance + observed);
  const double by_prior = sums.power / sums.parts * (double)system->workspace->grid.cells;
  const double squares = pow(system->minimiser.now.field_norm, 2);
  const double most = plausible_excess * fmax(shown, 1);
  return squares > most * by_prior || x_x > most * observed ? fmin(shown * by_prior / squares, 1)
                                                            : 1;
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

/* For t times the field, with a free mean minimised out: chi2 = at_zero - 2 t slope + t^2
 * curvature, and the mean moves by mean_of_data - t mean_of_model. */
struct parabola {
  double at_zero, slope, curvature;
  double mean_of_data, mean_of_model;
  double x_x;
};

static struct parabola fit_multiple(struct wiener_system *system, double added_noise) {
  struct sum_fit_sums sums;
  const double x_x = begin_model(system);
  engine_store(engine_of_system(system),
               CALL(sum_fit, &sums, .residual = system->residual, .noise = system->noise,
                    .solution = system->minimiser.unknowns, .shift = system->shift,
                    .added_noise = added_noise));
  const double of_data = system->free_mean ? sums.w_d / sums.w : 0;
  const double of_model = system->free_mean ? sums.w_m / sums.w : 0;
  return (struct parabola){sums.w_d_d - sums.w_d * of_data,
                           sums.w_m_d - sums.w_m * of_data,
                           (added_noise > 0 ? 0 : x_x) + sums.w_m_m - sums.w_m * of_model,
                           of_data,
                           of_model,
                           x_x};
}

static double mean_at(struct parabola parabola, double factor) {
  return parabola.mean_of_data - factor * parabola.mean_of_model;
}

static double lowest_point(struct parabola parabola) {
  return parabola.curvature > 0 ? fmax(parabola.slope / parabola.curvature, 0) : 0;
}

/* chi2 hears only the quietest cells. With the signal's variance added to the noise, and no prior,
 * a fit hears all that measure the field. */
void salvage_field(struct wiener_system *system) {
  struct engine *engine = engine_of_system(system);
  struct iterate *now = &system->minimiser.now;
  struct vector *field = system->minimiser.posterior->field;
  const struct parabola chi2 = fit_multiple(system, 0);
  const struct parabola even = fit_multiple(system, system->prior->data_variance);
  const double best = fmin(fmin(lowest_point(chi2), lowest_point(even)),
                           plausible_factor(system, chi2.at_zero, chi2.x_x));
  if (!(best < largest_factor)) {
    return;
  }
  const double factor = best < least_factor ? 0 : best;
  const double mean = mean_at(even, factor);
  begin_model(system);
  engine_store(engine, CALL(shrink_solution, NULL, .noise = system->noise,
                            .solution = system->minimiser.unknowns, .residual = system->residual,
                            .lost = 1 - factor));
  engine_combine(engine, field, 1, &factor, &field);
  const double lower_bound = now->chi2 - now->gap;
  system->shift += mean;
  now->mean += mean;
  now->field_norm *= factor;
  now->chi2 = chi2.at_zero - factor * (2 * chi2.slope - factor * chi2.curvature) +
              system->minimiser.posterior->term.observation.tally[SUM_W] *
                  pow(mean - mean_at(chi2, factor), 2);
  now->gap = fabs(now->chi2 - lower_bound);
}
