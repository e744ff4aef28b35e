#include "setup/automatic.h"

#include "setup/padding.h"

static bool is_periodic(const struct request *request) {
  const int64_t *padding = request->chosen_padding;
  return request->has_chosen_padding && padding[0] + padding[1] + padding[2] == 0;
}

static bool is_automatic_run(const struct options *options, enum purpose purpose) {
  return options->is_automatic && (purpose == TO_SOLVE || purpose == TO_PLAN);
}

bool estimates_sigma(const struct request *set, enum purpose purpose) {
  return purpose != TO_SIMULATE && set->problem.input[INPUT_NOISE].kind == SOURCE_NONE &&
         (set->sigma_is_auto || is_automatic_run(&set->options, purpose));
}

struct automatic automatic_for(const struct request *request, const struct options *options,
                               enum purpose purpose) {
  const struct problem *problem = &request->problem;
  const struct model model = choose_model(request, options);
  const bool is_on = is_automatic_run(options, purpose);
  bool has_unknown_sigma = false;
  bool must_know_grid = false;
  for (const struct request *set = request; set; set = set->next_set) {
    has_unknown_sigma |= estimates_sigma(set, purpose);
    must_know_grid |= calls_back_with_cells(set);
  }
  const bool in_data_space = is_on && !is_joint(request) && is_linear(&model) &&
                             options->method <= METHOD_CG && !has_initial_field(request);
  const bool can_fit =
      in_data_space && problem->noise_spectrum.rows == 0 && options->fit_count == 0;
  struct automatic automatic = {
      .sigma = has_unknown_sigma,
      .padding = options->padding[0] == AUTOMATIC &&
                 (option_is_given(options, "pad") || (is_on && !must_know_grid)),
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
  return purpose != TO_SIMULATE && (estimates_power(request, purpose) || options->fit_count > 0 ||
                                    fits_covariance(&automatic));
}

int64_t most_padding_of_sets(const struct request *request, int axis) {
  int64_t most = 0;
  for (const struct request *set = request; set; set = set->next_set) {
    most =
        greatest(most, most_padding(&request->window, axis, (enum response)set->options.response));
  }
  return most;
}

rec_status grid_of_request(const struct request *request, enum purpose purpose, struct grid *grid) {
  const bool is_automatic = automatic_for(request, &request->options, purpose).padding;
  int64_t padding[3] = {0};
  for (int axis = 0; axis < request->window.ndim; axis++) {
    padding[axis] = !is_automatic                 ? greatest(request->options.padding[axis], 0)
                    : request->has_chosen_padding ? request->chosen_padding[axis]
                                                  : most_padding_of_sets(request, axis);
  }
  TRY(grid_pad(grid, &request->window, padding));
  if (request->communicator) {
    grid_divide(grid, request->communicator->rank, request->communicator->ranks);
  }
  return REC_OK;
}

/* A simulation draws no mean. The first problem's revision follows every set's options. */
static rec_status state_set(struct request *first, struct request *set, enum purpose purpose) {
  struct problem *problem = &set->problem;
  const struct model model = choose_model(set, &set->options);
  first->problem.revision += set->stated_revision != set->options.model_revision ||
                             model.has_counts != problem->model.has_counts;
  set->stated_revision = set->options.model_revision;
  problem->model = model;
  problem->frame = frame_of(&first->options);
  problem->points = NULL;
  problem->catalogue = NULL;
  problem->model.free_mean &= purpose != TO_SIMULATE;
  problem->sigma_is_fitted = estimates_sigma(set, purpose);
  problem->noise_kind = problem->sigma_is_fitted ? NOISE_SIGMA : problem->noise_kind;
  problem->next_set = set->next_set ? &set->next_set->problem : NULL;
  TRY(about_set(first, set, read_parameters(&set->options, &problem->model)));
  return grid_of_request(first, purpose, &problem->grid);
}

rec_status state_problem(struct request *request, enum purpose purpose) {
  struct problem *problem = &request->problem;
  const int64_t mean_choice = request->options.mean_choice;
  const bool wants_free_mean =
      purpose != TO_SIMULATE &&
      (mean_choice == MEAN_FREE || (mean_choice == MEAN_AUTO && is_all_linear(request)));
  problem->revision += wants_free_mean != problem->wants_free_mean;
  problem->wants_free_mean = wants_free_mean;
  problem->trend =
      (struct trend){.degree = automatic_for(request, &request->options, purpose).trend_degree};
  for (struct request *set = request; set; set = set->next_set) {
    TRY(state_set(request, set, purpose));
  }
  return REC_OK;
}
