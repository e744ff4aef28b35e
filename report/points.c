#include "report/points.h"

#include "model/joint/reading.h"
#include "model/points/catalogue.h"

/* Cells are too coarse if the variance finer than they are is this share of what no interpolation
 * could predict: the noise, and the variance finer than the points' spacing. */
static const double most_share_in_cells = 0.5;

/* That variance is summed over this factor in k, in so many steps. */
static const double range_of_k = 16;
enum { STEPS_IN_K = 64 };

/* Fewer randoms for each object add over 5% to the rms of the shot noise. */
static const double least_randoms = 10;

/* The tangent of 10 degrees, where the plane stretches the sky by 3%. */
static const double widest_plane = 0.176;

static void add_to(double *total, double count) { *total = isnan(*total) ? count : *total + count; }

static void add_counts(struct report *report, const struct point_table *table,
                       const struct point_counts *counts) {
  add_to(&report->points, (double)table->rows);
  add_to(&report->points_used, (double)table->rows - counts->without_position - counts->outside -
                                   counts->without_value - counts->without_weight -
                                   counts->without_exposure);
  add_to(&report->points_without_position, counts->without_position);
  add_to(&report->points_outside, counts->outside);
  add_to(&report->points_without_weight, counts->without_weight);
  if (counts->outside > 0) {
    append(report_new_note(report), NOTE_BYTES,
           "%.0f of the %lld rows of %s lie outside the box, and are left out; to take them in, "
           "correct or leave out --box and --origin",
           counts->outside, (long long)table->rows, table->label);
  }
}

/* Of a set's data, in the modes above this wavenumber, as if the field were isotropic. Past
 * `last_k` the spectrum is taken to fall as k^-(ndim + 1), like an exponential covariance's. */
static double variance_above(const struct data_set *set, double least_k, double last_k) {
  const struct problem *problem = set->joint->problem;
  const enum response response = set->model.instrument.response;
  const int ndim = problem->grid.ndim;
  const int power_of_k = response == RESPONSE_GRADIENT ? 2 : response == RESPONSE_VELOCITY ? -2 : 0;
  const double step = log(range_of_k) / STEPS_IN_K;
  double sum = 0;
  for (int i = 0; i < STEPS_IN_K * set->joint->fields; i++) {
    const int field = i / STEPS_IN_K;
    const double log_k = log(least_k) + (i % STEPS_IN_K + 0.5) * step;
    double k[3] = {0};
    k[ndim - 1] = exp(log_k);
    const double gain = instrument_at(&set->model.instrument, &problem->grid, k) * set->model.bias *
                        (set->mix.count > 0 ? set->mix.weight[field] : 1);
    const double known = fmin(log_k, log(last_k));
    const double log_power =
        spectrum_log_power(spectrum_of_field(problem, field), known) - (ndim + 1) * (log_k - known);
    sum += gain * gain * exp(log_power + (ndim + power_of_k) * log_k);
  }
  return sum * step / (ndim == 2 ? 2 * M_PI : 2 * M_PI * M_PI) / set->layout.components;
}

static void check_cells(struct report *report, const struct data_set *set, bool is_estimated) {
  double tally[TALLY_COUNT];
  tally_set(set, tally);
  const struct grid *grid = &set->problem->grid;
  if (!is_linear(&set->model) || set->joint->problem->power_function ||
      set->model.instrument.multiplier.function || set->model.instrument.psf.values) {
    return;
  }
  double cell = 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    cell = grid->shape[axis] > 1 ? fmax(cell, grid->box[axis] / (double)grid->shape[axis]) : cell;
  }
  const double points = tally[CELL_OBSERVED] / set->layout.channels;
  const double spacing =
      pow(grid->cell_volume * (double)grid->inner_cells / points, 1.0 / grid->ndim);
  const double noise = tally[CELL_OBSERVED] / tally[SUM_W] * pow(set->units.data_unit, 2);
  const double last_k = is_estimated ? M_PI / fmax(cell, spacing) : INFINITY;
  const double in_cells = variance_above(set, M_PI / cell, last_k);
  if (in_cells > most_share_in_cells * (noise + variance_above(set, M_PI / spacing, last_k))) {
    append(
        report_new_note(report), NOTE_BYTES,
        "the cells (%.3g) are too coarse for the spectrum: finer detail has the rms %.3g in %s%s, "
        "beside a noise of %.3g. The model lacks it, so the field follows single points and its "
        "errors are too small; give a larger --shape, or add that rms to the noise",
        cell, sqrt(in_cells), set->problem->tables[TABLE_POINTS].label,
        naming_set(report, (int)(set - set->joint->sets)).text, sqrt(noise));
  }
}

