/* The stand-in supposes that the mask couples no bins, and so overstates the information where the
 * data are sparse. One solve measures it along any direction v, as y' K_v K^-1 K_v y / 2. */
#include "inference/covariance_errors.h"

#include "engine/vector_algebra.h"

static const double rough_information = 1e-3;

/* The first of the periodogram's vectors becomes T y. */
static void keep_total_power(const struct covariance_fit *fit) {
  const struct posterior *posterior = fit->solver.posterior;
  const struct mode_pair *modes = &fit->periodogram.modes;
  struct engine *engine = engine_of_posterior(posterior);
  vector_filter(engine, posterior->prior->tables.response, modes->b, posterior->field);
  vector_to_modes(engine, posterior->field, modes->b);
  vector_add(engine, modes->b, typical_noise(posterior), modes->a, modes->a);
}

/* The factor by which the variance of one combination of the unknowns exceeds the stand-in's. It is
 * judged along the direction in which they move together with it. */
static double measure_excess(struct covariance_fit *fit, const struct curvatures *curvatures,
                             const struct matrix *covariance, const double *combination) {
  struct term *term = &fit->solver.posterior->term;
  const struct mode_pair *modes = &fit->periodogram.modes;
  struct engine *engine = &modes->workspace->engine;
  const int count = unknown_count(&fit->model);
  double direction[MOST_ROWS] = {0};
  for (int i = 0; i < count; i++) {
    for (int j = 0; j < count; j++) {
      direction[i] += covariance->at[i][j] * combination[j];
    }
  }
  const double supposed = whittle_changes(&fit->whittle, direction, fit->bin_factors);
  vector_copy(engine, modes->a, modes->b);
  periodogram_weigh(&fit->periodogram, fit->bin_factors, modes->b);
  vector_to_cells(engine, modes->b, term->data);
  term_add_noise(term, term->noise, 0, 0);
  inner_solve(&fit->solver, false, (struct inner_goal){0, rough_information, MOST_INNER_STEPS});
  const double measured = fit->solver.minimiser->now.dual / 2;
  const double of_prior = matrix_quadratic(&curvatures->prior, count, direction);
  return fmax((supposed + of_prior) / (measured + of_prior), 1);
}

/* The nodes share one solve, of a zigzag, which is what coupling hides most. */
static struct matrix widened(struct covariance_fit *fit, const struct curvatures *curvatures,
                             const struct matrix *covariance) {
  const int nodes = fit->model.nodes.count;
  const int count = unknown_count(&fit->model);
  double zigzag[MOST_ROWS] = {0};
  for (int i = 0; i < nodes; i++) {
    zigzag[i] = (i % 2 ? 1 : -1) / sqrt(covariance->at[i][i]);
  }
  keep_total_power(fit);
  const double of_nodes = nodes > 0 ? measure_excess(fit, curvatures, covariance, zigzag) : 1;
  double excess[MOST_ROWS];
  for (int i = 0; i < count; i++) {
    double alone[MOST_ROWS] = {0};
    alone[i] = 1;
    excess[i] = i < nodes ? of_nodes : measure_excess(fit, curvatures, covariance, alone);
  }
  struct matrix wider;
  for (int i = 0; i < count; i++) {
    for (int j = 0; j < count; j++) {
      wider.at[i][j] = covariance->at[i][j] * sqrt(excess[i] * excess[j]) * (1 + 1.0 / fit->mocks);
    }
  }
  return wider;
}

static void find_anisotropy_errors(const struct covariance_fit *fit, const double *unknowns,
                                   const struct matrix *covariance, double *errors) {
  static const double nudge = 1e-6;
  const struct covariance_model *model = &fit->model;
  const int ndim = model->ndim;
  const struct anisotropy fitted = anisotropy_at(model, unknowns);
  double gradients[9][MOST_ROWS] = {{0}};
  for (int shear = 0; shear < model->shears; shear++) {
    const struct anisotropy nudged = anisotropy_nudged(model, unknowns, shear, nudge);
    for (int i = 0; i < ndim * ndim; i++) {
      gradients[i][model->nodes.count + shear] =
          (nudged.at[i / ndim][i % ndim] - fitted.at[i / ndim][i % ndim]) / nudge;
    }
  }
  for (int i = 0; i < ndim * ndim; i++) {
    errors[i] = sqrt(matrix_quadratic(covariance, unknown_count(model), gradients[i]));
  }
}

/* The likelihood is about Gaussian in sigma^2, which is known to this share. The result is a share
 * of sigma, wide enough that three of it reach as far down as three errors of sigma^2 do. */
static double error_of_root(double share) {
  return share < 1.0 / 3 ? (1 - sqrt(1 - 3 * share)) / 3 : fmin(share, 1);
}

/* The noise cannot exceed T. This is the least T / N, plus two errors, over rings of bins that are
 * wide enough to measure it. */
static double least_total_power(const struct whittle *whittle) {
  enum { LEAST_MODES = 50 };
  double least_total = INFINITY;
  double modes = 0;
  double noise_shares = 0;
  for (int i = whittle->count - 1; i >= 0; i--) {
    const struct whittle_bin *bin = &whittle->bins[i];
    modes += bin->of_mocks;
    noise_shares += bin->of_mocks * bin->noise_share;
    if (i == 0 || (modes >= LEAST_MODES && bin->place / DIRECTIONS != bin[-1].place / DIRECTIONS)) {
      least_total = fmin(least_total, modes / noise_shares * (1 + 2 * sqrt(2 / modes)));
      modes = noise_shares = 0;
    }
  }
  return least_total;
}

void find_covariance_errors(struct covariance_fit *fit, const double *unknowns,
                            const struct curvatures *curvatures, const struct matrix *covariance,
                            struct estimate *estimate) {
  const struct covariance_model *model = &fit->model;
  const struct matrix wider = widened(fit, curvatures, covariance);
  if (fit->solver.is_cancelled) {
    return;
  }
  for (int i = 0; i < model->nodes.count; i++) {
    estimate->power_error[i] = exp(unknowns[i]) * sqrt(wider.at[i][i]);
  }
  find_anisotropy_errors(fit, unknowns, &wider, estimate->anisotropy_error);
  if (model->fits_noise) {
    const int last = unknown_count(model) - 1;
    const double sigma = undithered_sigma(fit, unknowns);
    const double share = sqrt(wider.at[last][last]) * exp(unknowns[last]) / (sigma * sigma);
    estimate->noise_factor_error = sigma * (sigma > fit->dither ? error_of_root(share) : 1);
    estimate->sigma_bound =
        sqrt(exp(fit->whittle.measured_at[last]) * least_total_power(&fit->whittle));
  }
}
