#include "report/warnings.h"

#include "model/joint/reading.h"
#include "setup/seam.h"

/* A chi2 is worth a note if it is off by this factor, and by this many standard deviations. */
static const double surprise_if_fitted = 1.05;
static const double surprise_if_linear = 1.25;
static const double surprise = 2;
static const double surprising_sigmas = 6;

/* A spectrum has a floor if its last factor in k is this much flatter than its steepest, and that
 * is at least this steep. Nodes count if they are known to this share. */
static const double floor_range = 1.7;
static const double floor_flattening = 0.4;
static const double least_steepness = 1.5;
static const double known_share = 0.15;

/* Of the rms of a result, over the prior's. */
static const double most_roughness = 1.4;

/* Intervals of 95% that cover less or more than these are wrong, if there are cells enough. */
static const double least_coverage = 0.9;
static const double most_coverage = 0.99;
static const double cells_for_coverage = 300;

/* With consistent inputs, min chi2 has a degree of freedom for each observed cell, less one for a
 * free mean. It lies between chi2 - gap and chi2. Returns 1 if it is too high, -1 if too low. */
static int judge_chi2(const struct report *report, const struct model *model, double least_factor) {
  const double freedom = report->observed_cells - model->free_mean;
  const double factor = fmax(least_factor, 1 + surprising_sigmas * sqrt(2 / fmax(freedom, 1)));
  return freedom < 1
             ? 0
             : (report->chi2 - report->gap > factor * freedom) - (report->chi2 < freedom / factor);
}

static struct phrase faults_of_response(const struct problem *problem) {
  bool has_components = false;
  bool has_psf = false;
  for (const struct problem *set = problem; set; set = set->next_set) {
    has_components |= instrument_components(&set->model.instrument, problem->grid.ndim) > 1;
    has_psf |= set->model.instrument.psf.values != NULL;
  }
  struct phrase faults = {""};
  append(faults.text, sizeof faults.text, "%s%s%s",
         has_components ? "components of the wrong order or sign; " : "",
         has_psf ? "a wrong PSF; " : "", problem->next_set ? "sets that disagree; " : "");
  return faults;
}

/* For other models than the linear one, chi2 is only roughly the number of cells. */
static void check_consistency(struct report *report, const struct problem *problem) {
  const struct model *model = hardest_model(problem);
  const int excess = judge_chi2(report, model, is_linear(model) ? surprise_if_linear : surprise);
  const bool high = excess > 0;
  if (excess == 0 || (!high && !is_linear(model))) {
    return;
  }
  append(
      report_new_note(report), NOTE_BYTES,
      "chi2 per observed cell is %.3g, where consistent inputs give about 1: the data vary %s "
      "than the spectrum and the noise predict. Likely causes: %sa noise that is too %s, or sigma "
      "and variance mixed up; a box or spectrum in other units (Mpc or Mpc/h, radians or "
      "degrees); %s%s%s",
      report->chi2_per_observed, high ? "more" : "less",
      high ? faults_of_response(problem).text : "", high ? "small" : "large",
      high ? "too small a bias or too wide a beam; unobserved cells that are not masked; a "
             "wrong fixed mean; a cut-out that is not periodic"
           : "too large a bias; data smoothed by a beam that was not given; gaps marked by a "
             "large noise in place of a mask",
      problem->points ? "; weights that are only relative, which --fit noise scales" : "",
      is_convex(model) ? "" : "; wrong parameters of the model, or a poor local minimum");
}

static double slope_between(const struct estimate *estimate, int low, int high) {
  return log(estimate->power[high] / estimate->power[low]) /
         log(estimate->k[high] / estimate->k[low]);
}

/* The power at which the fitted spectrum levels off, or 0. */
static double floor_of_spectrum(const struct estimate *estimate) {
  double steepest = 0;
  double last_slope = 0;
  double last_power = 0;
  for (int high = 1, low = 0; high < estimate->rows; high++) {
    while (estimate->k[low + 1] * floor_range <= estimate->k[high]) {
      low++;
    }
    if (estimate->power_error[low] < known_share * estimate->power[low] &&
        estimate->power_error[high] < known_share * estimate->power[high]) {
      last_slope = slope_between(estimate, low, high);
      last_power = estimate->power[high];
      steepest = fmin(steepest, last_slope);
    }
  }
  return steepest < -least_steepness && last_slope > floor_flattening * steepest ? last_power : 0;
}

/* A fitted spectrum takes up any noise that sigma lacks, but cannot give back what it overstates.
 */
static void check_guessed_sigma(struct report *report, const struct assembly *assembly) {
  const struct problem *problem = assembly->posterior.problem;
  const double floor_rms = fabs(problem->model.bias) *
                           sqrt(floor_of_spectrum(&assembly->estimate) / problem->grid.cell_volume);
  if (judge_chi2(report, &problem->model, surprise_if_fitted) < 0) {
    append(
        report_new_note(report), NOTE_BYTES,
        "the noise that was given (rms %.3g) is more than the data have, since chi2 per observed "
        "cell is %.3g even with the spectrum fitted; the field is too smooth and its errors too "
        "large, so give less, or --sigma auto",
        report->noise_rms, report->chi2_per_observed);
  } else if (floor_rms > report->noise_rms) {
    append(report_new_note(report), NOTE_BYTES,
           "the fitted spectrum levels off at small scales, like a white noise of sigma %.3g, "
           "where the noise that was given has the rms %.3g; if that is noise, the field keeps it "
           "and its errors are too small, so give more, or --sigma auto",
           hypot(floor_rms, report->noise_rms), report->noise_rms);
  }
}

