#include "solver/gauss_newton.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "model/posterior_kernels.h"
#include "solver/gauss_newton_kernels.h"

#include <float.h>

/* So that a checkpoint or a cancellation need not wait for ever. The next solve goes on from y. */
enum { MOST_INNER_STEPS = 100 };

/* Where y starts far off, rounding can hide the gain; a solve from the new y then shows it. */
enum { MOST_ATTEMPTS = 3 };

void gauss_newton_plan(struct gauss_newton *own) {
  own->inner = own->tangent ? tangent_cg_plan(&own->system, own->tangent)
                            : data_space_method.plan(&own->system, 0);
  own->dual = workspace_vector(own->system.workspace, "preconditioner", VECTOR_CELLS);
}

/* An initial field has nothing to do with the last solve. */
bool gauss_newton_start(struct gauss_newton *own, const struct posterior *posterior, bool resume,
                        double tolerance) {
  own->system.problem = posterior->problem;
  own->tolerance = tolerance;
  const bool is_warm = resume && posterior->problem->input[INPUT_INITIAL].kind == SOURCE_NONE;
  if (!is_warm) {
    vector_zero(engine_of_posterior(posterior), own->dual);
  }
  return is_warm;
}

/* The mask may have changed; and where the system has a free mean, y must sum to zero. */
static void confine_dual(struct gauss_newton *own) {
  struct engine *engine = engine_of_posterior(&own->system);
  const struct term *term = &own->system.term;
  struct confine_dual_sums sums;
  engine_sweep(engine, CALL(confine_dual, &sums, .noise = term->noise, .dual = own->dual));
  if (own->system.free_mean) {
    engine_sweep(engine, CALL(confine_dual, NULL, .noise = term->noise, .dual = own->dual,
                              .along_weights = sums.y / term->observation.tally[SUM_W]));
  }
}

/* total = A' cells + x, or without an x, + total. Returns its square. A mean among the modes has no
 * prior, and this leaves it out of x: so H gives it a prior that is centred where it now is. */
static double add_adjoint(const struct gauss_newton *own, struct vector *cells,
                          const struct vector *x, struct vector *total) {
  struct engine *engine = engine_of_posterior(&own->system);
  const struct chain *chain = &own->system.term.chain;
  const struct vector *const *tables = chain->first->table;
  struct vector *const *parts = own->tangent ? tangent_adjoint(own->tangent, cells) : &cells;
  struct posterior_gradient_sums first = {0};
  struct add_modes_sums whole = {0};
  for (int i = 0; i < chain_components(chain); i++) {
    engine_load(engine, CALL(copy_in, NULL, .source = parts[i]));
    if (i == 0 && x) {
      engine_modes(engine, ANALYSE,
                   CALL(posterior_gradient, &first, .factor = tables[0], .root = tables[0], .x = x,
                        .gradient = total));
      whole.squares = first.gradient_squares;
    } else {
      engine_modes(engine, ANALYSE, CALL(add_modes, &whole, .factor = tables[i], .total = total));
    }
  }
  return whole.squares;
}

double gauss_newton_pose(struct gauss_newton *own, const struct vector *x, struct vector *u) {
  struct term *term = &own->system.term;
  struct vector *image = own->system.field;
  own->weigh(own);
  confine_dual(own);
  const double u_u = add_adjoint(own, own->dual, x, u);
  if (own->tangent) {
    tangent_apply(own->tangent, u, image);
  } else {
    chain_colour(&term->chain, u, &image);
  }
  struct right_hand_side_sums sums;
  engine_sweep(engine_of_posterior(&own->system),
               CALL(right_hand_side, &sums, .noise = term->noise, .dual = own->dual, .image = image,
                    .data = term->data));
  term->observation.tally[SUM_W_D] = sums.w_d;
  minimiser_start(own->inner, &own->system, false, own->tolerance);
  return u_u + sums.mismatch;
}

/* The inner chi2 is that of x - out, over the dual's value at y; and its gap bounds what is left.
 * Returns false if rounding hid the gain. */
static bool attempt(struct gauss_newton *own, const struct vector *x, double accuracy,
                    struct vector *out) {
  struct workspace *workspace = own->system.workspace;
  struct minimiser *inner = own->inner;
  const double first_gap = gauss_newton_pose(own, x, out);
  const double hidden =
      sqrt(is_single_precision(workspace) ? FLT_EPSILON : DBL_EPSILON) * first_gap;
  for (int step = 0; step < MOST_INNER_STEPS && workspace->callers_failure.status == REC_OK &&
                     inner->now.gap > accuracy * fmax(first_gap - inner->now.chi2, hidden);
       step++) {
    if (inner->method->iterate(inner) != STEP_TAKEN) {
      break;
    }
  }
  const double gain = first_gap - inner->now.chi2;
  if (!isfinite(gain)) {
    vector_zero(&workspace->engine, own->dual);
    vector_zero(&workspace->engine, out);
    return true;
  }
  add_adjoint(own, inner->unknowns, NULL, out);
  vector_add(&workspace->engine, own->dual, 1, inner->unknowns, own->dual);
  if (gain > hidden) {
    own->gain = gain;
    own->gap = inner->now.gap;
  }
  return gain > hidden || inner->now.gap > hidden;
}

void gauss_newton_solve(struct gauss_newton *own, const struct vector *x, double accuracy,
                        struct vector *out) {
  own->gain = 0;
  own->gap = INFINITY;
  for (int i = 0; i < MOST_ATTEMPTS; i++) {
    if (attempt(own, x, accuracy, out)) {
      break;
    }
  }
}

void gauss_newton_snapshot(struct gauss_newton *own, const struct snapshot *snapshot) {
  if (snapshot_has(snapshot, "dual")) {
    snapshot_vector(snapshot, "dual", own->dual);
  }
}
