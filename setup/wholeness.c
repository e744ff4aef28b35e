#include "setup/wholeness.h"

static const char *const names[INPUT_COUNT] = {"data", "noise", "mask", "initial", "truth"};

/* Numbered grids must be one for each part, and only a noise or a mask can serve several. */
static rec_status check_parts(const struct problem *problem, enum input input, int parts) {
  const char *kind = input < INPUT_INITIAL ? "component" : "field";
  int given = 0;
  for (int part = 0; part < (problem->is_numbered[input] ? MOST_PARTS : 1); part++) {
    if (source_of(problem, input, part).kind != SOURCE_NONE && part >= parts) {
      return BAD_INPUT(
          "%s is set for %s [%d], but there %s only %d; check \"%s\", and count from 0",
          names[input], kind, part, parts > 1 ? "are" : "is", parts,
          input < INPUT_INITIAL ? "response" : "fields");
    }
    given += source_of(problem, input, part).kind != SOURCE_NONE;
  }
  const bool is_shared =
      !problem->is_numbered[input] && (input == INPUT_NOISE || input == INPUT_MASK);
  return given == 0 || given == parts || is_shared
             ? REC_OK
             : BAD_INPUT(
                   "%s is set for %d of the %d %ss; set a grid for each, by its number from [0] "
                   "to [%d]",
                   names[input], given, parts, kind, parts - 1);
}

static rec_status check_axes(const struct problem *problem, enum input input) {
  const struct source *source = &problem->input[input];
  const bool has_axes = source->kind != SOURCE_NONE && source->kind != SOURCE_UNIFORM;
  const bool is_at_points = has_table(problem, TABLE_POINTS);
  return !has_axes || source->flat_length ==
                          flat_length_of_data(problem, problem->model.callers_operator.length)
             ? REC_OK
             : BAD_INPUT("%s was set for another shape than the %s; call "
                         "%s first, and then set it from the host's memory",
                         names[input], is_at_points ? "points now have" : "operator now gives",
                         is_at_points ? "rec_set_points" : "rec_set_operator");
}

static rec_status check_set(const struct problem *problem, enum purpose purpose) {
  for (enum input input = INPUT_DATA; input < INPUT_INITIAL; input++) {
    if (input != INPUT_DATA || purpose != TO_SIMULATE) {
      TRY(check_parts(problem, input, data_components(&problem->model, problem->grid.ndim)));
      TRY(check_axes(problem, input));
    }
  }
  if (purpose != TO_SIMULATE && problem->input[INPUT_DATA].kind == SOURCE_NONE) {
    return BAD_INPUT("there are no data; set the grid \"data\"");
  }
  if (problem->input[INPUT_NOISE].kind == SOURCE_NONE && !problem->sigma_is_fitted) {
    return BAD_INPUT("there is no noise; set \"sigma\", \"variance\" or for counts \"exposure\", "
                     "as a grid or uniform");
  }
  return REC_OK;
}

static rec_status check_sets(const struct request *request, enum purpose purpose) {
  for (const struct request *set = request; set; set = set->next_set) {
    TRY(about_set(request, set, check_set(&set->problem, purpose)));
  }
  return REC_OK;
}

rec_status check_whole(const struct request *request, enum purpose purpose) {
  const struct problem *problem = &request->problem;
  TRY(check_sets(request, purpose));
  for (enum input input = INPUT_INITIAL; input < INPUT_COUNT && purpose != TO_SIMULATE; input++) {
    TRY(check_parts(problem, input, (int)request->options.fields));
  }
  if (purpose == TO_SIMULATE && spectrum_of_field(problem, 0)->rows == 0 &&
      !problem->power_function) {
    return BAD_INPUT("there is no power spectrum; call rec_set_power_table or rec_set_power_law");
  }
  return REC_OK;
}
