#include "solver/descent.h"

/* Of any cell in one step, over the field's size. A longer move could overflow an exponential. */
static const double longest_move = 2;

void descent_plan(struct descent *own, const struct method *method, int history) {
  struct posterior *posterior = own->evaluator.posterior;
  struct objective *objective = &own->lbfgs.objective;
  objective->set_direction = descent_set_direction;
  objective->take_step = descent_take_step;
  objective->line.context = own;
  objective->line.try_step = descent_try_step;
  lbfgs_plan(&own->lbfgs, posterior->workspace, history);
  own->minimiser =
      (struct minimiser){method, posterior, .unknowns = own->lbfgs.position, .history = history};
}

void descent_set_direction(void *context, const struct vector *direction) {
  struct descent *own = context;
  const struct posterior *posterior = own->minimiser.posterior;
  const struct iterate *now = &own->minimiser.now;
  evaluator_set_direction(&own->evaluator, own->lbfgs.position, direction);
  const double size = sqrt(posterior->prior->field_variance) + fabs(now->mean) +
                      now->field_norm / sqrt(cells_of(posterior));
  const double largest = own->evaluator.line.largest_cell;
  own->lbfgs.objective.line.longest =
      largest > 0 && !is_quadratic(posterior) ? longest_move * size / largest : 0;
}

struct line_point descent_try_step(void *context, double step) {
  struct descent *own = context;
  if (step == 0) {
    return (struct line_point){.change = 0, .slope = own->lbfgs.slope};
  }
  evaluator_try(&own->evaluator, step);
  const struct line *line = &own->evaluator.line;
  const struct map_compare_sums *trial = &own->evaluator.trial;
  const double weight = own->evaluator.weight;
  return (struct line_point){
      .change = step * (line->prior_slope + step * line->prior_curvature / 2) +
                weight * (trial->deviance - own->here.deviance) / 2,
      .slope = line->prior_slope + step * line->prior_curvature + weight * trial->slope};
}

static void accept(struct descent *own, struct evaluation evaluation, double field_step) {
  own->here = own->evaluator.trial;
  own->minimiser.now = (struct iterate){.chi2 = evaluation.chi2,
                                        .gap = evaluation.gradient_squares,
                                        .mean = evaluation.mean,
                                        .step = field_step,
                                        .field_norm = evaluation.field_norm,
                                        .rounding = evaluation.cell_gradient_norm / 2,
                                        .is_provisional = is_eased(&own->evaluator)};
  own->lbfgs.objective.line.rounding =
      posterior_rounding(own->minimiser.posterior, evaluation.chi2);
}

void descent_take_step(void *context, double step, struct vector *gradient) {
  struct descent *own = context;
  own->last_step = step;
  accept(own, evaluator_step(&own->evaluator, step, own->lbfgs.position, gradient),
         step * own->evaluator.line.field_norm);
}

void descent_restart(struct descent *own, bool is_zero) {
  accept(own,
         evaluator_evaluate(&own->evaluator, own->lbfgs.position, is_zero, own->lbfgs.gradient), 0);
  lbfgs_start(&own->lbfgs);
}

void descent_revalue(struct descent *own) {
  own->lbfgs.objective.take_step(own, 0, own->lbfgs.gradient);
  lbfgs_take_up_gradient(&own->lbfgs);
  own->minimiser.now.is_provisional = true;
}

struct loan descent_lend(struct minimiser *minimiser) {
  return lbfgs_loan(&((struct descent *)minimiser)->lbfgs);
}
