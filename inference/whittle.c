#include "inference/whittle.h"

#include "inference/spectrum_prior.h"

/* ---- The priors ---- */

/* The rms of a logarithm about its start, and of a shear, for data that say nothing of them. */
static const double level_wander = 15;
static const double shear_wander = 1;

/* ---- The climb ---- */

enum { MOST_STRIDES = 300, MOST_HALVINGS = 20 };
static const double longest_stride = 1;
static const double last_gain = 1e-5; /* in ln L */
static const double nudge = 1e-4;     /* for finite differences */

struct anisotropy anisotropy_at(const struct covariance_model *model, const double *unknowns) {
  return model->shears > 0 ? anisotropy_of_shears(model->ndim, unknowns + model->nodes.count)
                           : model->anisotropy;
}

struct anisotropy anisotropy_nudged(const struct covariance_model *model, const double *unknowns,
                                    int shear, double change) {
  double moved[MOST_ROWS];
  memcpy(moved, unknowns, sizeof moved);
  moved[model->nodes.count + shear] += change;
  return anisotropy_at(model, moved);
}

/* The model at some values of the unknowns. */
struct trial {
  const struct covariance_model *model;
  const double *unknowns;
  struct wave_products metric, nudged[MOST_SHEARS];
};

static struct trial trial_at(const struct covariance_model *model, const double *unknowns) {
  const struct anisotropy anisotropy = anisotropy_at(model, unknowns);
  struct trial trial = {model, unknowns, .metric = anisotropy_metric(&anisotropy)};
  for (int i = 0; i < model->shears; i++) {
    const struct anisotropy nudged = anisotropy_nudged(model, unknowns, i, nudge);
    trial.nudged[i] = anisotropy_metric(&nudged);
  }
  return trial;
}

/* The few derivatives that are not 0 in a bin. */
struct derivatives {
  int count, unknown[2 + MOST_SHEARS + 1];
  double value[2 + MOST_SHEARS + 1];
};

static void add_derivative(struct derivatives *derivatives, int unknown, double value) {
  derivatives->unknown[derivatives->count] = unknown;
  derivatives->value[derivatives->count++] = value;
}

static double log_power_of(const struct trial *trial, const struct wave_products *products,
                           struct derivatives *derivatives) {
  const struct bands *nodes = &trial->model->nodes;
  const double log_k = stretched_log(&trial->metric, products);
  double log_power = 0;
  double slope = 0;
  if (nodes->count > 0) {
    int left = nodes->count - 2;
    while (left > 0 && log_k < nodes->log_k[left]) {
      left--;
    }
    const double width = nodes->log_k[left + 1] - nodes->log_k[left];
    const double along = (log_k - nodes->log_k[left]) / width;
    slope = (trial->unknowns[left + 1] - trial->unknowns[left]) / width;
    log_power = trial->unknowns[left] + slope * along * width;
    add_derivative(derivatives, left, 1 - along);
    add_derivative(derivatives, left + 1, along);
  } else if (trial->model->shears > 0) {
    log_power = spectrum_log_power(trial->model->spectrum, log_k);
    slope = (spectrum_log_power(trial->model->spectrum, log_k + nudge) - log_power) / nudge;
  }
  for (int i = 0; i < trial->model->shears && isfinite(slope); i++) {
    const double stretch = (stretched_log(&trial->nudged[i], products) - log_k) / nudge;
    add_derivative(derivatives, nodes->count + i, slope * stretch);
  }
  return log_power;
}

/* Returns r, and sets the derivatives of ln r. */
static double ratio_in(const struct whittle *whittle, const struct trial *trial,
                       const struct whittle_bin *bin, struct derivatives *derivatives) {
  const struct covariance_model *model = whittle->model;
  const int last = unknown_count(model) - 1;
  derivatives->count = 0;
  const double log_power = log_power_of(trial, &bin->products, derivatives);
  const double signal =
      bin->signal_share * (isfinite(bin->log_power) ? exp(log_power - bin->log_power) : 1);
  const double noise =
      bin->noise_share *
      (model->fits_noise ? exp(trial->unknowns[last] - whittle->measured_at[last]) : 1);
  for (int i = 0; i < derivatives->count; i++) {
    derivatives->value[i] *= signal / (signal + noise);
  }
  if (model->fits_noise) {
    add_derivative(derivatives, last, noise / (signal + noise));
  }
  return signal + noise;
}

void whittle_begin(struct whittle *whittle, const struct covariance_model *model,
                   const struct periodogram *periodogram, int mocks, double noise) {
  const struct trial trial = trial_at(model, whittle->measured_at);
  whittle->model = model;
  whittle->count = 0;
  for (int place = 0; place < PERIODOGRAM_BINS; place++) {
    const struct periodogram_bin *sums = &periodogram->bins[place];
    const struct bin_power *data = &sums->power[OF_THE_DATA];
    const struct bin_power *made_up = &sums->power[OF_THE_MOCKS];
    const double total = made_up->signal + noise * made_up->plain;
    if (total == 0) {
      continue;
    }
    struct whittle_bin *bin = &whittle->bins[whittle->count++];
    *bin = (struct whittle_bin){.place = place,
                                .of_data = data->signal + noise * data->plain,
                                .of_mocks = total / mocks,
                                .signal_share = made_up->signal / total,
                                .noise_share = noise * made_up->plain / total};
    for (int i = 0; i < WAVE_PRODUCTS; i++) {
      bin->products.of[i] = sums->products.of[i] / sums->modes;
    }
    bin->log_power = log_power_of(&trial, &bin->products, &(struct derivatives){0});
  }
}

