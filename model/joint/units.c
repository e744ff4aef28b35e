#include "model/joint/units.h"

#include "model/amplitudes.h"
#include "model/joint/callers_operator.h"
#include "model/joint/reading.h"
#include "model/observation.h"

/* Correlated fields can all add up in one mode. A field with no power takes the largest unit. */
rec_status choose_field_units(struct joint *joint, double *log_power_unit) {
  const struct problem *problem = joint->problem;
  const struct grid *grid = &problem->grid;
  double largest = -INFINITY;
  for (int field = 0; field < joint->fields; field++) {
    TRY(find_log_peak(problem, spectrum_of_field(problem, field), joint->workspace,
                      &log_power_unit[field]));
    log_power_unit[field] += joint->layout.is_correlated ? log(joint->fields) : 0;
    largest = fmax(largest, log_power_unit[field]);
  }
  joint->summary->field_unit = exp((largest - log(grid->cell_volume)) / 2);
  for (int field = 0; field < joint->fields; field++) {
    log_power_unit[field] = isfinite(log_power_unit[field]) ? log_power_unit[field] : largest;
    joint->field_unit[field] = exp((log_power_unit[field] - log(grid->cell_volume)) / 2);
    if (!isnormal(joint->field_unit[field])) {
      return refuse_empty_spectrum(problem);
    }
  }
  return REC_OK;
}

static void choose_mix(struct data_set *set) {
  const struct joint *joint = set->joint;
  const struct model *given = &set->problem->model;
  set->mix = joint->fields == 1 && given->mix.count == 0 ? (struct mix){1, {1}} : given->mix;
  set->model = *given;
  set->model.mean = 0;
  set->units.filter_gain = 1;
  set->units.field_unit = 0;
  for (int field = 0; field < joint->fields; field++) {
    const double weight = set->mix.count > 0 ? set->mix.weight[field] : 1;
    set->model.mean += weight * given->mean;
    set->units.field_unit += fabs(weight) * joint->field_unit[field];
  }
}

static rec_status choose_signal_unit(struct data_set *set) {
  const struct problem *problem = set->problem;
  const struct model *model = &set->model;
  struct prior *units = &set->units;
  units->signal_unit = is_linear(model) ? fabs(model->bias) * units->field_unit : 1;
  if (is_callers(model) && !model->has_counts && !set->callers_operator) {
    struct channel_problem first;
    state_component_problem(&first, problem, 0);
    TRY(least_noise(&first.problem, set->joint->workspace, &units->signal_unit));
  }
  return REC_OK;
}

/* Counts have no unit. Correlated noise counts as signal. */
static void choose_instrument_unit(struct data_set *set) {
  const struct problem *problem = set->problem;
  const struct grid *grid = &problem->grid;
  const struct instrument *instrument = &set->model.instrument;
  set->instrument_unit = set->model.has_counts
                             ? 1
                             : instrument_peak(instrument) *
                                   response_peak(instrument->response, grid) *
                                   (set->gains.components > 0 ? set->gains.peak : 1);
  if (set->layout.has_noise_power) {
    const double log_peak = spectrum_log_peak(&problem->noise_spectrum, grid->k_min, grid->k_max);
    set->instrument_unit =
        hypot(set->instrument_unit,
              exp((log_peak - log(grid->cell_volume)) / 2) / set->units.signal_unit);
  }
}

/* Under a nonlinear model or the caller's operator, only which of them are 0 means much. */
static void find_mean_gains(struct data_set *set, double of_operator) {
  const struct joint *joint = set->joint;
  const struct instrument *instrument = &set->model.instrument;
  const double filter = instrument_at(instrument, &set->problem->grid, (const double[3]){0});
  const double of_mix = copysign(1, set->model.bias) / set->units.field_unit;
  for (int i = 0; i < set->layout.channels; i++) {
    const int component = i % set->layout.components;
    const double gain =
        set->gains.components > 0 ? set->gains.at_zero[component % set->gains.components] : 1;
    const double sign = instrument->negated >> component & 1 ? -1 : 1;
    const double factor = sign * gain * filter / set->instrument_unit * of_mix;
    set->constant = set->callers_operator && is_linear(&set->model) ? factor * set->model.mean : 0;
    for (int field = 0; field < joint->fields; field++) {
      joint->channels[set->first_channel + i].mean_gain[field] =
          of_operator * factor * set->mix.weight[field] * joint->field_unit[field];
    }
  }
}

rec_status choose_set_units(struct data_set *set) {
  struct operator_trial trial = {1, 1};
  choose_mix(set);
  TRY(choose_signal_unit(set));
  choose_instrument_unit(set);
  TRY(set->callers_operator ? callers_operator_try(set->callers_operator, &set->model, &trial)
                            : REC_OK);
  set->units.data_unit = set->units.signal_unit * set->instrument_unit * trial.gain;
  if (!isnormal(set->units.data_unit)) {
    return refuse_empty_signal(set->problem);
  }
  find_mean_gains(set, trial.mean_gain);
  return REC_OK;
}
