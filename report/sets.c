#include "report/sets.h"

#include "inference/joint/b_modes.h"
#include "model/joint/evaluation.h"
#include "report/offsets.h"

/* Standard errors that make a finding worth a note: a flipped sign, and any other B modes, which
 * must also be this many times the noise's. */
static const double sure_of_flip = 3.5;
static const double sure_of_b_modes = 5;
static const double least_b_mode_ratio = 1.5;

static void report_fields(struct report *report, const struct joint *joint) {
  double norms[MOST_FIELDS];
  joint_measure_fields(joint, joint->x, joint->modes[0], report->field_means, norms);
  for (int field = 0; field < joint->fields; field++) {
    report->field_means[field] =
        joint->mean[field] + report->field_means[field] * joint->field_unit[field];
    bool shows_mean = false;
    for (int i = 0; i < joint->channel_count; i++) {
      shows_mean = shows_mean || joint->channels[i].mean_gain[field] != 0;
    }
    if (shows_mean && joint->problem->wants_free_mean && !joint->has_free_mean[field]) {
      append(
          report_new_note(report), NOTE_BYTES,
          "the data cannot tell the mean of field %d from the earlier fields', so it is fixed at "
          "0 and theirs take it up",
          field + 1);
    }
  }
  report->mean = report->field_means[0];
}

/* An operator's data are one component, in however many channels. */
static void report_components(struct report *report, const struct joint *joint) {
  for (int i = 0; i < joint->channel_count; i++) {
    const struct channel *channel = &joint->channels[i];
    report->component_rows +=
        !channel->set->callers_operator || component_of_channel(joint, i) == 0;
    const int row = report->component_rows - 1;
    report->of_component.set[row] = (double)(channel->set - joint->sets);
    report->of_component.chi2[row] += channel->deviance;
    report->of_component.observed[row] += channel->term.observation.tally[CELL_OBSERVED];
  }
}

/* Reading refuses only a set that has no observed cell at all. */
static void check_components(struct report *report) {
  for (int row = 0, number = 1; row < report->component_rows; row++, number++) {
    const double *set = &report->of_component.set[row];
    number = row > 0 && set[0] == set[-1] ? number : 1;
    if (report->of_component.observed[row] == 0) {
      append(report_new_note(report), NOTE_BYTES,
             "component %d%s has no observed cell, so the result rests on the others; check its "
             "data, its mask and its noise, where 0 means unobserved",
             number, naming_set(report, (int)*set).text);
    }
  }
}

static void report_factors(struct report *report, const struct assembly *assembly, int index) {
  const struct problem *problem = assembly->posterior.joint->sets[index].problem;
  const struct set_factors *fitted = &assembly->joint_fit.of_set[index];
  const bool has_fit = assembly->layout.fits_jointly && assembly->estimate.rounds > 0;
  if (has_fit && fitted->bias >= 0) {
    report->of_set.bias[index] = problem->model.bias;
    report->of_set.bias_error[index] = fitted->bias_error;
  }
  if (has_fit && fitted->noise >= 0) {
    const bool is_sigma = problem->sigma_is_fitted;
    (is_sigma ? report->of_set.sigma : report->of_set.noise_factor)[index] =
        problem->model.noise_factor;
    (is_sigma ? report->of_set.sigma_error : report->of_set.noise_factor_error)[index] =
        fitted->noise_error;
  }
  if (isgreater(report->of_set.sigma_error[index], report->of_set.sigma[index] / 4)) {
    append(report_new_note(report), NOTE_BYTES,
           "the data cannot tell the white noise%s from the field's finest detail: the run took "
           "sigma %.3g, but it may be 0; give --sigma if you know it",
           naming_set(report, index).text, report->of_set.sigma[index]);
  }
}

/* Flipping either component turns the same B modes into E, but the maps have opposite signs. */
static void warn_of_flip(struct report *report, int index, const struct data_set *set,
                         const struct b_modes *found) {
  const unsigned negated = set->model.instrument.negated;
  const char *const remedies[] = {"give --negate 2", "give --negate 1,2 or remove --negate",
                                  "remove --negate 2", "give --negate 1 or --negate 2 alone"};
  append(
      report_new_note(report), NOTE_BYTES,
      "one component%s seems to have the wrong sign: flipping it would turn the B modes into E "
      "(%.1f standard errors); %s. Conventions differ on the second component; flipping the first "
      "instead gives the same map with the opposite sign",
      naming_set(report, index).text, found->flip_significance, remedies[negated]);
}

static void report_b_modes(struct report *report, int index, const struct data_set *set) {
  const struct b_modes found = measure_b_modes(set);
  report->of_set.b_mode[index] = found.ratio;
  report->of_set.b_mode_error[index] = found.error;
  if (isgreater(found.flip_significance, sure_of_flip) && found.flip_gives_e) {
    warn_of_flip(report, index, set, &found);
  } else if (set->mix.count > 0 &&
             isgreater(found.ratio, fmax(least_b_mode_ratio, 1 + sure_of_b_modes * found.error))) {
    append(report_new_note(report), NOTE_BYTES,
           "the B modes%s have %.3g times the power that the noise predicts, and no flipped sign "
           "explains it. Check that the components are in order and that x is the last axis, and "
           "check the noise and the padding; or solve for B too, with --fields 2",
           naming_set(report, index).text, found.ratio);
  }
}

/* The report's own numbers are the first set's. */
rec_status report_sets(struct report *report, const struct assembly *assembly) {
  struct joint *joint = assembly->posterior.joint;
  report_fields(report, joint);
  report->set_rows = joint->set_count;
  for (int i = 0; i < joint->set_count; i++) {
#define UNKNOWN(name) report->of_set.name[i] = NAN;
    SET_COLUMNS(UNKNOWN)
    report_factors(report, assembly, i);
    if (is_spin_two(joint->sets[i].model.instrument.response)) {
      report_b_modes(report, i, &joint->sets[i]);
    }
  }
  report->bias = report->of_set.bias[0];
  report->bias_error = report->of_set.bias_error[0];
  report->noise_factor = report->of_set.noise_factor[0];
  report->noise_factor_error = report->of_set.noise_factor_error[0];
  report->sigma = report->of_set.sigma[0];
  report->sigma_error = report->of_set.sigma_error[0];
  joint_evaluate(joint, false, joint->x, false, NULL);
  report_components(report, joint);
  check_components(report);
  warn_of_offsets(report, joint);
  return failure_status(&joint->workspace->callers_failure);
}
