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

static void make_signal(const struct deviance *own, const struct variation *variation,
                        struct vector *x, enum first_stage first) {
  const struct chain *chain = own->chain;
  struct vector *signal = deviance_signal(own);
  prepare_map(own, variation);
  if (first == FROM_MAP) {
    const struct op *before = chain->stage[chain->model_length - 2];
    chain_apply(chain, chain->model_length - 1, chain->model_length,
                position_at(before->output[0] ? before->output : chain->point), &signal);
    return;
  }
  if (own->set) {
    matrix_to_cells(&own->set->response, x, chain->point);
  } else {
    chain_colour(chain, part_of(x, 0), chain->point);
  }
  chain_signal(chain, position_at(chain->point), signal);
}

static void predict(const struct deviance *own, const struct variation *variation, struct vector *x,
                    enum first_stage first) {
  struct vector *signal = deviance_signal(own);
  if (!signal) {
    set_predict(own->set, false, x, room_for(own->set).parts);
    return;
  }
  if (first != FROM_SIGNAL) {
    make_signal(own, variation, x, first);
  }
  if (own->set) {
    set_observe_signal(own->set);
  } else {
    chain_observe(own->chain, signal, own->cells[0]);
  }
}

double deviance_evaluate(const struct deviance *own, const struct variation *variation,
                         struct vector *x, enum first_stage first) {
  const struct data_set *set = own->set;
  predict(own, variation, x, first);
  double deviance = 0;
  for (int i = 0; i < (set ? set->layout.channels : 1); i++) {
    const struct term *term =
        set ? &set->joint->channels[set->first_channel + i].term : &own->posterior->term;
    deviance += term_compare_scaled(term, deviance_scaling(own, variation, i),
                                    set ? room_for_channel(set, i) : own->cells[0]);
  }
  return own->posterior->workspace->callers_failure.status == REC_OK ? deviance : NAN;
}

void deviance_add_gradient(const struct deviance *own, const struct vector *total) {
  if (own->set) {
    set_add_adjoint(own->set, false, total);
    return;
  }
  struct engine *engine = engine_of_posterior(own->posterior);
  chain_adjoint(own->chain, position_at(own->chain->point), own->cells);
  for (int i = 0; i < chain_components(own->chain); i++) {
    engine_load(engine, CALL(copy_in, NULL, own->cells[i]));
    engine_modes(engine, ANALYSE,
                 CALL(add_filtered, NULL, own->chain->first->table[i], part_of(total, 0)));
  }
}
