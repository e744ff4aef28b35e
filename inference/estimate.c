#include "inference/estimate.h"

#include "model/joint/joint.h"
#include "model/observation.h"

static const double node_ratio = 1.35;   /* in k: fine enough for a turnover */
static const double least_signal = 0.05; /* of the noise, so that a first guess is never 0 */

/* While the covariance is still changing, in the trend's own errors. */
static const double rough_trend = 0.03;

rec_status refresh_posterior(const struct fit_context *context) {
  context->problem->revision++;
  TRY(posterior_prepare(context->posterior, context->problem));
  TRY(trend_fit_run(context->trend, context->minimiser, context->posterior,
                    &context->problem->trend, rough_trend));
  return posterior_read(context->posterior);
}

void mark_fits_of_noise(struct problem *first, bool is_fitting) {
  for (struct problem *set = first; set; set = set->next_set) {
    set->is_fitting_noise = is_fitting;
  }
}

rec_status guess_spectrum(const struct fit_context *context, double index) {
  struct problem *problem = context->problem;
  const struct posterior *posterior = context->posterior;
  double sigma = 1;
  TRY(least_noise(problem, posterior->workspace, &sigma));
  double amplitude = pow(sigma * problem->model.noise_factor / problem->model.bias, 2) *
                     pow(problem->grid.k_max, -index) * problem->grid.cell_volume;
  TRY(spectrum_set_law(&problem->spectrum, amplitude, index));
  TRY(refresh_posterior(context));
  const double *tally = posterior->term.observation.tally;
  const double chi2 =
      tally[SUM_W_D_D] - (problem->model.free_mean ? pow(tally[SUM_W_D], 2) / tally[SUM_W] : 0);
  amplitude *= fmax(chi2 - tally[CELL_OBSERVED], least_signal * tally[CELL_OBSERVED]) /
               tally[SUM_W] / posterior->prior->signal_variance;
  return spectrum_set_law(&problem->spectrum, amplitude, index);
}

/* Over all channels. Points are taken to span the window. */
static double seen_cells(const struct posterior *posterior) {
  const struct joint *joint = posterior->joint;
  double cells = posterior->term.observation.tally[CELL_OBSERVED];
  for (int i = 0; joint && i < joint->channel_count; i++) {
    const struct channel *channel = &joint->channels[i];
    if (channel->set->at_points) {
      cells += (double)joint->workspace->grid.inner_cells -
               channel->term.observation.tally[CELL_OBSERVED];
    }
  }
  return cells;
}

/* A mask couples modes over about 1 / its width, and nodes closer than that could not be told
 * apart. */
struct bands choose_nodes(const struct posterior *posterior, int most) {
  const struct grid *grid = &posterior->workspace->grid;
  const double seen = seen_cells(posterior) / (double)grid->cells / parts_in(posterior->term.data);
  const double ratio = fmax(node_ratio, pow(grid->k_max / grid->k_min, 1.0 / (most - 2)));
  return bands_for(grid, 2 * grid->k_min / pow(seen, 1.0 / grid->ndim), ratio, true);
}

rec_status set_fitted_spectrum(const struct fit_context *context, const struct bands *nodes,
                               const double *log_power) {
  struct estimate *estimate = context->estimate;
  estimate->rows = nodes->count;
  for (int i = 0; i < nodes->count; i++) {
    estimate->k[i] = exp(nodes->log_k[i]);
    estimate->power[i] = exp(log_power[i]);
  }
  return spectrum_set_table(&context->problem->spectrum, "the fitted spectrum", estimate->rows,
                            estimate->k, estimate->power);
}
