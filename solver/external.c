#include "solver/external.h"

#include "engine/vector_algebra.h"
#include "model/posterior_kernels.h"

static void remember(struct external *external) {
  const struct minimiser *minimiser = external->run->minimiser;
  vector_copy(engine_of_posterior(minimiser->posterior), minimiser->unknowns, external->accepted);
  external->accepted_mean = minimiser->now.mean;
}

void external_start(struct external *external, struct run *run, double *x) {
  struct minimiser *minimiser = run->minimiser;
  const struct loan loan = minimiser->method->lend(minimiser);
  *external = (struct external){run, loan.objective, loan.gradient, loan.spare[0],
                                .accepted = loan.spare[1]};
  (void)engine_read(engine_of_posterior(minimiser->posterior), minimiser->unknowns, 0,
                    minimiser->unknowns->length, x);
  remember(external);
}

double external_evaluate(const struct external *external, const double *x, double *gradient) {
  const struct minimiser *minimiser = external->run->minimiser;
  const struct objective *objective = external->objective;
  struct engine *engine = engine_of_posterior(minimiser->posterior);
  struct vector *move = external->move;
  engine_write(engine, move, 0, move->length, x);
  vector_add(engine, move, -1, minimiser->unknowns, move);
  if (vector_dot(engine, move, move) != 0) {
    objective->set_direction(objective->line.context, move);
    const struct line_point point = objective->line.try_step(objective->line.context, 1);
    if (!isfinite(point.change) || !isfinite(point.slope)) {
      return NAN;
    }
    engine_write(engine, minimiser->unknowns, 0, move->length, x);
    objective->take_step(objective->line.context, 1, external->gradient);
  }
  if (gradient) {
    (void)engine_read(engine, external->gradient, 0, move->length, gradient);
  }
  return minimiser->now.chi2 / 2;
}

rec_stop external_accept(struct external *external, const double *x) {
  struct run *run = external->run;
  struct minimiser *minimiser = run->minimiser;
  const struct posterior *posterior = minimiser->posterior;
  const struct vector *root = posterior->prior->tables.root;
  struct engine *engine = engine_of_posterior(posterior);
  if (!isfinite(external_evaluate(external, x, NULL))) {
    return REC_STOP_FAILED;
  }
  struct vector *step = external->move;
  vector_add(engine, minimiser->unknowns, -1, external->accepted, step);
  struct colour_direction_sums sums;
  engine_modes(
      engine, SYNTHESISE,
      CALL(colour_direction, &sums, .factor = root, .root = root, .direction = step, .x = step));
  const double mean_step =
      (minimiser->now.mean - external->accepted_mean) * posterior->prior->mean_unit;
  minimiser->now.step = sqrt(sums.field_squares + mean_step * mean_step * cells_of(posterior));
  remember(external);
  const rec_stop stop = solve_count_step(run);
  return stop == REC_STOP_NONE && run->progress.iteration >= run->controls.max_iterations
             ? REC_STOP_ITERATION_LIMIT
             : stop;
}
