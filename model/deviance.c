#include "model/deviance.h"

#include "engine/basic_kernels.h"
#include "model/joint/evaluation.h"
#include "model/joint/matrix_operator.h"
#include "model/joint/reading.h"

struct deviance deviance_plan(const struct posterior *posterior, int set) {
  if (posterior->joint) {
    const struct data_set *own = &posterior->joint->sets[set];
    return (struct deviance){posterior, own, .chain = &own->chain};
  }
  struct deviance own = {posterior, .chain = &posterior->term.chain, {posterior->field}};
  for (int i = 1; i < chain_components(own.chain); i++) {
    own.cells[i] = workspace_vector(posterior->workspace, part_for_component(i), VECTOR_CELLS);
  }
  if (posterior->prior->layout.kind->draw_cell) {
    own.damping = workspace_vector(posterior->workspace, "model", VECTOR_FLOAT_CELLS);
  }
  return own;
}

struct vector *deviance_signal(const struct deviance *own) {
  return own->set ? own->set->signal : own->posterior->signal;
}

static const struct model *prepared_model(const struct deviance *own) {
  return own->set ? &own->set->model : &own->posterior->problem->model;
}

struct variation deviance_unvaried(const struct deviance *own) {
  return (struct variation){*prepared_model(own), .variance_scale = 1};
}

struct scaling deviance_scaling(const struct deviance *own, const struct variation *variation,
                                int channel) {
  const struct model *prepared = prepared_model(own);
  struct scaling scaling = {.gain = 1,
                            .noise =
                                pow(variation->model.noise_factor / prepared->noise_factor, 2) *
                                variation->model.level / prepared->level};
  if (!deviance_signal(own)) {
    const struct data_set *set = own->set;
    scaling.gain = variation->model.bias / prepared->bias;
    scaling.shift = (scaling.gain - 1) * channel_offset(set->joint, set->first_channel + channel) /
                    set->units.data_unit;
  }
  return scaling;
}

/* The model's map is its last stage. A caller's has no numbers that vary. */
static void prepare_map(const struct deviance *own, const struct variation *variation) {
  const struct model *prepared = prepared_model(own);
  struct op *map = own->chain->stage[own->chain->model_length - 1];
  struct prior units = *own->chain->prior;
  units.field_variance *= variation->variance_scale;
  for (int i = 0; i < MOST_PARAMETERS; i++) {
    const double now = variation->model.parameter[i];
    if (prepared->kind->parameters[i].role == SCALES_FILTER && now != prepared->parameter[i]) {
      units.filter_gain = now / prepared->parameter[i];
    }
  }
  if (!is_callers(prepared)) {
    map->functions->prepare(map, &variation->model, &units);
  }
}

static void apply_map(const struct deviance *own) {
  const struct chain *chain = own->chain;
  const struct op *before = chain->stage[chain->model_length - 2];
  struct vector *signal = deviance_signal(own);
  chain_apply(chain, chain->model_length - 1, chain->model_length,
              position_at(before->output[0] ? before->output : chain->point), &signal);
}

void deviance_make_signal(const struct deviance *own, const struct variation *variation) {
  if (deviance_signal(own)) {
    prepare_map(own, variation);
    apply_map(own);
  }
}

static void colour(const struct deviance *own, struct vector *x) {
  if (own->set) {
    matrix_to_cells(&own->set->response, x, own->chain->point);
  } else {
    chain_colour(own->chain, part_of(x, 0), own->chain->point);
  }
}

/* From the chain's point. */
static void predict(const struct deviance *own, enum first_stage first) {
  if (first == FROM_MODES) {
    chain_signal(own->chain, position_at(own->chain->point), deviance_signal(own));
  } else if (first == FROM_MAP) {
    apply_map(own);
  }
  if (own->set) {
    set_observe_signal(own->set);
  } else {
    chain_observe(own->chain, deviance_signal(own), own->cells[0]);
  }
}

static double compare_channels(const struct deviance *own, const struct variation *variation) {
  const struct data_set *set = own->set;
  double deviance = 0;
  for (int i = 0; i < (set ? set->layout.channels : 1); i++) {
    const struct term *term =
        set ? &set->joint->channels[set->first_channel + i].term : &own->posterior->term;
    const struct scaling scaling = deviance_scaling(own, variation, i);
    deviance += term_compare_scaled(term, scaling, set ? room_for_channel(set, i) : own->cells[0]) +
                term_normalisation(term, scaling.noise);
  }
  return deviance;
}

/* A mixture has its map, its likelihood and their adjoint in one pass. */
static double compare_map(const struct deviance *own, const struct variation *variation) {
  const struct term *term = &own->posterior->term;
  struct op *map = own->chain->stage[1];
  const double noise_scale = deviance_scaling(own, variation, 0).noise;
  const struct comparison comparison = {term->likelihood,
                                        term->data,
                                        term->noise,
                                        own->cells,
                                        own->damping,

                                        .log_noise_scale = log(noise_scale)};
  return map->functions->compare(map, position_at(own->chain->point), &comparison).deviance +
         term_normalisation(term, noise_scale);
}

static double evaluate(const struct deviance *own, const struct variation *variation,
                       struct vector *x, enum first_stage first) {
  if (!deviance_signal(own)) {
    set_predict(own->set, false, x, room_for(own->set).parts);
    return compare_channels(own, variation);
  }
  prepare_map(own, variation);
  if (first == FROM_MODES) {
    colour(own, x);
  }
  if (own->damping) {
    return compare_map(own, variation);
  }
  predict(own, first);
  return compare_channels(own, variation);
}

double deviance_evaluate(const struct deviance *own, const struct variation *variation,
                         struct vector *x, enum first_stage first) {
  const double deviance = evaluate(own, variation, x, first);
  return own->posterior->workspace->callers_failure.status == REC_OK ? deviance : NAN;
}

void deviance_add_gradient(const struct deviance *own, const struct vector *total) {
  if (own->set) {
    set_add_adjoint(own->set, false, total);
    return;
  }
  struct engine *engine = engine_of_posterior(own->posterior);
  if (!own->damping) {
    chain_adjoint(own->chain, position_at(own->chain->point), own->cells);
  }
  for (int i = 0; i < chain_components(own->chain); i++) {
    engine_load(engine, CALL(copy_in, NULL, own->cells[i]));
    engine_modes(engine, ANALYSE,
                 CALL(add_filtered, NULL, own->chain->first->table[i], part_of(total, 0)));
  }
}
