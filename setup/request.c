#include "setup/request.h"

#include "model/callers_model.h"
#include "model/models.h"

#include <string.h>

bool estimates_power(const struct request *request, enum purpose purpose) {
  return !request->has_own_power && purpose != TO_SIMULATE &&
         (purpose != TO_PLAN || request->power_is_auto || request->options.is_automatic);
}

bool any_set_has_table(const struct request *request, enum table_kind kind) {
  const struct request *set = request;
  while (set && !has_table(&set->problem, kind)) {
    set = set->next_set;
  }
  return set;
}

bool has_any_table(const struct request *request) {
  return any_set_has_table(request, TABLE_POINTS) || any_set_has_table(request, TABLE_CATALOGUE) ||
         any_set_has_table(request, TABLE_TARGETS);
}

struct point_frame frame_of(const struct options *options) {
  return (struct point_frame){options->ndim,
                              {options->origin[0], options->origin[1], options->origin[2]},
                              {options->centre[0], options->centre[1]},
                              options->omega_m};
}

/* Comoving space has one at 0. */
static void choose_observer(const struct request *request, const struct options *options,
                            struct model *model) {
  const bool is_given = !isnan(options->observer[0]);
  const bool is_comoving = options->ndim == 3 && request->problem.tables[TABLE_POINTS].is_sky;
  model->has_observer = options->response == RESPONSE_VELOCITY && (is_given || is_comoving);
  for (int axis = 0; is_given && axis < options->ndim; axis++) {
    model->observer[axis] = options->observer[axis];
  }
}

/* A set that names no observer has the first that any set names; and comoving space has one at 0.
 */
static const double *observer_of_redshifts(const struct request *set,
                                           const struct options *options) {
  static const double at_zero[3];
  const struct request *first = set->first_set ? set->first_set : set;
  if (!isnan(options->observer[0])) {
    return options->observer;
  }
  const double *observer = NULL;
  for (const struct request *other = first; other; other = other->next_set) {
    if (!isnan(other->options.observer[0])) {
      return other->options.observer;
    }
    for (int kind = 0; kind < TABLE_KINDS; kind++) {
      const bool is_comoving = options->ndim == 3 && has_table(&other->problem, kind) &&
                               other->problem.tables[kind].is_sky;
      observer = is_comoving ? at_zero : observer;
    }
  }
  return observer;
}

static struct gravity_settings choose_gravity(const struct request *set,
                                              const struct options *options) {
  const bool has_redshifts = options->gravity > 0 && options->growth_rate > 0;
  const double *observer = has_redshifts ? observer_of_redshifts(set, options) : NULL;
  struct gravity_settings gravity = {{(int)options->gravity, observer != NULL},
                                     .growth_rate = options->growth_rate};
  for (int axis = 0; observer && axis < options->ndim; axis++) {
    gravity.observer[axis] = observer[axis] - options->origin[axis];
  }
  return gravity;
}

static const struct model_kind *choose_kind(const struct model *model,
                                            const struct options *options) {
  if (model->callers.per_cell || model->callers.forward) {
    return model->callers.per_cell ? &callers_cell_model : &callers_grid_model;
  }
  const struct model_kind *for_counts = has_gravity(model) ? &power_model : &lognormal_model;
  const struct model_kind *kind = options->model != MODEL_AUTO
                                      ? model_kind_at((int)options->model - MODEL_FIRST_KIND)
                                  : model->has_counts ? for_counts
                                                      : &linear_model;
  return kind == &linear_model && has_gravity(model) ? &proportional_model : kind;
}

struct model choose_model(const struct request *request, const struct options *options) {
  const struct problem *problem = &request->problem;
  const bool has_exposure =
      problem->input[INPUT_NOISE].kind != SOURCE_NONE && problem->noise_kind == NOISE_EXPOSURE;
  struct model model = {.gravity = choose_gravity(request, options),
                        .callers = request->callers,
                        .callers_operator = request->callers_operator,
                        .mix = options->mix,
                        .has_counts = options->likelihood == LIKELIHOOD_AUTO
                                          ? has_exposure
                                          : options->likelihood == LIKELIHOOD_POISSON,
                        .bias = options->bias,
                        .noise_factor = 1,
                        .level = 1,
                        .anisotropy = options->anisotropy,
                        .mean = options->mean};
  model.kind = choose_kind(&model, options);
  model.instrument = (struct instrument){{options->beam[0], options->beam[1], options->beam[2]},
                                         model.has_counts,
                                         options->wedge,
                                         options->removes_mean,
                                         request->transfer,
                                         (enum response)options->response,
                                         options->negated,
                                         request->psf,
                                         request->multiplier,
                                         request->gains_revision};
  choose_observer(request, options, &model);
  const bool wants_free =
      options->mean_choice == MEAN_FREE || (options->mean_choice == MEAN_AUTO && is_linear(&model));
  model.free_mean =
      wants_free && instrument_at(&model.instrument, &request->window, (const double[3]){0}) != 0;
  return model;
}

bool is_all_linear(const struct request *request) {
  bool all = true;
  for (const struct request *set = request; set; set = set->next_set) {
    const struct model model = choose_model(set, &set->options);
    all = all && is_linear(&model);
  }
  return all;
}

bool has_joint_data(const struct request *request) {
  const struct options *options = &request->options;
  return request->next_set || interpolates(request) || options->fields > 1 ||
         options->response != RESPONSE_SCALAR || options->negated || options->mix.count > 0 ||
         request->multiplier.function || request->callers_operator.length > 0 ||
         (request->psf.values && !is_all_linear(request));
}

/* A chain needs the gradient by x, which the linear model has only there. */
bool is_joint(const struct request *request) {
  return has_joint_data(request) ||
         (request->options.sampler == SAMPLER_MCMC && is_all_linear(request));
}

rec_status about_set(const struct request *first, const struct request *set, rec_status status) {
  int number = 1;
  for (const struct request *earlier = first; earlier != set; earlier = earlier->next_set) {
    number++;
  }
  return status == REC_OK || !first->next_set
             ? status
             : FAIL(status, "data set %d: %s", number, rec_error());
}

static rec_status refuse_parameter(const struct model *model, const struct parameter *known,
                                   const char *name) {
  char names[128] = "";
  for (int i = 0; i < MOST_PARAMETERS && known[i].name; i++) {
    append(names, sizeof names, "%s%s", i ? ", " : "its parameters are ", known[i].name);
  }
  return BAD_INPUT("the %s model has no parameter '%s'; %s", model->kind->name, name,
                   names[0] ? names : "remove --param, or choose the --model that it belongs to");
}

rec_status read_parameters(const struct options *options, struct model *model) {
  const struct parameter *known = model->kind->parameters;
  for (int i = 0; i < MOST_PARAMETERS; i++) {
    model->parameter[i] = known[i].fallback;
  }
  for (const struct named_number *given = options->parameters;
       given < options->parameters + options->parameter_count; given++) {
    const int i = place_of_parameter(model->kind, given->name);
    if (i < 0) {
      return refuse_parameter(model, known, given->name);
    }
    if (given->value <= known[i].above) {
      return BAD_INPUT("--param %s cannot be %g; give more than %g", given->name, given->value,
                       known[i].above);
    }
    model->parameter[i] = given->value;
  }
  for (int i = 0; i < MOST_PARAMETERS; i++) {
    if (known[i].is_required && isnan(model->parameter[i])) {
      return BAD_INPUT("the %s model needs the parameter '%s'; give --param %s=VALUE",
                       model->kind->name, known[i].name, known[i].name);
    }
  }
  return REC_OK;
}
