#include "setup/conflicts.h"

#include "model/models.h"
#include "setup/automatic.h"
#include "setup/fitted_numbers.h"

static rec_status check_likelihood(const struct request *request, const struct model *model) {
  const struct source *noise = &request->problem.input[INPUT_NOISE];
  if (noise->kind != SOURCE_NONE &&
      model->has_counts != (request->problem.noise_kind == NOISE_EXPOSURE)) {
    return model->has_counts ? BAD_INPUT("--likelihood poisson takes an exposure, and not the "
                                         "noise %s; give --exposure",
                                         noise->label)
                             : BAD_INPUT("--likelihood gaussian takes a noise, and not the "
                                         "exposure %s; give --sigma, or --likelihood poisson",
                                         noise->label);
  }
  const struct instrument *instrument = &model->instrument;
  const char *culprit = is_linear(model) || model->kind == &proportional_model ? "--model linear"
                        : instrument->response != RESPONSE_SCALAR              ? "--response"
                        : instrument->negated                                  ? "--negate"
                        : instrument->psf.has_negatives   ? "a --psf with negative values"
                        : instrument->multiplier.function ? "the caller's multiplier"
                        : instrument->wedge >= 0          ? "--wedge"
                        : instrument->transfer.rows > 0   ? "--transfer"
                                                          : NULL;
  if (model->has_counts && culprit) {
    return BAD_INPUT("%s could make the mean count negative, so --likelihood poisson refuses it; "
                     "remove it, or use --likelihood gaussian",
                     culprit);
  }
  return REC_OK;
}

static rec_status check_gravity(const struct options *options, const struct model *model) {
  if (!has_gravity(model)) {
    return options->growth_rate == 0
               ? REC_OK
               : BAD_INPUT(
                     "--growth-rate moves the particles of --gravity, and there is none; give "
                     "--gravity 2lpt, or remove it");
  }
  if (options->method == METHOD_NEWTON) {
    return BAD_INPUT(
        "--method newton cannot fit the large scales first, as --gravity needs; remove it");
  }
  return options->mean_choice != MEAN_FREE && options->mean == 0
             ? REC_OK
             : BAD_INPUT(
                   "--gravity conserves mass, so the field's mean is 0; remove --mean, and give "
                   "the data as a contrast about their mean, or use --remove-mean");
}

/* Its likelihood is no Gaussian about f, on which Newton's steps and Laplace's samples rest. */
static rec_status check_mixture(const struct request *request, const struct model *model) {
  const struct options *options = &request->options;
  if (!is_mixture(model)) {
    return REC_OK;
  }
  if (has_joint_data(request) || has_instrument(&model->instrument) || has_gravity(model) ||
      model->has_counts) {
    return BAD_INPUT(
        "the %s model takes each datum for one cell's brightness, so it needs a single "
        "map with Gaussian noise, and no instrument or gravity; use --model 21cm",
        model->kind->name);
  }
  if (options->method == METHOD_NEWTON) {
    return BAD_INPUT("--method newton cannot solve the %s model; remove it", model->kind->name);
  }
  return options->samples > 0 && options->sampler != SAMPLER_MCMC
             ? BAD_INPUT("the %s model has no Laplace samples; give --sampler mcmc, or --samples 0",
                         model->kind->name)
             : REC_OK;
}

