/* A problem as the caller states it, in the caller's units. */
#ifndef SOLVER_PROBLEM_H
#define SOLVER_PROBLEM_H

#include "base/source.h"
#include "engine/intake.h"
#include "solver/instrument.h"
#include "solver/models.h"
#include "solver/spectrum.h"

enum input { INPUT_DATA, INPUT_NOISE, INPUT_MASK, INPUT_INITIAL, INPUT_TRUTH, INPUT_COUNT };

/* How f is evaluated: folded into the tables, by kernels, or by the caller's functions. */
enum form { FORM_LINEAR, FORM_KERNELS, FORM_PER_CELL, FORM_CALLBACKS };

struct own_model {
  rec_cell_model per_cell;
  rec_forward forward;
  rec_adjoint adjoint;
  void *context;
};

struct model {
  enum form form;
  const struct model_row *row; /* with kernels */
  double parameter[MOST_PARAMETERS];
  struct own_model own;
  bool has_counts;
  bool is_tangent;           /* f is replaced by its linear part at the last result */
  double bias, noise_factor; /* the second is on sigma */
  struct instrument instrument;
  bool free_mean;
  double mean; /* unless it is free */
};

struct problem {
  struct grid grid;
  struct model model;
  struct spectrum spectrum, noise_spectrum;
  rec_power_function power_function; /* in place of the spectrum */
  void *power_context;
  const char *spectrum_label, *noise_spectrum_label, *transfer_label;
  struct source input[INPUT_COUNT];
  enum noise_kind noise_kind;
  bool is_fitting_noise;
};

/* Whether chi2 has a single minimum. */
static inline bool is_convex(const struct model *model) {
  return model->form == FORM_LINEAR || model->is_tangent ||
         (model->row && model->has_counts && model->row->describe()->is_convex_for_counts &&
          !has_instrument(&model->instrument));
}

#endif
