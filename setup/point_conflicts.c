#include "setup/point_conflicts.h"

#include "model/points/catalogue.h"

static rec_status check_table(const struct point_table *table, int ndim) {
  for (int axis = 0; axis < ndim && table->rows > 0; axis++) {
    if (table->position[axis].kind == SOURCE_NONE) {
      return table->is_sky
                 ? BAD_INPUT("%s lacks the column \"%s\"; set it", table->label,
                             sky_column_names[axis])
                 : BAD_INPUT("%s lacks the column \"coordinate[%d]\"; set one for each axis, or "
                             "\"ra\" and \"dec\"",
                             table->label, axis);
    }
  }
  return REC_OK;
}

rec_status check_columns(const struct request *request) {
  for (const struct request *set = request; set; set = set->next_set) {
    for (int kind = 0; kind < TABLE_KINDS; kind++) {
      TRY(about_set(request, set, check_table(&set->problem.tables[kind], request->window.ndim)));
    }
  }
  return REC_OK;
}

static rec_status check_catalogue(const struct request *set, enum purpose purpose) {
  const struct problem *problem = &set->problem;
  const char *label = problem->tables[TABLE_CATALOGUE].label;
  const struct source *noise = &problem->input[INPUT_NOISE];
  if (purpose == TO_SIMULATE) {
    return BAD_INPUT("%s is a catalogue to count, and a simulation draws its own counts; give the "
                     "noise of measurements there, or simulate on a grid with --exposure",
                     label);
  }
  if (has_table(problem, TABLE_POINTS) || problem->input[INPUT_DATA].reader != read_counts) {
    return BAD_INPUT("%s is counted to give the data, but the set has other data too; remove one, "
                     "or make them two sets",
                     label);
  }
  if (has_table(problem, TABLE_RANDOMS) && noise->reader != read_exposure) {
    return BAD_INPUT("the randoms give the exposure of %s, but it has a noise or an exposure too; "
                     "remove one",
                     label);
  }
  return noise->kind != SOURCE_NONE && problem->noise_kind == NOISE_EXPOSURE
             ? REC_OK
             : BAD_INPUT("%s has no values, so its rows are counted; give --randoms or --exposure, "
                         "or name the values with --value",
                         label);
}

static rec_status check_observer(const struct request *set, const struct model *model) {
  if (!isnan(set->options.observer[0]) && model->instrument.response != RESPONSE_VELOCITY &&
      !model->gravity.layout.is_radial) {
    return BAD_INPUT("--observer takes one component of a velocity, or of gravity's; give "
                     "--response velocity, or --gravity with --growth-rate, or remove it");
  }
  return !model->has_observer || has_table(&set->problem, TABLE_POINTS)
             ? REC_OK
             : BAD_INPUT("--observer needs velocities at points; give --points and --value, or "
                         "remove it");
}

static rec_status check_set(const struct request *first, const struct request *set,
                            enum purpose purpose) {
  const struct problem *problem = &set->problem;
  const struct model model = choose_model(set, &set->options);
  TRY(check_observer(set, &model));
  TRY(has_table(problem, TABLE_CATALOGUE) ? check_catalogue(set, purpose) : REC_OK);
  for (const struct point_table *table = problem->tables; table < problem->tables + TABLE_KINDS;
       table++) {
    if (table->rows > 0 && set->callers_operator.length > 0) {
      return BAD_INPUT("%s cannot go with the caller's operator; remove one", table->label);
    }
    if (table->rows > 0 && table->is_sky && first->window.ndim == 2 &&
        isnan(first->options.centre[0])) {
      return BAD_INPUT("the tangent plane for %s has no centre; call rec_choose_grid, or set the "
                       "option \"centre\"",
                       table->label);
    }
  }
  if (has_table(problem, TABLE_RANDOMS) && !has_table(problem, TABLE_CATALOGUE)) {
    return BAD_INPUT("%s are randoms for a catalogue to count, and there is none; remove them, or "
                     "--value",
                     problem->tables[TABLE_RANDOMS].label);
  }
  return interpolates(set) && problem->noise_spectrum.rows > 0
             ? BAD_INPUT("--noise-power describes the noise of a grid, so it cannot go with "
                         "--points or --predict; remove it, or solve for that noise as a second "
                         "field, with --fields and --mix")
             : REC_OK;
}

rec_status check_points(const struct request *request, enum purpose purpose) {
  if (request->lacks_grid) {
    return BAD_INPUT("the solver has no grid yet; call rec_choose_grid once the points are set");
  }
  TRY(check_columns(request));
  for (const struct request *set = request; set; set = set->next_set) {
    TRY(about_set(request, set, check_set(request, set, purpose)));
  }
  return REC_OK;
}