static rec_status check_model(const struct request *request, const struct model *model,
                              enum purpose purpose) {
  const bool simulating = purpose == TO_SIMULATE;
  const struct options *options = &request->options;
  const enum method_choice method = method_choice_for(options, purpose);
  const bool has_initial = has_initial_field(request);
  TRY(check_likelihood(request, model));
  TRY(check_gravity(options, model));
  TRY(check_mixture(request, model));
  if (method == METHOD_TAO && !request->communicator) {
    return BAD_INPUT("--method tao needs PETSc; run reconstruct-mpi, or create the solver with "
                     "rec_petsc_create");
  }
  if (is_callers(model) && options->model != MODEL_AUTO) {
    return BAD_INPUT("--model %s and the caller's own model exclude each other; remove one",
                     options_get(options, "model"));
  }
  if (model->bias != 1 && !model->kind->takes_bias) {
    return BAD_INPUT("the %s model has no bias; remove --bias", model->kind->name);
  }
  if (request->problem.noise_spectrum.rows > 0 &&
      (!is_linear(model) || (!simulating && (method >= METHOD_LBFGS || has_initial)))) {
    return BAD_INPUT("--noise-power needs the linear model and --method cg; remove it, or %s",
                     has_gravity(model)  ? "drop --gravity"
                     : !is_linear(model) ? "use --model linear"
                     : has_initial       ? "drop --initial"
                                         : "use that method");
  }
  if (!simulating && method == METHOD_CG && (has_initial || !is_linear(model))) {
    return BAD_INPUT("--method cg cannot %s, or use --method lbfgs",
                     is_linear(model) ? "start from a field; drop --initial"
                                      : "solve a nonlinear model; drop it");
  }
  return REC_OK;
}

/* `flag` works with K^-1 d, which only the linear model's solver in data space gives. */
static rec_status require_data_space(const struct request *request, const struct model *model,
                                     enum purpose purpose, const char *flag, const char *remedy) {
  if (has_gravity(model)) {
    return BAD_INPUT("%s needs a linear problem, and --gravity is nonlinear; %s", flag, remedy);
  }
  if (!is_linear(model)) {
    return BAD_INPUT("%s needs the linear model, and not the %s one; %s", flag, model->kind->name,
                     remedy);
  }
  if (method_choice_for(&request->options, purpose) >= METHOD_LBFGS || has_initial_field(request)) {
    return BAD_INPUT("%s needs --method cg, and so no --initial; use that, or %s", flag, remedy);
  }
  return REC_OK;
}

static rec_status check_automatic(const struct request *request, const struct request *set,
                                  const struct model *model, enum purpose purpose) {
  const struct options *options = &request->options;
  const struct automatic automatic = automatic_for(request, options, purpose);
  const char *needs_data = options->is_automatic    ? "--auto"
                           : automatic.padding      ? "--pad auto"
                           : automatic.anisotropy   ? "--anisotropy auto"
                           : automatic.trend_degree ? "--trend"
                                                    : NULL;
  if (purpose == TO_SIMULATE && needs_data) {
    return BAD_INPUT("%s works from the data, and a simulation has none; remove it", needs_data);
  }
  if (options->is_automatic && method_choice_for(options, purpose) == METHOD_TAO) {
    return BAD_INPUT("--auto cannot be used with --method tao; remove one");
  }
  if (automatic.padding &&
      (calls_back_with_cells(set) || method_choice_for(options, purpose) == METHOD_TAO)) {
    return BAD_INPUT("%s must know the padded grid beforehand; give --pad a number of cells",
                     calls_back_with_cells(set) ? "the caller's own model" : "--method tao");
  }
  if (request->problem.power_function && (automatic.anisotropy || options->anisotropy.is_set)) {
    return BAD_INPUT(
        "a power function has its own anisotropy; remove --anisotropy, or give a table");
  }
  if (automatic.trend_degree > 0) {
    TRY(require_data_space(request, model, purpose, "--trend", "remove it"));
    if (!model->free_mean) {
      return BAD_INPUT(
          "--trend includes a free mean, but --mean or the instrument fixes that; remove one");
    }
  }
  return automatic.validates
             ? require_data_space(request, model, purpose, "--validate", "remove it")
             : REC_OK;
}

