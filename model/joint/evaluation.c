#include "model/joint/evaluation.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "model/joint/kernels.h"
#include "model/joint/matrix_operator.h"

static const struct chain *chain_of(const struct data_set *set, bool linearised) {
  return linearised ? &set->tangent : &set->chain;
}

/* Where the first stage puts its cells, unless they are the prediction. */
static struct vector *const *point_of(const struct data_set *set, bool linearised) {
  return set->signal && !linearised ? set->chain.point : set->joint->input->parts;
}

static void observe_signal(const struct data_set *set, struct vector *const *out) {
  const struct chain *chain = &set->chain;
  if (chain->length == chain->model_length) {
    vector_copy(engine_of_joint(set->joint), set->signal, out[0]);
  }
  chain_apply(chain, chain->model_length, chain->length, position_at(&set->signal), out);
}

static void apply_chain(const struct data_set *set, bool linearised, const struct vector *x,
                        struct vector *const *out) {
  const struct chain *chain = chain_of(set, linearised);
  if (is_stationary(set)) {
    matrix_to_cells(&set->response, x, out);
    return;
  }
  struct vector *const *point = point_of(set, linearised);
  matrix_to_cells(&set->response, x, point);
  if (set->signal && !linearised) {
    chain_signal(chain, position_at(point), set->signal);
    observe_signal(set, out);
    return;
  }
  if (set->constant != 0 && !linearised) {
    engine_sweep(engine_of_joint(set->joint), CALL(add_constant, NULL, point[0], set->constant));
  }
  chain_apply(chain, 1, chain->length, position_at(point), out);
}

/* From the end of the chain, in the posterior's `cells`, to the set's own room. */
static void reach_data(const struct data_set *set) {
  if (set->at_points) {
    interpolate(set->at_points, set->joint->cells->parts, set->at_points->values->parts);
  }
}

void set_observe_signal(const struct data_set *set) {
  observe_signal(set, set->joint->cells->parts);
  reach_data(set);
}

void set_predict(const struct data_set *set, bool linearised, const struct vector *x,
                 struct vector *const *out) {
  apply_chain(set, linearised, x, set->at_points ? set->joint->cells->parts : out);
  if (set->at_points) {
    interpolate(set->at_points, set->joint->cells->parts, out);
  }
}

void set_predict_targets(const struct data_set *set, bool linearised, const struct vector *x) {
  apply_chain(set, linearised, x, set->joint->cells->parts);
  interpolate(set->at_targets, set->joint->cells->parts, set->at_targets->values->parts);
}

void channel_predict(const struct joint *joint, int channel, const struct vector *x,
                     const struct call *call) {
  const struct data_set *set = joint->channels[channel].set;
  const int own = component_of_channel(joint, channel);
  struct engine *engine = engine_of_joint(joint);
  if (!set->at_points) {
    mode_matrix_synthesise(&set->response, own, x);
    engine_store(engine, call);
    return;
  }
  const struct vector *cells = part_of(joint->cells, 0);
  for (int row = 0, terms = 0; row < set->response.rows; row++) {
    if (sees_component(set->at_points, own, row)) {
      mode_matrix_synthesise(&set->response, row, x);
      engine_store(engine, CALL(copy_out, NULL, cells));
      interpolate_component(set->at_points, own, row, cells, room_for_channel(set, own),
                            terms++ > 0);
    }
  }
  engine_sweep_through(engine, call, room_for_channel(set, own));
}

void channel_add_adjoint(const struct joint *joint, int channel, const struct call *call,
                         const struct vector *total) {
  const struct data_set *set = joint->channels[channel].set;
  const int own = component_of_channel(joint, channel);
  struct engine *engine = engine_of_joint(joint);
  if (!set->at_points) {
    engine_load(engine, call);
    mode_matrix_analyse(&set->response, own, total);
    return;
  }
  const struct vector *cells = part_of(joint->cells, 0);
  engine_sweep_through(engine, call, room_for_channel(set, own));
  for (int row = 0; row < set->response.rows; row++) {
    if (sees_component(set->at_points, own, row)) {
      spread_channel(set->at_points, own, row, room_for_channel(set, own), cells, false);
      engine_load(engine, CALL(copy_in, NULL, cells));
      mode_matrix_analyse(&set->response, row, total);
    }
  }
}

struct linear_signal linear_signal_of(const struct data_set *set) {
  const struct joint *joint = set->joint;
  struct linear_signal signal = {.unit = set->model.bias * set->units.field_unit};
  for (int field = 0; field < joint->fields; field++) {
    const double weight = set->mix.count > 0 ? set->mix.weight[field] : field == 0;
    signal.weights[field] = weight * joint->field_unit[field] / set->units.field_unit;
    signal.mean += set->model.bias * weight * joint->mean[field];
  }
  return signal;
}

void joint_colour(const struct joint *joint, const struct vector *x, const struct vector *field) {
  matrix_to_cells(&joint->root, x, field->parts);
}

/* From the set's channels to its first stage, in the posterior's `cells`. */
static void pull_back(const struct data_set *set, bool linearised) {
  if (set->at_points) {
    spread(set->at_points, set->at_points->values->parts, set->joint->cells->parts);
  }
  if (!is_stationary(set)) {
    chain_adjoint(chain_of(set, linearised), position_at(point_of(set, linearised)),
                  set->joint->cells->parts);
  }
}

void set_add_adjoint(const struct data_set *set, bool linearised, const struct vector *total) {
  pull_back(set, linearised);
  matrix_add_adjoint(&set->response, set->joint->cells->parts, total);
}

void set_add_adjoint_of(const struct data_set *set, const struct vector *channels,
                        const struct vector *total) {
  struct vector own = channels_of(set, channels);
  struct vector cells = room_for(set);
  vector_copy(engine_of_joint(set->joint), &own, &cells);
  set_add_adjoint(set, false, total);
}