/* ln L + ln prior near a point. */
struct local_model {
  double value, gradient[MOST_ROWS];
  struct curvatures curvatures;
};

static void add_term(struct local_model *local, struct matrix *curvature,
                     const struct derivatives *derivatives, double slope, double weight) {
  for (int i = 0; i < derivatives->count; i++) {
    local->gradient[derivatives->unknown[i]] += slope * derivatives->value[i];
    for (int j = 0; j < derivatives->count; j++) {
      curvature->at[derivatives->unknown[i]][derivatives->unknown[j]] +=
          weight * derivatives->value[i] * derivatives->value[j];
    }
  }
}

static void add_gaussian(struct local_model *local, int unknown, double offset, double rms) {
  local->value -= pow(offset / rms, 2) / 2;
  local->gradient[unknown] -= offset / (rms * rms);
  local->curvatures.prior.at[unknown][unknown] += 1 / (rms * rms);
}

static void add_bend(struct local_model *local, const double *log_k, const double *log_power,
                     int first) {
  const struct bend bend = bend_of(log_k + first, log_power + first);
  const struct derivatives taps = {
      3, {first, first + 1, first + 2}, {bend.taps[0], bend.taps[1], bend.taps[2]}};
  local->value += bend.log_prior;
  add_term(local, &local->curvatures.prior, &taps, -bend.weight * bend.size, bend.weight);
}

/* The prior on sigma is flat well under its ceiling, so where the data allow 0 the maximum lies
 * about one error above. */
static void add_priors(struct local_model *local, const struct covariance_model *model,
                       const double *unknowns) {
  const int count = unknown_count(model);
  for (int i = 0; i < count; i++) {
    const bool is_shear = i >= model->nodes.count && i < model->nodes.count + model->shears;
    add_gaussian(local, i, unknowns[i] - model->start[i], is_shear ? shear_wander : level_wander);
  }
  for (int first = 0; first + 2 < model->nodes.count; first++) {
    add_bend(local, model->nodes.log_k, unknowns, first);
  }
  if (model->fits_noise) {
    const int last = count - 1;
    const double fall = exp(unknowns[last] - model->noise_ceiling) / 2;
    local->value += unknowns[last] / 2 - fall;
    local->gradient[last] += 0.5 - fall;
    local->curvatures.prior.at[last][last] += fall;
  }
}

static void evaluate(const struct whittle *whittle, const double *unknowns,
                     struct local_model *local) {
  const struct trial trial = trial_at(whittle->model, unknowns);
  *local = (struct local_model){0};
  for (const struct whittle_bin *bin = whittle->bins; bin < whittle->bins + whittle->count; bin++) {
    struct derivatives derivatives;
    const double ratio = ratio_in(whittle, &trial, bin, &derivatives);
    local->value -= (bin->of_mocks * log(ratio) + bin->of_data / ratio) / 2;
    add_term(local, &local->curvatures.fisher, &derivatives,
             (bin->of_data / ratio - bin->of_mocks) / 2, bin->of_mocks / 2);
  }
  add_priors(local, whittle->model, unknowns);
}

/* One step of Fisher scoring, halved until it gains. Returns the gain. */
static double take_stride(const struct whittle *whittle, double *unknowns,
                          struct local_model *here) {
  const int count = unknown_count(whittle->model);
  double stride[MOST_ROWS];
  struct matrix curvature = matrix_sum(&here->curvatures.fisher, &here->curvatures.prior);
  memcpy(stride, here->gradient, sizeof stride);
  if (!matrix_solve(&curvature, count, stride)) {
    return 0;
  }
  double longest = longest_stride;
  for (int i = 0; i < count; i++) {
    longest = fmax(longest, fabs(stride[i]));
  }
  for (int halvings = 0; halvings < MOST_HALVINGS; halvings++) {
    double further[MOST_ROWS] = {0};
    for (int i = 0; i < count; i++) {
      further[i] = unknowns[i] + ldexp(stride[i] * longest_stride / longest, -halvings);
    }
    struct local_model there;
    evaluate(whittle, further, &there);
    const double gain = there.value - here->value;
    if (gain > 0) {
      memcpy(unknowns, further, sizeof further);
      *here = there;
      return gain;
    }
  }
  return 0;
}

bool whittle_maximise(const struct whittle *whittle, double *unknowns,
                      struct curvatures *curvatures) {
  struct local_model here;
  memcpy(unknowns, whittle->measured_at, sizeof whittle->measured_at);
  evaluate(whittle, unknowns, &here);
  for (int strides = 0; strides < MOST_STRIDES; strides++) {
    if (take_stride(whittle, unknowns, &here) < last_gain) {
      break;
    }
  }
  *curvatures = here.curvatures;
  return isfinite(here.value);
}

double whittle_changes(const struct whittle *whittle, const double *direction, double *changes) {
  const struct trial trial = trial_at(whittle->model, whittle->measured_at);
  double information = 0;
  memset(changes, 0, sizeof(double) * PERIODOGRAM_BINS);
  for (const struct whittle_bin *bin = whittle->bins; bin < whittle->bins + whittle->count; bin++) {
    struct derivatives derivatives;
    ratio_in(whittle, &trial, bin, &derivatives);
    for (int i = 0; i < derivatives.count; i++) {
      changes[bin->place] += derivatives.value[i] * direction[derivatives.unknown[i]];
    }
    information += bin->of_mocks * pow(changes[bin->place], 2) / 2;
  }
  return information;
}
