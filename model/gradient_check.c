#include "model/gradient_check.h"

#include "engine/vector_algebra.h"
#include "model/simulate.h"

#include <float.h>

/* The step that is best for a difference is not known, so the best of several decades counts. */
enum { DIRECTIONS = 3, DECADES = 7 };

/* Well inside the prior, where a model is most likely to be defined. */
static const double share_of_prior = 0.3;

void gradient_check_plan(struct gradient_check *check, struct posterior *posterior) {
  evaluator_plan(&check->evaluator, posterior);
  check->x = workspace_vector(posterior->workspace, "solution", VECTOR_MODES);
  check->direction = workspace_vector(posterior->workspace, "direction", VECTOR_MODES);
  check->gradient = workspace_vector(posterior->workspace, "direction", VECTOR_MODES);
}

static void draw_modes(const struct posterior *posterior, uint64_t seed, struct vector *modes) {
  draw_whitened_modes(posterior, seed, modes);
  engine_combine(engine_of_posterior(posterior), modes, 1, &share_of_prior, &modes);
}

static double deviance_at(struct evaluator *evaluator, double step) {
  evaluator_try(evaluator, step);
  return evaluator->trial.deviance;
}

static double least_difference(struct evaluator *evaluator, double slope) {
  double best = INFINITY;
  for (int decade = 1; decade <= DECADES; decade++) {
    const double step = pow(10, -decade);
    const double ahead = deviance_at(evaluator, step);
    const double behind = deviance_at(evaluator, -step);
    best = fmin(best, fabs((ahead - behind) / (4 * step) - slope));
  }
  return best;
}

rec_status gradient_check_run(struct gradient_check *check, uint64_t seed, double *error) {
  struct evaluator *evaluator = &check->evaluator;
  struct posterior *posterior = evaluator->posterior;
  TRY(posterior_read(posterior));
  draw_modes(posterior, seed, check->x);
  const double chi2 = evaluator_evaluate(evaluator, check->x, false, check->gradient).chi2;
  double differences = 0;
  double slopes = 0;
  for (uint64_t i = 1; i <= DIRECTIONS; i++) {
    draw_modes(posterior, seed + i, check->direction);
    evaluator_set_direction(evaluator, check->x, check->direction);
    const double slope =
        vector_dot(engine_of_posterior(posterior), check->gradient, check->direction) -
        evaluator->line.prior_slope;
    differences = hypot(differences, least_difference(evaluator, slope));
    slopes = hypot(slopes, slope);
  }
  *error = isfinite(chi2) && isfinite(slopes) ? differences / fmax(slopes, DBL_MIN) : NAN;
  return failure_status(&posterior->workspace->callers_failure);
}
