#include "inference/joint/step.h"

#include "inference/spectrum_prior.h"

/* The rms of a logarithm about its start, and of z about 0, for data that say nothing of them; and
 * the scale of Cauchy's distribution for the change of z over an e-fold of k. */
static const double level_wander = 15;
static const double correlation_wander = 2;
static const double correlation_drift = 0.5;

/* Of the data's rms: the least that a fitted sigma can be, and where its prior begins to fall. */
static const double least_sigma = 2e-3;
static const double ceiling_of_sigma = 2;

/* No step divides a power by more than this, nor changes z by more than the second. */
static const double widest_fall = 10;
static const double longest_turn = 0.5;

/* Within this length of a step the likelihood is about quadratic, and the secant sets its share. */
static const double near_length = 0.7;
static const double shortest_share = 0.2;
static const double longest_share = 3;

static bool is_correlation(const struct joint_fit *fit, int unknown) {
  const int fields = fit->joint->fields;
  bool is = unknown < spectral_unknowns(fit);
  for (int i = 0; i < fields; i++) {
    is = is && unknown % triangle_size(fields) != place_in_triangle(fields, i, i);
  }
  return is;
}

/* A Gaussian prior of that weight on a sum of taps times unknowns `stride` apart, now of this size.
 */
static void add_prior(const struct joint_fit *fit, int first, int stride, int count,
                      const double *taps, double size, double weight) {
  for (int i = 0; i < count; i++) {
    array_of(fit, SCORES)[first + i * stride] -= weight * size * taps[i];
    for (int j = 0; j <= i; j++) {
      *information_at(fit, first + i * stride, first + j * stride) += weight * taps[i] * taps[j];
    }
  }
}

static void add_smoothness(const struct joint_fit *fit, int unknown) {
  const int stride = triangle_size(fit->joint->fields);
  const int node = unknown / stride;
  const double *log_k = fit->nodes.log_k + node;
  const double *values = array_of(fit, VALUES) + unknown;
  if (is_correlation(fit, unknown) && node + 1 < fit->nodes.count) {
    const double per_root = 1 / sqrt(log_k[1] - log_k[0]);
    const double drift = (values[stride] - values[0]) * per_root;
    add_prior(fit, unknown, stride, 2, (const double[]){-per_root, per_root}, drift,
              2 / (correlation_drift * correlation_drift + drift * drift));
  } else if (!is_correlation(fit, unknown) && node + 2 < fit->nodes.count) {
    const struct bend bend =
        bend_of(log_k, (const double[]){values[0], values[stride], values[2 * (ptrdiff_t)stride]});
    add_prior(fit, unknown, stride, 3, bend.taps, bend.size, bend.weight);
  }
}

/* Priors that are flat in the bias and in sigma put the maximum about one error above 0, where the
 * data allow that. They add as much to the curvature there as to the slope. */
static void add_priors_of_set(const struct joint_fit *fit, int index) {
  const struct set_factors *factors = &fit->of_set[index];
  const double one = 1;
  if (factors->bias >= 0) {
    add_prior(fit, factors->bias, 0, 1, &one, -1, 1);
  }
  if (factors->noise >= 0) {
    add_prior(fit, factors->noise, 0, 1, &one, -1, 0.5);
  }
  if (fit->joint->sets[index].problem->sigma_is_fitted) {
    const double variance = exp(array_of(fit, VALUES)[factors->noise]);
    add_prior(fit, factors->noise, 0, 1, &one, 1,
              variance / pow(ceiling_of_sigma * factors->data_rms, 2) / 2);
    add_prior(fit, factors->noise, 0, 1, &one, -1,
              pow(least_sigma * factors->data_rms, 2) / variance *
                  *information_at(fit, factors->noise, factors->noise));
  }
}

static void add_priors(const struct joint_fit *fit) {
  for (int i = 0; i < fit->count; i++) {
    add_prior(fit, i, 0, 1, &(double){1}, array_of(fit, VALUES)[i] - array_of(fit, START)[i],
              pow(is_correlation(fit, i) ? correlation_wander : level_wander, -2));
    if (i < spectral_unknowns(fit)) {
      add_smoothness(fit, i);
    }
  }
  for (int i = 0; i < fit->joint->set_count; i++) {
    add_priors_of_set(fit, i);
  }
}

/* Mocks scatter as the data do, which adds their share to each variance. */
double find_joint_step(struct joint_fit *fit) {
  const int count = fit->count;
  double *step = array_of(fit, STEP);
  double *column = array_of(fit, SPARE);
  add_priors(fit);
  if (!cholesky_factorise(fit->information, count, count, fit->information)) {
    return NAN;
  }
  memcpy(step, array_of(fit, SCORES), sizeof(double) * (size_t)count);
  cholesky_solve(fit->information, count, count, step);
  double size = 0;
  for (int i = 0; i < count; i++) {
    memset(column, 0, sizeof(double) * (size_t)count);
    column[i] = 1;
    cholesky_solve(fit->information, count, count, column);
    array_of(fit, ERRORS)[i] = sqrt(column[i] * (1 + 1.0 / fit->mocks));
    size = isfinite(step[i]) ? larger(fabs(step[i]) / sqrt(column[i]), size) : NAN;
  }
  return size;
}

static void choose_share(struct joint_fit *fit) {
  double *last = array_of(fit, LAST_STEP);
  double along = 0;
  double before = 0;
  double length = 0;
  for (int i = 0; i < fit->count; i++) {
    const double in_errors = array_of(fit, STEP)[i] / array_of(fit, ERRORS)[i];
    along += in_errors * last[i];
    before += last[i] * last[i];
    last[i] = in_errors;
    length = fmax(length, fabs(array_of(fit, STEP)[i]) * fmin(fabs(in_errors), 1));
  }
  const double secant =
      along < before ? fit->step_share * before / (before - along) : longest_share;
  const double longest = length < near_length ? longest_share : 1;
  fit->step_share =
      before > 0 ? fmin(fmax(sqrt(secant * fit->step_share), shortest_share), longest) : 1;
}

static bool is_bias(const struct joint_fit *fit, int unknown) {
  bool is = false;
  for (int i = 0; i < fit->joint->set_count; i++) {
    is = is || fit->of_set[i].bias == unknown;
  }
  return is;
}

/* The covariance is linear in the powers and in the square of a bias, so scoring gives their change
 * as a share of them. That of a cross spectrum is a share of the old powers, which may be far too
 * small.
 */
void take_joint_step(struct joint_fit *fit) {
  const int spectra = triangle_size(fit->joint->fields);
  const double *step = array_of(fit, STEP);
  double *values = array_of(fit, VALUES);
  choose_share(fit);
  for (int i = 0; i < fit->count; i++) {
    const double change = fit->step_share * step[i];
    if (!is_correlation(fit, i)) {
      const double power = is_bias(fit, i) ? 2 : 1;
      values[i] += log(fmax(1 + power * change, 1 / widest_fall)) / power;
      continue;
    }
    double growth = 1;
    for (int field = 0; field < fit->joint->fields; field++) {
      growth = fmax(growth, 1 + fit->step_share * step[unknown_at(fit, i / spectra, field, field)]);
    }
    values[i] += fmin(fmax(change / growth, -longest_turn), longest_turn);
  }
}
