#include "solver/gradient_check.h"

#include "solver/simulate.h"

enum { DIRECTIONS = 3, DECADES = 7 };

/* Well inside the prior, where a model is most likely to be defined. */
static const double share_of_prior = 0.3;

static void draw_modes(struct workspace *workspace, uint64_t seed, struct vector *modes) {
  draw_whitened_modes(workspace, seed, modes);
  engine_combine(&workspace->engine, modes, 1, &share_of_prior, &modes);
}

/* The step that is best for a difference is not known, so the best of several counts. */
static double least_difference(struct nonlinear *own, double slope) {
  double best = INFINITY;
  for (int decade = 1; decade <= DECADES; decade++) {
    const double step = pow(10, -decade);
    const double ahead = forward_fit(&own->forward, step).deviance;
    const double behind = forward_fit(&own->forward, -step).deviance;
    best = fmin(best, fabs((ahead - behind) / (4 * step) - slope));
  }
  return best;
}

rec_status check_gradient(struct state *state, const struct problem *problem, uint64_t seed,
                          double *error) {
  struct workspace *workspace = &state->workspace;
  struct lbfgs *lbfgs = &state->whitened.lbfgs;
  state->can_resume = false;
  TRY(read_problem(state, problem));
  draw_modes(workspace, seed, &workspace->solution);
  nonlinear_method.start(state, true);
  double differences = 0;
  double slopes = 0;
  for (uint64_t i = 1; i <= DIRECTIONS; i++) {
    draw_modes(workspace, seed + i, lbfgs->directions[0]);
    lbfgs->objective.aim(state, lbfgs->directions[0]);
    double slope = 0;
    engine_dots(&workspace->engine, 1, &lbfgs->gradient, 1, lbfgs->directions, &slope);
    slope -= state->nonlinear.prior_slope;
    differences = hypot(differences, least_difference(&state->nonlinear, slope));
    slopes = hypot(slopes, slope);
  }
  *error = !isfinite(slopes) ? NAN : differences > 0 ? differences / fmax(slopes, 1e-300) : 0;
  return failure_status(&state->nonlinear.forward.failure);
}
