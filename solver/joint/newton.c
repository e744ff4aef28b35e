#include "solver/joint/newton.h"

#include "engine/vector_algebra.h"
#include "model/joint/evaluation.h"
#include "opt/line_search.h"
#include "solver/joint/primal.h"

/* A step's solve reduces r' M r by this factor. It is cut short so that a checkpoint or a
 * cancellation need not wait for ever. */
static const double reduction = 1e-3;
enum { MOST_INNER_STEPS = 300 };

static const double slope_fraction = 0.5;

/* Between solves the primal's residual is the descent, and its direction a trial's x. */
struct joint_newton {
  struct minimiser minimiser;
  struct primal primal;
  struct vector *change;
  double first_slope;
  struct joint_value trial;
};

static struct joint_newton *own_of(struct minimiser *minimiser) {
  return (struct joint_newton *)minimiser;
}

static struct minimiser *plan(struct posterior *posterior, MAYBE_UNUSED int history) {
  struct joint_newton *own = workspace_state(posterior->workspace, sizeof *own);
  primal_plan(&own->primal, posterior);
  own->change = workspace_vector_like(posterior->workspace, "direction", posterior->joint->x);
  own->minimiser =
      (struct minimiser){&joint_newton_method, posterior, .unknowns = posterior->joint->x};
  return &own->minimiser;
}

static void accept(struct joint_newton *own) {
  own->minimiser.now.chi2 = own->trial.chi2;
  own->minimiser.now.gap = own->trial.descent_squares;
  measure_joint_field(&own->minimiser, own->primal.system.preconditioned);
}

static void evaluate_in_place(struct joint_newton *own) {
  struct joint *joint = own->minimiser.posterior->joint;
  own->trial = joint_evaluate(joint, false, joint->x, false, own->primal.system.residual);
  accept(own);
}

static void start(struct minimiser *minimiser, bool resume, MAYBE_UNUSED double tolerance) {
  struct joint_newton *own = own_of(minimiser);
  own->primal.minimiser.posterior = minimiser->posterior;
  minimiser->now = (struct iterate){0};
  if (!resume) {
    vector_zero(engine_of_posterior(minimiser->posterior), minimiser->unknowns);
  }
  evaluate_in_place(own);
}

static struct line_point try_step(void *context, double step) {
  struct joint_newton *own = context;
  struct joint *joint = own->minimiser.posterior->joint;
  const struct normal_cg *system = &own->primal.system;
  if (step == 0) {
    return (struct line_point){0, own->first_slope};
  }
  vector_add(engine_of_joint(joint), joint->x, step, own->change, system->direction);
  own->trial = joint_evaluate(joint, false, system->direction, false, system->residual);
  return (struct line_point){(own->trial.chi2 - own->minimiser.now.chi2) / 2,
                             -vector_dot(engine_of_joint(joint), system->residual, own->change)};
}

/* Returns the norm of the change in the field. The iterates are conjugate, so the slope along their
 * sum is minus the sum of their gains. */
static double find_change(struct joint_newton *own) {
  struct normal_cg *system = &own->primal.system;
  struct joint *joint = own->minimiser.posterior->joint;
  joint_linearise(joint);
  primal_build_preconditioner(&own->primal);
  system->x = own->change;
  own->first_slope = -normal_cg_reduce(system, reduction, MOST_INNER_STEPS);
  system->x = joint->x;
  double means[MOST_FIELDS];
  double norms[MOST_FIELDS];
  double norm = 0;
  joint_measure_fields(joint, own->change, system->preconditioned, means, norms);
  for (int i = 0; i < joint->fields; i++) {
    norm = hypot(norm, hypot(norms[i], means[i] * sqrt(cells_of(own->minimiser.posterior))));
  }
  return norm;
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct joint_newton *own = own_of(minimiser);
  const struct posterior *posterior = minimiser->posterior;
  const double norm = find_change(own);
  const struct line_search search = {own, try_step, slope_fraction,
                                     .rounding =
                                         posterior_rounding(posterior, minimiser->now.chi2)};
  double step = 1;
  const enum step_result result = line_search(&search, &step);
  if (!has_moved(result)) {
    evaluate_in_place(own);
    return result;
  }
  vector_copy(engine_of_posterior(posterior), own->primal.system.direction, minimiser->unknowns);
  minimiser->now.step = step * norm;
  accept(own);
  return result;
}

static void finish(struct minimiser *minimiser) {
  finish_joint_field(minimiser, own_of(minimiser)->primal.system.preconditioned);
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file,
                     MAYBE_UNUSED bool goes_on) {
  snapshot_vector(file, "solution", minimiser->unknowns);
  if (file->loads) {
    const int64_t ffts = file->workspace->engine.ffts;
    evaluate_in_place(own_of(minimiser));
    file->workspace->engine.ffts = ffts;
  }
}

static struct minimiser *linearise(struct minimiser *minimiser, struct posterior *tangent) {
  *tangent = posterior_linearise(minimiser->posterior, NULL);
  return &own_of(minimiser)->primal.minimiser;
}

const struct method joint_newton_method = {.name = "newton",
                                           .plan = plan,
                                           .start = start,
                                           .iterate = iterate,
                                           .finish = finish,
                                           .snapshot = snapshot,
                                           .linearise = linearise,
                                           .share_of_bound = SHARE_IN_DATA_SPACE};
