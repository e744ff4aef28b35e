/* Every large buffer of a run, by name. */
#ifndef SOLVER_WORKSPACE_H
#define SOLVER_WORKSPACE_H

#include "engine/engine.h"
#include "opt/lbfgs.h"
#include "solver/problem.h"

enum task { TASK_CG, TASK_NEWTON, TASK_LBFGS, TASK_SIMULATE };

enum { WORKSPACE_BLOCKS = 5, MOST_KEPT_SOLUTIONS = 8 };

/* All that the buffers depend on. */
struct layout {
  enum task task;
  struct engine_settings engine;
  int history;
  bool for_tao;         /* which only the plan sees */
  bool constrains_mean; /* a free mean in data space */
  bool has_instrument, has_noise_power, has_filter;
  bool draws, diagnoses; /* the second needs the first */
  int probes;            /* of a fit, or 0 */
  enum form form;
  struct grid grid;
};

static inline bool has_own_response(const struct layout *layout) {
  return layout->has_instrument || layout->has_noise_power;
}

bool same_layout(const struct layout *a, const struct layout *b);

struct workspace {
  struct layout layout;
  struct arena arena;
  struct engine engine;

  struct vector root,
      response;            /* tables: sqrt(S) and sqrt(S) B, one and the same with no instrument */
  struct vector residual;  /* data less a linear model; for any other, the data */
  struct vector direction; /* of the search, in data space; after a run, the field */
  struct vector noise;
  struct vector solution;         /* y over cells, or for L-BFGS the whitened modes x */
  void *blocks[WORKSPACE_BLOCKS]; /* REC_BLOCK_CELLS doubles each, for reading and writing */

  /* Conjugate gradients */
  struct vector scales, blur, mean_weights;
  double blur_spread; /* that `blur` was tabulated for, or 0 */

  /* Newton's method, which also uses those and `field` */
  struct vector counts, exposure, dual;

  /* L-BFGS */
  struct vector gradient, directions[LBFGS_MOST_HISTORY], changes[LBFGS_MOST_HISTORY];

  /* Nonlinear models, which also use `scales`. After a run, `pull` holds f. */
  struct vector instrument, filter; /* tables: B and F */
  struct vector field, pull, spare;
  struct vector filtered, filtered_direction, filtered_pull;
  struct vector signal, derivative; /* from the caller's per-cell function */
  void *host_grids[3];              /* of doubles, for the caller's forward and adjoint */

  /* A table: the root of the correlated noise, or in data space of the prior that `root` lacks. */
  struct vector noise_root;

  /* Samples, diagnostics and fits, whose solves would overwrite the result. */
  struct vector estimate, kept_signal, kept_residual;
  struct vector draw, squares;
  struct vector binned[2]; /* of modes */
  struct vector kept_solutions[MOST_KEPT_SOLUTIONS];
};

/* Lists the buffers in workspace->arena.plan, and allocates nothing. */
void workspace_plan(struct workspace *workspace, const struct layout *layout);

/* The same for other vectors than the layout's, which must be set. */
void workspace_plan_vectors(struct workspace *workspace, const struct vector_request *requests,
                            int count);

/* Allocates that plan. workspace_release is safe whether or not this ran or succeeded. */
rec_status workspace_allocate(struct workspace *workspace);
void workspace_release(struct workspace *workspace);

/* A call with the named vectors filled in. */
struct call workspace_call(const struct workspace *workspace, enum kernel kernel);

void workspace_copy(struct workspace *workspace, struct vector *from, struct vector *to);
void workspace_zero(struct workspace *workspace, struct vector *vector);

/* target = `table` applied to source, in Fourier space. They may be the same vector. */
void workspace_filter(struct workspace *workspace, const struct vector *table,
                      const struct vector *source, struct vector *target);

#endif
