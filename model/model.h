/* How the data depend on the field, as the caller states it: B f(s), and Gaussian noise or counts.
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/anisotropy.h"
#include "model/field_spectra.h"
#include "model/gravity/settings.h"
#include "model/instrument.h"

#include <string.h>

enum { MOST_PARAMETERS = 8 };

/* Where a parameter acts, which says what a fit must work out again when it changes. */
enum parameter_role { IN_MAP, SCALES_FILTER, SHAPES_FILTER };

struct parameter {
  const char *name;
  double above;    /* its lower limit */
  double fallback; /* NaN if there is no fixed one */
  bool is_required;
  enum parameter_role role;
};

struct chain;
struct model;

/* One choice of f. */
struct model_kind {
  const char *name;

  /* Appends the operators that make f from the field. NULL if f is the field times the bias. */
  void (*compose)(struct chain *chain);

  /* A variance, if the solve needs the continuation of solver/nonlinear.c; or NULL. */
  double (*first_slack)(const double *parameter);

  /* If f is only the mean of a cell's signal: draws that, in the user's units. Such a model's map
   * has a likelihood of its own, and so must be the end of the chain. */
  double (*draw_cell)(const struct model *model, double field, double mean, double uniform);
  double widest_rms; /* of bias times the prior, past which f degenerates; 0 for no limit */
  bool takes_bias, is_convex_for_counts;
  bool depends_on_variance; /* of the prior */
  const char *if_too_rough; /* advice for a result with far more variance than the prior; or NULL */
  const char *callers_derivative; /* what the caller supplies as that; NULL for a built-in model */
  struct parameter parameters[MOST_PARAMETERS];
};

/* Among the kind's; or -1. */
static inline int place_of_parameter(const struct model_kind *kind, const char *name) {
  for (int i = 0; i < MOST_PARAMETERS && kind->parameters[i].name; i++) {
    if (strcmp(kind->parameters[i].name, name) == 0) {
      return i;
    }
  }
  return -1;
}

/* `per_cell`, or `forward` and `adjoint`, or none. */
struct callers_functions {
  rec_cell_model per_cell;
  rec_forward forward;
  rec_adjoint adjoint;
  void *context;
};

struct callers_operator {
  int64_t length; /* of its data; 0 if there is none */
  rec_linear_map forward, adjoint;
  void *context;
};

/* The combination of the fields that a data set sees. */
struct mix {
  int count; /* 0 if it was not given */
  double weight[MOST_FIELDS];
};

struct model {
  const struct model_kind *kind;
  double parameter[MOST_PARAMETERS];
  struct gravity_settings gravity;
  struct callers_functions callers;
  struct callers_operator callers_operator;
  struct mix mix;
  bool has_counts;
  double bias;
  double noise_factor, level; /* on sigma, and on the exposure of counts */
  struct anisotropy anisotropy;
  struct instrument instrument;
  bool has_observer; /* and so measures one component: that away from there */
  double observer[3];
  bool free_mean;
  double mean; /* unless it is free */
};

static inline bool is_linear(const struct model *model) { return !model->kind->compose; }

static inline bool has_gravity(const struct model *model) {
  return model->gravity.layout.order > 0;
}
static inline bool is_mixture(const struct model *model) { return model->kind->draw_cell; }

static inline bool is_callers(const struct model *model) { return model->kind->callers_derivative; }

static inline int data_components(const struct model *model, int ndim) {
  return model->has_observer ? 1 : instrument_components(&model->instrument, ndim);
}

/* Whether chi2 has a single minimum. */
static inline bool is_convex(const struct model *model) {
  return is_linear(model) ||
         (model->has_counts && model->kind->is_convex_for_counts && !has_gravity(model) &&
          !has_instrument(&model->instrument) && model->callers_operator.length == 0);
}

#endif