static double compare_set(const struct data_set *set, bool linearised) {
  const struct joint *joint = set->joint;
  double deviance = 0;
  for (int i = 0; i < set->layout.channels; i++) {
    struct channel *channel = &joint->channels[set->first_channel + i];
    struct term term = channel->term;
    if (linearised) {
      term.likelihood = GAUSSIAN;
      term.noise = part_of(joint->variance, set->first_channel + i);
    }
    channel->deviance = term_compare(&term, 0, room_for_channel(set, i)) +
                        (term.likelihood == POISSON ? term.observation.tally[SUM_SATURATED] : 0);
    deviance += channel->deviance;
  }
  return deviance;
}

static void add_prior(const struct joint *joint, const struct vector *x, struct vector *descent,
                      struct joint_value *value) {
  struct engine *engine = engine_of_joint(joint);
  for (int i = 0; i < joint->latents; i++) {
    const double at_zero = !joint->has_free_mean[i];
    if (descent) {
      struct complete_descent_sums sums;
      engine_sweep(engine,
                   CALL(complete_descent, &sums, part_of(x, i), part_of(descent, i), at_zero));
      value->chi2 += sums.prior;
      value->descent_squares += sums.squares;
    } else {
      struct split_off_mean_sums sums;
      engine_sweep(engine, CALL(split_off_mean, &sums, part_of(x, i)));
      value->chi2 += sums.squares + at_zero * sums.zero_mode * sums.zero_mode;
    }
  }
}

struct joint_value joint_evaluate(struct joint *joint, bool linearised, const struct vector *x,
                                  bool is_zero, struct vector *descent) {
  struct engine *engine = engine_of_joint(joint);
  struct joint_value value = {0};
  if (descent) {
    vector_zero(engine, descent);
  }
  for (const struct data_set *set = joint->sets; set < joint->sets + joint->set_count; set++) {
    struct vector predicted = room_for(set);
    if (is_zero && is_stationary(set)) {
      vector_zero(engine, &predicted);
    } else {
      set_predict(set, linearised, x, predicted.parts);
    }
    value.chi2 += compare_set(set, linearised);
    if (!isfinite(value.chi2) || joint->workspace->callers_failure.status != REC_OK) {
      return (struct joint_value){NAN, NAN};
    }
    if (descent) {
      set_add_adjoint(set, linearised, descent);
    }
  }
  add_prior(joint, x, descent, &value);
  return value;
}

void joint_linearise(struct joint *joint) {
  struct engine *engine = engine_of_joint(joint);
  for (struct data_set *set = joint->sets; set < joint->sets + joint->set_count; set++) {
    if (set->layout.has_counts) {
      set_observe_signal(set);
      for (int i = 0; i < set->layout.channels; i++) {
        struct vector *variance = part_of(joint->variance, set->first_channel + i);
        vector_copy(engine, part_of(joint->noise, set->first_channel + i), variance);
        engine_sweep(engine, CALL(noise_of_counts, NULL, room_for_channel(set, i), variance));
      }
    }
    set->tangent = set->chain;
    chain_linearise(&set->tangent, set->chain.point);
  }
}

double add_curvature_of_row(const struct mode_matrix *matrix, int row, const struct vector *noise,
                            const struct vector *p, const struct vector *total) {
  struct weigh_by_noise_sums sums;
  mode_matrix_synthesise(matrix, row, p);
  engine_relay(matrix->engine, CALL(weigh_by_noise, &sums, .noise = noise));
  mode_matrix_analyse(matrix, row, total);
  return sums.weighted_squares;
}

/* From the end of the tangent, in the posterior's `cells`: weighs the data, and pulls them back. */
static double weigh_and_pull_back(const struct data_set *set) {
  const struct vector cells = room_for(set);
  const struct vector noise = channels_of(set, set->joint->variance);
  struct weigh_cells_sums sums;
  reach_data(set);
  engine_sweep(engine_of_joint(set->joint),
               CALL(weigh_cells, &sums, .noise = &noise, .cells = &cells));
  pull_back(set, true);
  return sums.weighted_squares;
}

double set_weigh_first_stage(const struct data_set *set) {
  const struct joint *joint = set->joint;
  chain_apply(&set->tangent, 1, set->tangent.length, position_at(joint->input->parts),
              joint->cells->parts);
  return weigh_and_pull_back(set);
}

double set_add_curvature(const struct data_set *set, const struct vector *p,
                         const struct vector *total) {
  const struct joint *joint = set->joint;
  double curvature = 0;
  if (!is_stationary(set) || set->at_points) {
    apply_chain(set, true, p, joint->cells->parts);
    curvature = weigh_and_pull_back(set);
    matrix_add_adjoint(&set->response, joint->cells->parts, total);
    return curvature;
  }
  for (int row = 0; row < set->response.rows; row++) {
    curvature += add_curvature_of_row(&set->response, row,
                                      part_of(joint->variance, set->first_channel + row), p, total);
  }
  return curvature;
}

double joint_measure_fields(const struct joint *joint, const struct vector *x,
                            const struct vector *spare, double *means, double *norms) {
  double whole = 0;
  mode_matrix_apply(&joint->root, x, spare);
  for (int field = 0; field < joint->fields; field++) {
    struct split_off_mean_sums sums;
    engine_sweep(engine_of_joint(joint), CALL(split_off_mean, &sums, part_of(spare, field)));
    means[field] = sums.zero_mode / sqrt((double)joint->workspace->grid.cells);
    norms[field] = sqrt(sums.squares);
    whole = hypot(whole, norms[field] * joint->field_unit[field] / joint->summary->field_unit);
  }
  return whole;
}
