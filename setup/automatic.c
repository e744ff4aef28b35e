#include "setup/automatic.h"

#include "setup/padding.h"

static bool is_periodic(const struct request *request) {
  const int64_t *padding = request->chosen_padding;
  return request->has_chosen_padding && padding[0] + padding[1] + padding[2] == 0;
}

struct automatic automatic_for(const struct request *request, const struct options *options,
                               enum purpose purpose) {
  const struct problem *problem = &request->problem;
  const struct model model = choose_model(request, options);
  const bool is_on = options->is_automatic && (purpose == TO_SOLVE || purpose == TO_PLAN);
  const bool in_data_space =
      is_on && is_linear(&model) && options->method <= METHOD_CG && !has_initial_field(request);
  const bool can_fit = in_data_space && problem->noise_spectrum.rows == 0 && !options->fits_bias &&
                       !options->fits_noise;
  struct automatic automatic = {
      .sigma = purpose != TO_SIMULATE && problem->input[INPUT_NOISE].kind == SOURCE_NONE &&
               (request->sigma_is_auto || is_on),
      .padding = options->padding[0] == AUTOMATIC &&
                 (option_is_given(options, "pad") || (is_on && !is_callers(&model))),
      .anisotropy = options->fits_anisotropy && (option_is_given(options, "anisotropy") ||
                                                 (can_fit && !problem->power_function)),
      .trend_degree = (int)options->trend,
      .validates = options->validates && purpose != TO_SIMULATE};
  if (options->trend == AUTOMATIC) {
    automatic.trend_is_optional = true;
    automatic.trend_degree =
        (option_is_given(options, "trend") || (in_data_space && model.free_mean)) &&
        !is_periodic(request);
  }
  return automatic;
}

bool wants_fit(const struct request *request, enum purpose purpose) {
  const struct options *options = &request->options;
  const struct automatic automatic = automatic_for(request, options, purpose);
  return purpose != TO_SIMULATE && (estimates_power(request, purpose) || options->fits_bias ||
                                    options->fits_noise || fits_covariance(&automatic));
}

rec_status grid_of_request(const struct request *request, enum purpose purpose, struct grid *grid) {
  const bool is_automatic = automatic_for(request, &request->options, purpose).padding;
  int64_t padding[3] = {0};
  for (int axis = 0; axis < request->window.ndim; axis++) {
    padding[axis] = !is_automatic                 ? greatest(request->options.padding[axis], 0)
                    : request->has_chosen_padding ? request->chosen_padding[axis]
                                                  : most_padding(&request->window, axis);
  }
  TRY(grid_pad(grid, &request->window, padding));
  if (request->communicator) {
    grid_divide(grid, request->communicator->rank, request->communicator->ranks);
  }
  return REC_OK;
}

/* A simulation draws no mean. */
rec_status state_problem(struct request *request, enum purpose purpose) {
  struct problem *problem = &request->problem;
  const struct model model = choose_model(request, &request->options);
  const struct automatic automatic = automatic_for(request, &request->options, purpose);
  problem->revision += request->stated_revision != request->options.model_revision ||
                       model.has_counts != problem->model.has_counts;
  request->stated_revision = request->options.model_revision;
  problem->model = model;
  problem->model.free_mean &= purpose != TO_SIMULATE;
  problem->trend = (struct trend){.degree = automatic.trend_degree};
  problem->noise_kind = automatic.sigma ? NOISE_SIGMA : problem->noise_kind;
  TRY(read_parameters(&request->options, &problem->model));
  return grid_of_request(request, purpose, &problem->grid);
}
