#include "inference/joint/start.h"

#include "model/joint/reading.h"
#include "model/observation.h"

static const double first_index = -2;    /* of the power law that the spectra start from */
static const double least_signal = 0.05; /* of the noise, so that a first guess is never 0 */
static const double first_sigma = 0.3;   /* of the data's rms */

/* A power law for each field, with this ln P at k_max. */
static rec_status set_laws(const struct fit_context *context, const double *log_powers) {
  const struct grid *grid = &context->problem->grid;
  const int fields = context->posterior->joint->fields;
  const double k[] = {grid->k_max / 2, grid->k_max};
  double power[2 * MOST_SPECTRA] = {0};
  for (int field = 0; field < fields; field++) {
    const int place = place_in_triangle(fields, field, field);
    power[triangle_size(fields) + place] = exp(log_powers[field]);
    power[place] = exp(log_powers[field] - first_index * M_LN2);
  }
  TRY(field_spectra_set(&context->problem->field_spectra, "the first guess of the spectrum", fields,
                        2, k, power));
  return refresh_posterior(context);
}

/* At first each field's finest waves match the noise of a set that sees it, in which units the data
 * can be read. */
static rec_status guess_from_noise(const struct fit_context *context, double *log_powers) {
  const struct joint *joint = context->posterior->joint;
  const struct grid *grid = &context->problem->grid;
  const struct data_set *of_joint = joint->sets;
  int seen_fields = 0;
  for (const struct problem *set = context->problem; of_joint < joint->sets + joint->set_count;
       set = set->next_set, of_joint++) {
    const struct model *model = &set->model;
    struct channel_problem first;
    double sigma = 1;
    state_component_problem(&first, set, 0);
    TRY(least_noise(&first.problem, joint->workspace, &sigma));
    sigma *=
        model->noise_factor / fabs(model->bias) / response_peak(model->instrument.response, grid);
    for (int field = 0; field < joint->fields; field++) {
      const bool sees = of_joint->layout.seen_fields >> field & 1;
      const double weight = sees && model->mix.count > 0 ? fabs(model->mix.weight[field]) : 1;
      if (!(seen_fields >> field & 1)) {
        log_powers[field] = 2 * log(sigma / weight) + log(grid->cell_volume);
      }
    }
    seen_fields |= of_joint->layout.seen_fields;
  }
  return set_laws(context, log_powers);
}

/* Over the components, each about its own mean: the data's weighted variance, and the noise's. */
static double variance_of_set(const struct data_set *set, double *of_noise) {
  double tally[TALLY_COUNT];
  tally_set(set, tally);
  double squares = tally[SUM_W_D_D];
  for (int i = 0; i < set->layout.channels; i++) {
    const double *own = set->joint->channels[set->first_channel + i].term.observation.tally;
    squares -= own[SUM_W] > 0 ? own[SUM_W_D] * own[SUM_W_D] / own[SUM_W] : 0;
  }
  *of_noise = tally[CELL_OBSERVED] / tally[SUM_W];
  return fmax(squares, 0) / tally[SUM_W];
}

/* Then each is scaled to the least variance that its sets have beyond their noise. */
static rec_status guess_from_data(const struct fit_context *context, double *log_powers) {
  const struct joint *joint = context->posterior->joint;
  for (int field = 0; field < joint->fields; field++) {
    double factor = INFINITY;
    for (const struct data_set *set = joint->sets; set < joint->sets + joint->set_count; set++) {
      double noise = 0;
      const double variance = variance_of_set(set, &noise);
      if (set->layout.seen_fields >> field & 1) {
        factor =
            fmin(factor, fmax(variance - noise, least_signal * noise) / set->units.signal_variance);
      }
    }
    log_powers[field] += isfinite(factor) ? log(factor) : 0;
  }
  return set_laws(context, log_powers);
}

/* An unknown sigma comes as the data's range, under which they can be read whatever their units. */
static rec_status guess_sigmas(struct joint_fit *fit, const struct fit_context *context) {
  int i = 0;
  for (struct problem *set = context->problem; i < fit->joint->set_count;
       set = set->next_set, i++) {
    const struct data_set *of_joint = &fit->joint->sets[i];
    fit->of_set[i].data_rms =
        sqrt(variance_of_set(of_joint, &(double){0})) * of_joint->units.data_unit;
    if (set->sigma_is_fitted) {
      set->model.noise_factor = first_sigma * fit->of_set[i].data_rms;
    }
  }
  return context->estimate->of_sigma ? refresh_posterior(context) : REC_OK;
}