static rec_status check_fit(const struct request *request, const struct request *set,
                            const struct model *model, enum purpose purpose) {
  const struct options *options = &request->options;
  if (!wants_fit(request, purpose)) {
    return REC_OK;
  }
  const struct automatic automatic = automatic_for(request, options, purpose);
  const bool of_power = estimates_power(request, purpose);
  const struct {
    bool applies;
    const char *flag, *remedy;
  } fits[] = {{automatic.sigma,
               !options->is_automatic || set->sigma_is_auto ? "--sigma auto"
                                                            : "--auto without a noise",
               is_linear(model) ? "give the noise" : "give a rough one, with --fit noise"},
              {automatic.anisotropy, "--anisotropy auto", "remove it"},
              {of_power, "--power auto, the default without a spectrum,",
               "give --power or --power-law"},
              {true, "--fit", "remove --fit"}},
    *first = fits;
  while (!first->applies) {
    first++;
  }
  if (is_all_linear(request) || fits_covariance(&automatic)) {
    TRY(require_data_space(request, model, purpose, first->flag, first->remedy));
  } else if (method_choice_for(options, purpose) == METHOD_TAO) {
    return BAD_INPUT("%s cannot be used with --method tao; use another, or %s", first->flag,
                     first->remedy);
  }
  if (of_power && options->fields > 1 &&
      (!is_all_linear(request) || options->sampler == SAMPLER_MCMC)) {
    return BAD_INPUT(
        "a chain can find the spectrum of one field only, and --fields is %d; give --power",
        (int)options->fields);
  }
  if (set->problem.noise_spectrum.rows > 0) {
    return BAD_INPUT("%s cannot be used with --noise-power; %s", first->flag, first->remedy);
  }
  if (!is_joint(request) && fits_covariance(&automatic) && options->fit_count > 0) {
    return BAD_INPUT("%s cannot be used with --fit; remove that, or %s", first->flag,
                     first->remedy);
  }
  if (of_power && options->fits_bias && !request->next_set && bias_is_amplitude(model)) {
    return BAD_INPUT("the data show only bias^2 P, so --fit bias cannot be told from --power auto; "
                     "give --power, or fix --bias");
  }
  if (options->fits_bias && model->mean != 0 && is_linear(model)) {
    return BAD_INPUT("--fit bias uses the data's fluctuations alone, so it takes no --mean other "
                     "than free or 0; use one of those");
  }
  return REC_OK;
}

static rec_status check_checkpoint(const struct request *request, enum purpose purpose) {
  const struct options *options = &request->options;
  const bool has_file = *options_get(options, "checkpoint");
  if (!has_file && (options->resumes || options->checkpoint_every != AUTOMATIC)) {
    return BAD_INPUT("--%s has no file to use; give --checkpoint FILE too",
                     options->resumes ? "resume" : "checkpoint-every");
  }
  return has_file && method_choice_for(options, purpose) == METHOD_TAO
             ? BAD_INPUT("--checkpoint cannot keep the state of --method tao; use --method lbfgs")
             : REC_OK;
}

static rec_status check_sampler(const struct options *options) {
  if (options->sampler == SAMPLER_MCMC) {
    return options->samples > 0
               ? REC_OK
               : BAD_INPUT("--sampler mcmc has nothing to draw; give --samples more than 0");
  }
  return options->chains == AUTOMATIC
             ? REC_OK
             : BAD_INPUT("--chains counts those of --sampler mcmc; give that too, or remove it");
}

static rec_status check_set(const struct request *request, const struct request *set,
                            enum purpose purpose) {
  const struct model model = choose_model(set, &set->options);
  TRY(check_model(set, &model, purpose));
  TRY(check_automatic(request, set, &model, purpose));
  return check_fit(request, set, &model, purpose);
}

static rec_status check_sets(const struct request *request, enum purpose purpose) {
  for (const struct request *set = request; set; set = set->next_set) {
    TRY(about_set(request, set, check_set(request, set, purpose)));
  }
  return REC_OK;
}

rec_status check_conflicts(const struct request *request, enum purpose purpose) {
  TRY(check_sets(request, purpose));
  if (purpose == TO_SIMULATE) {
    return REC_OK;
  }
  TRY(list_fitted_numbers(request, purpose, &(struct fitted_list){0}));
  TRY(check_sampler(&request->options));
  return check_checkpoint(request, purpose);
}
