#include "inference/mcmc/moments.h"

#include "engine/vector_algebra.h"
#include "inference/mcmc/kernels.h"
#include "model/gravity/gravity.h"
#include "model/joint/evaluation.h"

static struct vector *plan_cells(const struct potential *potential, const struct vector *model) {
  struct vector *cells = workspace_vector_like(potential->posterior->workspace, "samples", model);
  for (int i = 0; i < parts_in(cells); i++) {
    part_of(cells, i)->is_seldom_used = true;
  }
  return cells;
}

static int sets_of(const struct moments *moments) {
  return sets_of_posterior(moments->potential->posterior);
}

/* The sampling's own sums serve where it has them. */
void moments_plan(struct moments *moments, const struct potential *potential,
                  struct sampling *sampling) {
  const struct vector *one_grid = part_of(sampling->draw, 0);
  *moments = (struct moments){
      potential, sampling,
      .of_fields = {plan_cells(potential, sampling->draw), sampling->squared_errors}};
  for (int i = 0; i < sets_of(moments); i++) {
    const struct deviance *set = &potential->sets[i];
    const struct prediction_of_set *prediction = &sampling->predictions->of_set[i];
    struct moments_of_set *own = &moments->of_set[i];
    own->of_signal.mean = plan_cells(potential, one_grid);
    own->of_signal.squares = plan_cells(potential, one_grid);
    own->of_predictions = (struct running_moments){prediction->drawn, prediction->squared_errors};
    own->signal = set->set && set->set->signal ? plan_cells(potential, one_grid) : NULL;
    own->density = set->chain->gravity ? plan_cells(potential, one_grid) : NULL;
  }
}

static struct engine *engine_of(const struct moments *moments) {
  return engine_of_posterior(moments->potential->posterior);
}

void moments_keep_maximum(const struct moments *moments) {
  for (int i = 0; i < sets_of(moments); i++) {
    const struct deviance *set = &moments->potential->sets[i];
    const struct moments_of_set *own = &moments->of_set[i];
    if (own->signal) {
      vector_copy(engine_of(moments), set->set->signal, own->signal);
    }
    if (own->density) {
      vector_copy(engine_of(moments), set->chain->gravity->output[0], own->density);
    }
  }
}

/* In the order: the fields, and each set's signal and predictions. Its vectors may be NULL. */
static struct running_moments numbered(const struct moments *moments, int number) {
  const struct moments_of_set *set = &moments->of_set[greatest(number - 1, 0) / 2];
  return number == 0 ? moments->of_fields : number % 2 ? set->of_signal : set->of_predictions;
}

void moments_begin(const struct moments *moments) {
  for (int i = 0; i <= 2 * sets_of(moments); i++) {
    const struct running_moments own = numbered(moments, i);
    if (own.mean) {
      vector_zero(engine_of(moments), own.mean);
      vector_zero(engine_of(moments), own.squares);
    }
  }
  moments->sampling->count = 0;
}

static void add(const struct moments *moments, const struct vector *sample, struct scaling scaling,
                struct running_moments to, int part) {
  engine_sweep(engine_of(moments),
               CALL(add_to_moments, NULL, part_of(sample, part), part_of(to.mean, part),
                    part_of(to.squares, part), scaling.gain, scaling.shift,
                    .share = 1 / (double)moments->sampling->count));
}

/* Its moments are about the mean that the vectors leave out, times the prepared bias. */
static void add_linear_signal(const struct moments *moments, int index) {
  const struct deviance *own = &moments->potential->sets[index];
  const struct linear_signal signal = linear_signal_of(own->set);
  const struct vector *fields = moments->sampling->draw;
  struct vector *mixed = part_of(own->set->joint->cells, 0);
  const double gain = deviance_scaling(own, &moments->potential->variations[index], 0).gain;
  engine_combine(engine_of(moments), mixed, parts_in(fields), signal.weights, fields->parts);
  add(moments, mixed, (struct scaling){gain, .shift = (gain - 1) * signal.mean / signal.unit},
      moments->of_set[index].of_signal, 0);
}

static void add_predictions(const struct moments *moments, int index) {
  const struct potential *potential = moments->potential;
  const struct deviance *own = &potential->sets[index];
  set_predict_targets(own->set, false, potential->x);
  for (int i = 0; i < own->set->layout.channels; i++) {
    add(moments, own->set->at_targets->values,
        deviance_scaling(own, &potential->variations[index], i),
        moments->of_set[index].of_predictions, i);
  }
}

void moments_add(const struct moments *moments) {
  const struct scaling as_it_is = {.gain = 1};
  moments->sampling->count++;
  for (int i = 0; i < parts_in(moments->sampling->draw); i++) {
    add(moments, moments->sampling->draw, as_it_is, moments->of_fields, i);
  }
  for (int i = 0; i < sets_of(moments); i++) {
    const struct vector *signal = deviance_signal(&moments->potential->sets[i]);
    if (signal) {
      add(moments, signal, as_it_is, moments->of_set[i].of_signal, 0);
    } else {
      add_linear_signal(moments, i);
    }
    if (moments->of_set[i].of_predictions.mean) {
      add_predictions(moments, i);
    }
  }
}

void moments_snapshot(const struct moments *moments, const struct snapshot *snapshot) {
  moments->sampling->count = snapshot_count(snapshot, "count", moments->sampling->count, INT32_MAX);
  for (int i = 0; i <= 2 * sets_of(moments); i++) {
    const struct running_moments own = numbered(moments, i);
    if (own.mean) {
      snapshot_numbered_vector(snapshot, "mean", i, own.mean);
      snapshot_numbered_vector(snapshot, "squares", i, own.squares);
    }
  }
}