/* The mean of a single field as one set shows it; or 0 if that is less than the data's scatter. */
static double clear_mean(const struct data_set *set) {
  const struct joint *joint = set->joint;
  const struct channel *first = &joint->channels[set->first_channel];
  const double *tally = first->term.observation.tally;
  if (joint->fields > 1 || !joint->has_free_mean[0] || !is_stationary(set) ||
      first->mean_gain[0] == 0) {
    return 0;
  }
  const double of_data = tally[SUM_W_D] / tally[SUM_W] +
                         channel_offset(joint, set->first_channel) / set->units.data_unit;
  return of_data * of_data > variance_of_set(set, &(double){0}) ? of_data / first->mean_gain[0] : 0;
}

/* Large means tell the ratios of the biases, and if those were far off would pass for noise. */
static void match_means(const struct joint *joint, struct problem *first) {
  const struct data_set *of_joint = joint->sets;
  double common = 0;
  for (struct problem *set = first; of_joint < joint->sets + joint->set_count;
       set = set->next_set, of_joint++) {
    const double own = clear_mean(of_joint);
    common = common == 0 ? own : common;
    set->model.bias *= own == 0 ? 1 : own / common;
  }
}

/* With the spectra unknown, only a set that sees nothing new can have its bias told from them. */
static bool sees_something_new(const struct data_set *set, struct matrix *directions, int *count) {
  const int fields = set->joint->fields;
  double *own = directions->at[*count];
  for (int field = 0; field < fields; field++) {
    own[field] = set->mix.count > 0 ? set->mix.weight[field] : field == 0;
  }
  struct matrix products = {0};
  for (int i = 0; i <= *count; i++) {
    for (int j = 0; j <= i; j++) {
      for (int field = 0; field < fields; field++) {
        products.at[i][j] += directions->at[i][field] * directions->at[j][field];
      }
    }
  }
  const bool is_new = matrix_factorise(&products, *count + 1, &products);
  *count += is_new;
  return is_new;
}

static rec_status choose_factors(struct joint_fit *fit, const struct estimate *estimate) {
  double *start = array_of(fit, START);
  struct matrix directions;
  int direction_count = 0;
  bool has_bias = false;
  for (int i = 0; i < fit->joint->set_count; i++) {
    const struct data_set *set = &fit->joint->sets[i];
    struct set_factors *factors = &fit->of_set[i];
    const bool is_held =
        estimate->of_power && sees_something_new(set, &directions, &direction_count);
    *factors = (struct set_factors){-1, -1, NAN, NAN, factors->data_rms};
    if (estimate->of_bias && !is_held) {
      start[factors->bias = fit->count++] = log(fabs(set->model.bias));
      has_bias = true;
    }
    if (estimate->of_noise || set->problem->sigma_is_fitted) {
      start[factors->noise = fit->count++] = 2 * log(set->model.noise_factor);
    }
  }
  return has_bias || !estimate->of_bias
             ? REC_OK
             : BAD_INPUT("each data set sees a combination of the fields of its own, so --fit bias "
                         "cannot be told from --power auto; give --power, or fix each --bias");
}

rec_status choose_joint_unknowns(struct joint_fit *fit, const struct fit_context *context) {
  const struct estimate *estimate = context->estimate;
  const int fields = fit->joint->fields;
  double log_powers[MOST_FIELDS] = {0};
  TRY(estimate->of_power ? guess_from_noise(context, log_powers) : refresh_posterior(context));
  if (estimate->of_bias && fit->joint->set_count > 1) {
    match_means(fit->joint, context->problem);
    TRY(refresh_posterior(context));
  }
  TRY(guess_sigmas(fit, context));
  TRY(estimate->of_power ? guess_from_data(context, log_powers) : REC_OK);
  memset(fit->arrays, 0, sizeof(double) * FIT_ARRAYS * (size_t)fit->room);
  fit->nodes = (struct bands){0};
  if (estimate->of_power) {
    fit->nodes = bands_stretched(choose_nodes(context->posterior, most_nodes_for(fields)),
                                 &context->problem->model.anisotropy, context->problem->grid.ndim);
  }
  fit->count = spectral_unknowns(fit);
  for (int i = 0; i < fit->nodes.count * fields; i++) {
    const int node = i / fields;
    const int field = i % fields;
    array_of(fit, START)[unknown_at(fit, node, field, field)] =
        spectrum_log_power(spectrum_of_field(context->problem, field), fit->nodes.log_k[node]);
  }
  TRY(choose_factors(fit, estimate));
  memcpy(array_of(fit, VALUES), array_of(fit, START), sizeof(double) * (size_t)fit->count);
  return REC_OK;
}
