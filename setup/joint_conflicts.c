#include "setup/joint_conflicts.h"

#include "setup/automatic.h"
#include "setup/joint_layout.h"

static rec_status check_spectrum(const struct request *request) {
  const struct problem *problem = &request->problem;
  const int fields = (int)request->options.fields;
  const int given = problem->spectrum.is_table ? 1 : problem->field_spectra.fields;
  if (!request->has_own_power) {
    return REC_OK;
  }
  if (problem->power_function && fields > 1) {
    return BAD_INPUT("a power function describes one field, and --fields is %d; give a table",
                     fields);
  }
  return given == 0 || given == fields
             ? REC_OK
             : BAD_INPUT(
                   "%s describes %d field%s, and --fields is %d; correct that, or give a table "
                   "of k and the %d spectra P11, P12, ... of the upper triangle",
                   problem->spectrum_label, given, given > 1 ? "s" : "", fields,
                   triangle_size(fields));
}

static rec_status check_mix(const struct request *set, const struct model *model) {
  const int fields = (int)set->options.fields;
  const bool sees_e_and_b = fields == 2 && is_spin_two(model->instrument.response);
  if (model->mix.count > 0 && model->mix.count != fields) {
    return BAD_INPUT("--mix has %d weight%s, and --fields is %d; give one for each field",
                     model->mix.count, model->mix.count > 1 ? "s" : "", fields);
  }
  if (model->mix.count == 0 && fields > 1 && !(sees_e_and_b && is_linear(model))) {
    return BAD_INPUT(
        "with --fields %d, the data must say which combination of them they see%s; give "
        "--mix with a weight for each",
        fields, sees_e_and_b ? ", since only the linear model takes two as E and B" : "");
  }
  return REC_OK;
}

static rec_status check_response(const struct request *set, const struct model *model) {
  const struct instrument *instrument = &model->instrument;
  const char *response = options_get(&set->options, "response");
  const int components = data_components(model, set->window.ndim);
  if (is_spin_two(instrument->response) && set->window.ndim != 2) {
    return BAD_INPUT(
        "--response %s is that of a map, and the grid has three axes; solve each map as "
        "a data set, with --and and --fields",
        response);
  }
  if (instrument->multiplier.function && instrument->response != RESPONSE_SCALAR) {
    return BAD_INPUT("--response %s and the caller's multiplier exclude each other; remove one",
                     response);
  }
  if (instrument->negated >> components) {
    return BAD_INPUT("--negate %s names a component that the data lack, since they have %d; count "
                     "from 1, or check --response",
                     options_get(&set->options, "negate"), components);
  }
  return REC_OK;
}

static rec_status check_operator(const struct request *first, const struct request *set,
                                 const struct model *model) {
  const char *culprit = instrument_components(&model->instrument, set->window.ndim) > 1
                            ? "a response of several components"
                        : set->problem.noise_spectrum.rows > 0 ? "a spectrum of the noise"
                        : first->communicator                  ? "a solver of rec_petsc_create"
                                                               : NULL;
  return model->callers_operator.length > 0 && culprit
             ? BAD_INPUT(
                   "the caller's operator takes one whole grid to data of its own shape, so it "
                   "cannot go with %s; remove one",
                   culprit)
             : REC_OK;
}

static rec_status check_set(const struct request *first, const struct request *set) {
  const struct model model = choose_model(set, &set->options);
  TRY(check_response(set, &model));
  TRY(check_mix(set, &model));
  return check_operator(first, set, &model);
}

static rec_status check_size(const struct joint_layout *layout) {
  if (layout->channels > MOST_CHANNELS) {
    return BAD_INPUT(
        "the data fill more than %d grids, over all sets and components; give fewer, or "
        "for an operator's data a larger grid",
        MOST_CHANNELS);
  }
  return layout->latents <= MOST_LATENTS
             ? REC_OK
             : BAD_INPUT(
                   "the fields and the components with --noise-power come to %d, and at most %d "
                   "can; give fewer",
                   layout->latents, MOST_LATENTS);
}

static rec_status check_work(const struct request *request, enum purpose purpose) {
  const struct automatic automatic = automatic_for(request, &request->options, purpose);
  const enum method_choice method = method_choice_for(&request->options, purpose);
  const struct {
    bool applies;
    const char *what, *remedy;
  } limits[] = {
      {method == METHOD_LBFGS && request->options.gravity == 0, "--method lbfgs", "remove it"},
      {method == METHOD_TAO, "--method tao", "remove it"},
      {has_initial_field(request), "--initial", "remove it"},
      {automatic.validates && !any_set_has_table(request, TABLE_POINTS), "--validate", "remove it"},
      {automatic.trend_degree > 0, "--trend", "remove it"},
      {automatic.anisotropy, "--anisotropy auto", "give the matrix, or remove it"},
      {purpose == TO_CHECK_GRADIENT, "the check of the gradient",
       "check the model on a solver of its own"}};
  for (int i = 0; i < COUNT_OF(limits) && purpose != TO_SIMULATE; i++) {
    if (limits[i].applies && !has_joint_data(request)) {
      return BAD_INPUT("%s cannot be used with --sampler mcmc; the linear model's samples are "
                       "exact without a chain, so remove that",
                       limits[i].what);
    }
    if (limits[i].applies) {
      return BAD_INPUT("%s needs a single scalar map: no --points, --predict, --and, --fields, "
                       "--mix, --response or "
                       "--negate, and --psf only with the linear model; %s",
                       limits[i].what, limits[i].remedy);
    }
  }
  return REC_OK;
}

rec_status check_joint(const struct request *request, const struct grid *grid,
                       enum purpose purpose) {
  TRY(check_spectrum(request));
  if (!is_joint(request)) {
    return REC_OK;
  }
  for (const struct request *set = request; set; set = set->next_set) {
    TRY(about_set(request, set, check_set(request, set)));
  }
  const struct joint_layout layout = choose_joint_layout(request, grid, purpose);
  TRY(check_size(&layout));
  return check_work(request, purpose);
}
