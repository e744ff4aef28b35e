/* What the loop in solve.c needs of a way to minimise chi2. */
#ifndef SOLVER_METHOD_H
#define SOLVER_METHOD_H

#include "opt/cg.h"
#include "solver/forward.h"
#include "solver/preconditioner.h"

/* The current iterate, in the solver's units. Norms are over the whole grid. */
struct iterate {
  double chi2, gap;
  double mean;       /* of the field, beyond the observation's offset */
  double step;       /* |change of the field| in the last iteration, its mean included */
  double field_norm; /* |field - mean|; a guess until `measure` has run */
  double rounding;   /* the norm of the rounding errors in y = N^-1 (data - model), over epsilon */
  bool is_provisional; /* the last step says nothing of convergence */
};

struct data_space {
  struct cg cg;
  struct preconditioner preconditioner;
  bool is_built;
  uint64_t noise_hash;          /* that it was built for */
  double mean_weight_sum;       /* 1' M 1 */
  double shift;                 /* the part of the mean that the residual still holds */
  double dual;                  /* 2 y' d - y' (C + N) y, which rises to min chi2 */
  double rounded_squares;       /* |y|^2, summed over the iterations */
  double slope, direction_norm; /* r' p, and |S B p| */
  bool field_in_buffer;
};

struct whitened {
  struct lbfgs lbfgs;
  double sum_w_misfit;
  double slope, curvature; /* of chi2 / 2 along the line, at its start */
  double mean_rate;        /* the model's weighted mean per unit step */
  double accepted_mean;    /* at the last iterate of an external optimiser */
  double direction_norm;
};

struct nonlinear {
  struct forward forward;
  struct agreement here, trial;
  double prior_slope, prior_curvature; /* of x' x / 2 along the line */
  double direction_norm;
  int64_t stage_steps;
  bool awaits_nudge;
};

struct newton {
  double deviance;
};

/* It lasts as long as the workspace, and carries a solve's result to the next. */
struct state {
  struct workspace workspace;
  struct prior prior;
  bool prior_is_current;
  struct observation observation;
  const struct problem *problem;
  double tolerance;
  bool free_mean;
  struct iterate now;
  bool can_resume;
  double decay; /* of the steps of the last solve in data space, while its preconditioner lasts */

  struct data_space data_space;
  struct whitened whitened;
  struct nonlinear nonlinear;
  struct newton newton;
};

struct method {
  /* From zero, or if `resume` from the workspace's `solution`. */
  void (*start)(struct state *state, bool resume);
  enum step_result (*iterate)(struct state *state);
  /* Makes field_norm exact; NULL if it always is. */
  void (*measure)(struct state *state);
  /* Leaves the field, less a fixed mean or that of a linear model, in the workspace's `direction`.
   */
  void (*finish)(struct state *state);
  bool gap_is_tight; /* near chi2 - min chi2, and not only above it */
  /* Steps can stay small for long while the error is not, so no estimate goes below this share
   * of the bound that the gap gives. It is never 0. */
  double share_of_bound;
};

extern const struct method data_space_method, whitened_method, nonlinear_method, newton_method;

bool newton_applies(const struct model *model);

/* After newton_method: makes the workspace's `noise` that of the Laplace approximation, in the
 * field's units, for data_space_method. */
void newton_linearise(struct state *state);

/* Of a nonlinear model. */
double rounding_of_chi2(const struct state *state);

/* Gives the state's L-BFGS its vectors and an objective. */
void attach_lbfgs(struct state *state, const struct objective *objective);

/* Sets the workspace's `solution` to the whitened modes of the field in its `direction`. */
void whiten_field(struct state *state);

#endif
