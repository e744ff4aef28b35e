#include "inference/joint/priors.h"

#include "inference/spectrum_prior.h"

/* The rms of a logarithm about its start, and that of z over all the nodes; and the scale of
 * Cauchy's distribution for the change of z over an e-fold of k. */
static const double level_wander = 15;
static const double correlation_wander = 1.5;
static const double correlation_drift = 0.5;

/* Of the data's rms: the least that a fitted sigma can be, and where its prior begins to fall. */
static const double least_sigma = 2e-3;
static const double ceiling_of_sigma = 2;

/* A prior on a sum of taps times the unknowns from `first` on, of one place in each node. */
struct prior_term {
  int first, count;
  const double *taps;
  double slope, curvature;
};

static void add_term(const struct joint_fit *fit, struct prior_term term) {
  const int stride = triangle_size(fit->joint->fields);
  for (int i = 0; i < term.count; i++) {
    array_of(fit, SLOPES)[term.first + i * stride] += term.slope * term.taps[i];
    for (int j = 0; j <= i; j++) {
      *curvature_at(fit, term.first + i * stride, term.first + j * stride) +=
          term.curvature * term.taps[i] * term.taps[j];
    }
  }
}

static void add_alone(const struct joint_fit *fit, int unknown, double slope, double curvature) {
  add_term(fit, (struct prior_term){unknown, 1, &(double){1}, slope, curvature});
}

static double add_level(const struct joint_fit *fit, const double *values, int unknown) {
  const double offset = values[unknown] - array_of(fit, START)[unknown];
  const double weight = is_correlation(fit, unknown)
                            ? pow(correlation_wander, -2) / fit->nodes.count
                            : pow(level_wander, -2);
  add_alone(fit, unknown, -weight * offset, weight);
  return -weight * offset * offset / 2;
}

static double add_smoothness(const struct joint_fit *fit, const double *values, int unknown) {
  const int stride = triangle_size(fit->joint->fields);
  const int node = unknown / stride;
  const double *log_k = fit->nodes.log_k + node;
  const double *own = values + unknown;
  if (is_correlation(fit, unknown) && node + 1 < fit->nodes.count) {
    const double per_root = 1 / sqrt(log_k[1] - log_k[0]);
    const double drift = (own[stride] - own[0]) * per_root;
    const double weight = 2 / (correlation_drift * correlation_drift + drift * drift);
    add_term(fit, (struct prior_term){unknown, 2, (const double[]){-per_root, per_root},
                                      -weight * drift, weight});
    return -log1p(pow(drift / correlation_drift, 2));
  }
  if (!is_correlation(fit, unknown) && node + 2 < fit->nodes.count) {
    const struct bend bend =
        bend_of(log_k, (const double[]){own[0], own[stride], own[2 * (ptrdiff_t)stride]});
    add_term(fit,
             (struct prior_term){unknown, 3, bend.taps, -bend.weight * bend.size, bend.weight});
    return bend.log_prior;
  }
  return 0;
}

/* A prior that is flat in the bias, or in sigma, puts the maximum about one error above 0 where the
 * data allow that. It adds as much to the curvature there as to the slope. */
static double add_flatness(const struct joint_fit *fit, const double *values, int unknown,
                           double slope) {
  if (unknown < 0) {
    return 0;
  }
  add_alone(fit, unknown, slope, slope);
  return slope * values[unknown];
}

/* The floor must hold against the data, so it has their weight. */
static double add_bounds_of_sigma(const struct joint_fit *fit, const double *values,
                                  const struct set_factors *set) {
  const double variance = exp(values[set->noise]) / (set->data_rms * set->data_rms);
  const double above = variance / (2 * ceiling_of_sigma * ceiling_of_sigma);
  const double below =
      least_sigma * least_sigma / variance * *information_at(fit, set->noise, set->noise);
  add_alone(fit, set->noise, below - above, below + above);
  return -above - below;
}

double add_joint_priors(const struct joint_fit *fit, const double *values) {
  double log_prior = 0;
  for (int i = 0; i < fit->count; i++) {
    log_prior += add_level(fit, values, i);
    log_prior += i < spectral_unknowns(fit) ? add_smoothness(fit, values, i) : 0;
  }
  for (int i = 0; i < fit->joint->set_count; i++) {
    const struct set_factors *set = &fit->of_set[i];
    log_prior += add_flatness(fit, values, set->bias, 1);
    log_prior += add_flatness(fit, values, set->noise, 0.5);
    if (fit->joint->sets[i].problem->sigma_is_fitted) {
      log_prior += add_bounds_of_sigma(fit, values, set);
    }
  }
  return log_prior;
}
