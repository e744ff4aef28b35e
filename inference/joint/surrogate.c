#include "inference/joint/surrogate.h"

#include "inference/joint/priors.h"

/* The surrogate is trusted until a logarithm has fallen or risen, or z has moved, by this much. */
static const double deepest_fall = 2.5;
static const double highest_rise = 10;
static const double longest_turn = 1;

/* Of Levenberg's method. It ends when a trial promises to raise ln L by less than the last. */
enum { MOST_TRIALS = 100 };
static const double longest_trial = 1;
static const double first_damping = 0.01;
static const double damping_factor = 4;
static const double least_gain = 1e-3;

/* A curvature that holds an unknown where it is. */
static const double rigid = 1e30;

/* Only the unknowns of one node act on its changes, and a factor stands alone. */
static int first_of_group(const struct joint_fit *fit, int i) {
  return i < spectral_unknowns(fit) ? i - i % triangle_size(fit->joint->fields) : i;
}

static int end_of_group(const struct joint_fit *fit, int i) {
  return first_of_group(fit, i) +
         (i < spectral_unknowns(fit) ? triangle_size(fit->joint->fields) : 1);
}

/* The derivatives of a group's changes by one of its unknowns lie at their own places in this. */
static double *derivatives_by(const struct joint_fit *fit, int unknown) {
  return fit->jacobian + (ptrdiff_t)(unknown - first_of_group(fit, unknown)) * fit->room;
}

static void find_jacobian(const struct joint_fit *fit) {
  static const double nudge = 1e-6;
  double *nudged = array_of(fit, SPARE);
  for (int place = 0; place < end_of_group(fit, 0); place++) {
    double *derivatives = derivatives_by(fit, place);
    for (int i = 0; i < fit->count; i++) {
      nudged[i] = array_of(fit, TARGET)[i] + (i - first_of_group(fit, i) == place ? nudge : 0);
    }
    find_changes(fit, nudged, derivatives);
    for (int i = 0; i < fit->count; i++) {
      derivatives[i] = (derivatives[i] - array_of(fit, CHANGES)[i]) / nudge;
    }
  }
}

/* From a slope along the changes, to that along an unknown. */
static double along_unknown(const struct joint_fit *fit, int unknown, const double *slopes) {
  const double *derivatives = derivatives_by(fit, unknown);
  double sum = 0;
  for (int i = first_of_group(fit, unknown), end = end_of_group(fit, unknown); i < end; i++) {
    sum += derivatives[i] * slopes[i];
  }
  return sum;
}

static double row_times(const struct joint_fit *fit, int row, const double *vector) {
  double sum = 0;
  for (int i = 0; i < fit->count; i++) {
    sum += *information_at(fit, row, i) * vector[i];
  }
  return sum;
}

double information_between(const struct joint_fit *fit, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < fit->count; i++) {
    sum += a[i] * row_times(fit, i, b);
  }
  return sum;
}

/* Sets CHANGES, and returns ln L plus the logarithm of the prior. */
static double evaluate(const struct joint_fit *fit, const double *values) {
  double *changes = array_of(fit, CHANGES);
  find_changes(fit, values, changes);
  double value = add_joint_priors(fit, values) - information_between(fit, changes, changes) / 2;
  for (int i = 0; i < fit->count; i++) {
    value += array_of(fit, SCORES)[i] * changes[i];
  }
  return value;
}

/* The same at TARGET, with SLOPES = J' (g - F c) and curvature = J' F J besides the prior's. */
static double expand(const struct joint_fit *fit) {
  double *spare = array_of(fit, SPARE);
  memset(array_of(fit, SLOPES), 0, sizeof(double) * (size_t)fit->count);
  memset(fit->curvature, 0, sizeof(double) * (size_t)fit->count * (size_t)fit->count);
  const double value = evaluate(fit, array_of(fit, TARGET));
  find_jacobian(fit);
  for (int i = 0; i < fit->count; i++) {
    spare[i] = array_of(fit, SCORES)[i] - row_times(fit, i, array_of(fit, CHANGES));
  }
  for (int i = 0; i < fit->count; i++) {
    array_of(fit, SLOPES)[i] += along_unknown(fit, i, spare);
  }
  for (int i = 0; i < fit->count; i++) {
    for (int j = 0, end = end_of_group(fit, i); j < end; j++) {
      spare[j] = along_unknown(fit, i, information_at(fit, j, 0));
    }
    for (int j = 0; j <= i; j++) {
      *curvature_at(fit, i, j) += along_unknown(fit, j, spare);
    }
  }
  return value;
}

static double within_trust(const struct joint_fit *fit, int unknown, double value) {
  const double from = array_of(fit, VALUES)[unknown];
  return is_correlation(fit, unknown) ? fmin(fmax(value, from - longest_turn), from + longest_turn)
                                      : fmin(fmax(value, from - deepest_fall), from + highest_rise);
}

/* Sets TRIAL, and returns the gain that it promises. */
static double propose(const struct joint_fit *fit, double damping) {
  const double *target = array_of(fit, TARGET);
  const double *slopes = array_of(fit, SLOPES);
  double *trial = array_of(fit, TRIAL);
  for (int i = 0; i < fit->count; i++) {
    const bool is_held = within_trust(fit, i, target[i] + copysign(1, slopes[i])) == target[i];
    *curvature_at(fit, i, i) += is_held ? rigid : damping;
    trial[i] = slopes[i];
  }
  if (!cholesky_factorise(fit->curvature, fit->count, fit->count, fit->curvature)) {
    return INFINITY;
  }
  cholesky_solve(fit->curvature, fit->count, fit->count, trial);
  double gain = 0;
  for (int i = 0; i < fit->count; i++) {
    gain += slopes[i] * trial[i] / 2;
    trial[i] =
        within_trust(fit, i, target[i] + fmin(fmax(trial[i], -longest_trial), longest_trial));
  }
  return gain;
}

double maximise_surrogate(const struct joint_fit *fit) {
  const size_t bytes = sizeof(double) * (size_t)fit->count;
  memcpy(array_of(fit, TARGET), array_of(fit, VALUES), bytes);
  double damping = first_damping;
  const double first_value = expand(fit);
  double value = first_value;
  for (int trial = 0; trial < MOST_TRIALS; trial++) {
    const double gain = propose(fit, damping);
    const bool is_better = isfinite(gain) && evaluate(fit, array_of(fit, TRIAL)) > value;
    if (is_better) {
      memcpy(array_of(fit, TARGET), array_of(fit, TRIAL), bytes);
    }
    damping = is_better ? damping / damping_factor : fmax(damping, first_damping) * damping_factor;
    value = expand(fit);
    if (!(gain > least_gain)) {
      break;
    }
  }
  return isfinite(value) &&
                 cholesky_factorise(fit->curvature, fit->count, fit->count, fit->curvature)
             ? value - first_value
             : NAN;
}