static void check_fitted_sigma(struct report *report) {
  if (report->set_rows == 0 && isgreater(report->sigma_error, report->sigma / 4)) {
    append(report_new_note(report), NOTE_BYTES,
           "the data cannot tell white noise from the field's finest detail: sigma is at most "
           "%.3g, and may be 0. The run took %.3g, which matters in observed cells but hardly in "
           "gaps; give --sigma if you know it",
           report->sigma_bound, report->sigma);
  }
}

static void check_measured(struct report *report, const char *name, int set, double value,
                           double error) {
  if (isgreater(error, fabs(value) / 3)) {
    append(report_new_note(report), NOTE_BYTES,
           "the data hardly measure the %s%s (%.2g +- %.2g), and allow 0; the field and its errors "
           "take it as known, so give it and drop it from --fit if you can",
           name, naming_set(report, set).text, value, error);
  }
}

static void check_edges(struct report *report, const struct problem *problem,
                        const struct edges *edges) {
  static const double largest_shown_ratio = 100;
  const struct grid *grid = &problem->grid;
  int64_t axes[3];
  int count = 0;
  double ratio = 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    const struct edge_jump jump = judge_seam(edges, axis, &problem->model.instrument.psf);
    if (grid->shape[axis] == grid->inner[axis] && jump.periodicity == NOT_PERIODIC) {
      axes[count++] = axis;
      ratio = fmax(ratio, jump.ratio);
    }
  }
  if (count > 0) {
    append(
        report_new_note(report), NOTE_BYTES,
        "the data are not periodic along %s %s: opposite edges differ %s %.3g times as much as "
        "neighbouring cells do. That spoils the field near the edges, and any fit; give --pad auto",
        count > 1 ? "axes" : "axis", integers_text(axes, count, " and ").text,
        ratio > largest_shown_ratio ? "over" : "up to", fmin(ratio, largest_shown_ratio));
  }
}

static void check_extremes(struct report *report, const struct extremes *extremes,
                           const char *label) {
  for (int end = LOW_END; end <= HIGH_END; end++) {
    struct lone_value lone;
    if (find_lone_value(extremes, end, &lone)) {
      append(report_new_note(report), NOTE_BYTES,
             "%.0f %s the value %.9g, far from the next (%.4g), and %s taken as measured; if it "
             "marks gaps in %s, make it NaN, declare it as the fill value, or give a mask",
             lone.cells, lone.cells > 1 ? "cells hold" : "cell holds", lone.value, lone.nearest,
             lone.cells > 1 ? "were" : "was", label);
    }
  }
}

static void check_channels(struct report *report, const struct joint *joint) {
  for (int i = 0; joint && i < joint->channel_count; i++) {
    struct channel_problem own;
    struct phrase label = {""};
    state_channel_problem(&own, joint, i);
    append(label.text, sizeof label.text, "%s%s", own.problem.input[INPUT_DATA].label,
           naming_set(report, (int)(joint->channels[i].set - joint->sets)).text);
    check_extremes(report, &joint->channels[i].extremes, label.text);
  }
}

static void check_validation(struct report *report) {
  const double coverage = report->validation_coverage;
  if (!isnan(coverage) && report->validation_cells >= cells_for_coverage &&
      (coverage < least_coverage || coverage > most_coverage)) {
    append(report_new_note(report), NOTE_BYTES,
           "the 95%% intervals cover %.1f%% of the data that were hidden, so the errors are too "
           "%s; %s",
           100 * coverage, coverage < least_coverage ? "small" : "large",
           isnan(report->sigma)
               ? "check the noise, the spectrum and the padding, or leave them to --auto"
               : "the map may be rougher in some parts than in others, so solve those apart");
  }
}

/* A result is smoother than a draw of the prior, unless the model strains to fit the data. */
static void check_roughness(struct report *report, const struct model_kind *kind) {
  if (kind->if_too_rough && report->field_rms > most_roughness * report->prior_rms) {
    append(report_new_note(report), NOTE_BYTES,
           "the result has %.2g times the prior's rms, so the %s model does not describe these "
           "data: %s",
           report->field_rms / report->prior_rms, kind->name, kind->if_too_rough);
  }
}

void add_warnings(struct report *report, const struct assembly *assembly) {
  const struct problem *problem = assembly->posterior.problem;
  const struct estimate *estimate = &assembly->estimate;
  check_channels(report, assembly->posterior.joint);
  check_extremes(report, &assembly->inspection.extremes, problem->input[INPUT_DATA].label);
  if (!problem->points) {
    check_edges(report, problem, &assembly->inspection.edges);
  }
  const int earlier_notes = report->note_count;
  if (is_linear(hardest_model(problem)) && !problem->points && estimate->of_power &&
      !estimate->of_sigma && !estimate->of_noise) {
    check_guessed_sigma(report, assembly);
  }
  if (report->note_count == earlier_notes && !estimate->of_sigma) {
    check_consistency(report, problem);
  }
  check_roughness(report, hardest_model(problem)->kind);
  check_fitted_sigma(report);
  /* Chains take no number as known. */
  for (int i = 0; i < greatest(report->set_rows, 1) && assembly->layout.mcmc.chains == 0; i++) {
    const bool has_sets = report->set_rows > 0;
    check_measured(report, "bias", i, has_sets ? report->of_set.bias[i] : report->bias,
                   has_sets ? report->of_set.bias_error[i] : report->bias_error);
    check_measured(report, "noise factor", i,
                   has_sets ? report->of_set.noise_factor[i] : report->noise_factor,
                   has_sets ? report->of_set.noise_factor_error[i] : report->noise_factor_error);
  }
  check_validation(report);
}