void warn_of_coarse_cells(struct report *report, const struct joint *joint, bool is_estimated) {
  for (int i = 0; joint && i < joint->set_count; i++) {
    if (joint->sets[i].at_points) {
      check_cells(report, &joint->sets[i], is_estimated);
    }
  }
}

/* A row counts as the channel of it that fares best. */
static void report_measured(struct report *report, const struct data_set *set) {
  struct point_counts counts = set->at_points->points.counts;
  const double *best = set->joint->channels[set->first_channel].term.observation.tally;
  for (int i = 1; i < set->layout.channels; i++) {
    const double *own = set->joint->channels[set->first_channel + i].term.observation.tally;
    best = own[CELL_OBSERVED] > best[CELL_OBSERVED] ? own : best;
  }
  counts.without_value = best[CELL_NO_DATUM] + best[CELL_MASKED];
  counts.without_weight = best[CELL_NO_NOISE];
  add_counts(report, &set->problem->tables[TABLE_POINTS], &counts);
  add_to(&report->points_without_value, counts.without_value);
  add_to(&report->points_repeated, counts.repeated);
}

static void report_catalogue(struct report *report, const struct problem *problem) {
  const struct catalogue *catalogue = problem->catalogue;
  const struct point_table *table = &problem->tables[TABLE_CATALOGUE];
  const struct point_counts *counts = &catalogue->of_objects;
  add_counts(report, table, counts);
  add_to(&report->points_without_exposure, counts->without_exposure);
  if (counts->without_exposure > 0) {
    append(
        report_new_note(report), NOTE_BYTES,
        "%.0f of the %lld rows of %s lie in cells that are masked or have no %s, and are left out",
        counts->without_exposure, (long long)table->rows, table->label,
        catalogue->randoms_used > 0 ? "randoms" : "exposure");
  }
  if (catalogue->randoms_used > 0) {
    add_to(&report->randoms_used, catalogue->randoms_used);
  }
  const double needed =
      least_randoms * fmax(catalogue->objects_used, catalogue->observed_cells / 2);
  if (catalogue->randoms_used > 0 && catalogue->randoms_used < needed) {
    append(report_new_note(report), NOTE_BYTES,
           "%s has %.3g randoms for each object and %.3g for each of their cells, so their own "
           "shot noise passes for structure; give %.0f or more, or larger cells",
           problem->tables[TABLE_RANDOMS].label, catalogue->randoms_used / catalogue->objects_used,
           catalogue->randoms_used / catalogue->observed_cells, needed);
  }
}

static void report_targets(struct report *report, const struct data_set *set) {
  const struct point_counts *counts = &set->at_targets->points.counts;
  add_to(&report->predictions_outside, counts->outside);
  if (counts->outside > 0) {
    append(report_new_note(report), NOTE_BYTES,
           "%.0f rows of %s lie outside the box, so their predictions are NaN", counts->outside,
           set->problem->tables[TABLE_TARGETS].label);
  }
}

static void check_plane(struct report *report, const struct problem *problem) {
  const struct grid *grid = &problem->grid;
  double furthest = 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    const double side = grid->box[axis] * (double)grid->inner[axis] / (double)grid->shape[axis];
    const double origin = problem->frame.origin[axis];
    furthest = fmax(furthest, fmax(fabs(origin), fabs(origin + side)));
  }
  if (grid->ndim == 2 && furthest > widest_plane) {
    append(report_new_note(report), NOTE_BYTES,
           "the tangent plane reaches %.3g degrees from its centre, where it stretches lengths by "
           "%.0f%%; for an even scale solve smaller patches",
           atan(furthest) * 180 / M_PI, 100 * furthest * furthest);
  }
}

void report_points(struct report *report, const struct posterior *posterior) {
  bool is_on_sky = false;
  int i = 0;
  for (const struct problem *own = posterior->problem; own; own = own->next_set, i++) {
    const struct data_set *set = posterior->joint ? &posterior->joint->sets[i] : NULL;
    if (set && set->at_points) {
      report_measured(report, set);
    }
    if (own->catalogue) {
      report_catalogue(report, own);
    }
    if (set && set->at_targets) {
      report_targets(report, set);
    }
    is_on_sky |= own->tables[TABLE_POINTS].is_sky || own->tables[TABLE_CATALOGUE].is_sky;
  }
  if (is_on_sky) {
    check_plane(report, posterior->problem);
  }
}
