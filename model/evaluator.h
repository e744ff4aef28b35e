/* The value and gradient of a posterior whose chain has several stages, along lines x + step d.
 *
 * The chain's first stage is linear, so its images of x and of d are kept as cells, and a trial
 * step starts from those. If all that follows is one pointwise map, a trial is a single pass. */
#ifndef MODEL_EVALUATOR_H
#define MODEL_EVALUATOR_H

#include "model/posterior.h"

struct evaluator {
  struct posterior *posterior;
  struct vector *direction[MOST_COMPONENTS];
  struct vector *cell_gradient[MOST_COMPONENTS]; /* of deviance / 2, by the chain's point */
  struct vector *damping;      /* as in the kernel map_compare; NULL unless the map is pointwise */
  struct symmetric covariance; /* of the components, for the signal to noise in that */

  /* The caller may change these between trials. */
  double slack;
  double weight; /* of the deviance in what is minimised; the sums of a trial leave it out */
  double damping_strength; /* a factor on the signal to noise */

  struct line {
    double prior_slope, prior_curvature; /* of x' x / 2 */
    double field_norm, largest_cell;     /* of the field's change for a step of 1 */
  } line;
  struct map_compare_sums trial; /* the last; its damped sums are valid after evaluator_step */
};

/* At the end of a step. */
struct evaluation {
  double chi2, gradient_squares; /* the second is of chi2 / 2 */
  double mean, field_norm;       /* the norm is without the mean */
  double cell_gradient_norm;
};

void evaluator_plan(struct evaluator *evaluator, struct posterior *posterior);

static inline bool is_pointwise(const struct evaluator *evaluator) { return evaluator->damping; }

static inline bool trials_are_one_pass(const struct evaluator *evaluator) {
  return is_pointwise(evaluator) && evaluator->posterior->term.chain.length == 2;
}

/* A map of the field and a filtered copy, with no instrument. Its curvature differs far more from
 * cell to cell than from mode to mode, so it is damped as if each cell moved alone. */
static inline bool is_nearly_local(const struct evaluator *evaluator) {
  return trials_are_one_pass(evaluator) && chain_components(&evaluator->posterior->term.chain) == 2;
}

/* Whether what is minimised is not yet chi2 itself. */
static inline bool is_eased(const struct evaluator *evaluator) {
  return evaluator->slack > 0 || evaluator->weight < 1;
}

/* Before each solve: for the posterior that it was planned for, or a linearisation of that. */
void evaluator_begin(struct evaluator *evaluator, struct posterior *posterior);

/* Begins a line from the last point evaluated, which is x. */
void evaluator_set_direction(struct evaluator *evaluator, const struct vector *x,
                             const struct vector *direction);

/* Sets `trial`: the deviance at that step, and the slope of half of it. They are NaN if the
 * caller's model has failed. */
void evaluator_try(struct evaluator *evaluator, double step);

/* Moves to the last trial, which was at this step, and where x already is. */
struct evaluation evaluator_step(struct evaluator *evaluator, double step, const struct vector *x,
                                 struct vector *gradient);

/* Where trials are one pass: sets the gradient in cells at the iterate, and the damping for this
 * covariance of the components. */
void evaluator_damp(const struct evaluator *evaluator, struct symmetric covariance);

/* At any x, as one step from zero. Knowing that x is zero spares the transforms to cells. */
struct evaluation evaluator_evaluate(struct evaluator *evaluator, const struct vector *x,
                                     bool is_zero, struct vector *gradient);

#endif
