#include "solver/gravity/joint.h"

#include "engine/vector_algebra.h"
#include "model/joint/evaluation.h"
#include "solver/gravity/continuation.h"
#include "solver/joint/primal.h"
#include "solver/lbfgs_vectors.h"

/* At a point x. */
struct value {
  double prior, deviance;
};

struct joint_gravity {
  struct minimiser minimiser;
  struct lbfgs lbfgs;
  struct uniform_weights weights; /* where the solve began */
  struct mode_matrix inverse;
  struct primal *primal; /* or NULL, without samples */
  struct continuation continuation;
  const struct vector *direction;
  struct value here, trial;
  /* The posterior's own stacks of modes: a trial's x, and minus the gradient of chi2 / 2 there. */
  struct vector *trial_x, *descent;
};

static struct joint_gravity *own_of(struct minimiser *minimiser) {
  return (struct joint_gravity *)minimiser;
}

static struct joint *joint_of(const struct joint_gravity *own) {
  return own->minimiser.posterior->joint;
}

static void evaluate(struct joint_gravity *own, struct vector *x) {
  const double chi2 = joint_evaluate(joint_of(own), false, x, false, own->descent).chi2;
  own->trial.prior = vector_dot(engine_of_joint(joint_of(own)), x, x);
  own->trial.deviance = chi2 - own->trial.prior;
}

static void set_direction(void *context, const struct vector *direction) {
  ((struct joint_gravity *)context)->direction = direction;
}

/* The weighted gradient is (1 - weight) x - weight descent. */
static struct line_point try_step(void *context, double step) {
  struct joint_gravity *own = context;
  struct engine *engine = engine_of_joint(joint_of(own));
  struct vector *direction = (struct vector *)own->direction;
  const double weight = own->continuation.weight;
  if (step == 0) {
    return (struct line_point){0, own->lbfgs.slope};
  }
  vector_add(engine, own->lbfgs.position, step, direction, own->trial_x);
  evaluate(own, own->trial_x);
  return (struct line_point){
      (own->trial.prior - own->here.prior + weight * (own->trial.deviance - own->here.deviance)) /
          2,
      (1 - weight) * vector_dot(engine, own->trial_x, direction) -
          weight * vector_dot(engine, own->descent, direction)};
}

static void accept(struct joint_gravity *own, struct vector *gradient) {
  const struct vector_space *space = &own->lbfgs.space;
  const double weight = own->continuation.weight;
  own->here = own->trial;
  space->combine(space->context, gradient, 2, (const double[]){1 - weight, -weight},
                 (struct vector *[]){own->lbfgs.position, own->descent});
  own->minimiser.now =
      (struct iterate){.chi2 = own->here.prior + own->here.deviance,
                       .gap = vector_dot(engine_of_joint(joint_of(own)), gradient, gradient),
                       .share_of_bound = SHARE_UNDER_GRAVITY,
                       .is_provisional = weight < 1};
  measure_joint_field(&own->minimiser, own->trial_x);
  own->lbfgs.objective.line.rounding =
      posterior_rounding(own->minimiser.posterior, own->minimiser.now.chi2);
}

static void take_step(void *context, double step, struct vector *gradient) {
  struct joint_gravity *own = context;
  double means[MOST_FIELDS];
  double norms[MOST_FIELDS];
  accept(own, gradient);
  own->minimiser.now.step =
      step * joint_measure_fields(joint_of(own), own->direction, own->trial_x, means, norms);
}

static void precondition(void *context, struct vector *modes) {
  struct joint_gravity *own = context;
  vector_copy(engine_of_joint(joint_of(own)), modes, own->trial_x);
  mode_matrix_apply(&own->inverse, own->trial_x, modes);
}

static struct minimiser *plan(struct posterior *posterior, int history) {
  struct workspace *workspace = posterior->workspace;
  const struct joint *joint = posterior->joint;
  struct joint_gravity *own = workspace_state(workspace, sizeof *own);
  own->lbfgs.objective =
      (struct objective){set_direction,
                         take_step,
                         {own, try_step, .slope_fraction = SLOPE_FRACTION_UNDER_GRAVITY},
                         .precondition = precondition};
  own->lbfgs.spare = workspace_vector_like(workspace, "preconditioner", joint->x);
  lbfgs_plan_at(&own->lbfgs, workspace, history > 0 ? history : HISTORY_UNDER_GRAVITY, joint->x);
  own->inverse =
      mode_matrix_plan_hermitian(workspace, "preconditioner", joint->latents, false, NULL);
  own->trial_x = joint->modes[0];
  own->descent = joint->modes[1];
  if (posterior->prior->layout.samples) {
    own->primal = workspace_state(workspace, sizeof *own->primal);
    primal_plan(own->primal, posterior);
  }
  own->minimiser = (struct minimiser){&joint_gravity_method, posterior, .unknowns = joint->x,
                                      .history = own->lbfgs.history};
  return &own->minimiser;
}

static void build_inverse(struct joint_gravity *own) {
  stationary_invert(joint_of(own), &own->weights, own->continuation.weight, &own->inverse, 0);
}

/* The last evaluation must be at x. */
static void take_up_weight(struct joint_gravity *own) {
  build_inverse(own);
  accept(own, own->lbfgs.gradient);
}

static double depth_of_sets(const struct joint_gravity *own) {
  const struct joint *joint = joint_of(own);
  double depth = 0;
  for (int i = 0; i < joint->set_count; i++) {
    depth += own->weights.of_row[i][0] * joint->sets[i].units.field_variance;
  }
  return depth;
}

static void start(struct minimiser *minimiser, bool resume, MAYBE_UNUSED double tolerance) {
  struct joint_gravity *own = own_of(minimiser);
  struct joint *joint = joint_of(own);
  if (!resume) {
    vector_zero(engine_of_joint(joint), joint->x);
  }
  evaluate(own, joint->x);
  joint_linearise(joint);
  own->weights = stationary_weigh(joint, HIGH_WEIGHT);
  own->continuation = continuation_start(resume ? 0 : depth_of_sets(own));
  take_up_weight(own);
  lbfgs_start(&own->lbfgs);
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct joint_gravity *own = own_of(minimiser);
  const enum step_result result = lbfgs_iterate(&own->lbfgs);
  if (!has_moved(result)) { /* the last trial was elsewhere */
    evaluate(own, minimiser->unknowns);
  }
  if (own->continuation.weight == 1 || result == STEP_NOT_FINITE) {
    return result;
  }
  minimiser->now.step *= has_moved(result);
  if (continuation_advance(&own->continuation, &minimiser->now)) {
    take_up_weight(own);
    lbfgs_take_up_gradient(&own->lbfgs);
  }
  minimiser->now.is_provisional = true;
  return STEP_TAKEN;
}

/* A trial's x can differ from the position in its last bit, and a resumed run has had no trial. */
static void finish(struct minimiser *minimiser) {
  (void)joint_evaluate(minimiser->posterior->joint, false, minimiser->unknowns, false, NULL);
  finish_joint_field(minimiser, own_of(minimiser)->trial_x);
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct joint_gravity *own = own_of(minimiser);
  lbfgs_snapshot(&own->lbfgs, file, goes_on);
  SNAPSHOT_NUMBERS(file, "model", &own->here.prior, &own->here.deviance);
  continuation_snapshot(&own->continuation, file);
  if (file->loads) {
    build_inverse(own);
  }
}

static struct minimiser *linearise(struct minimiser *minimiser, struct posterior *tangent) {
  *tangent = posterior_linearise(minimiser->posterior, NULL);
  return &own_of(minimiser)->primal->minimiser;
}

const struct method joint_gravity_method = {.name = "lbfgs",
                                            .plan = plan,
                                            .start = start,
                                            .iterate = iterate,
                                            .finish = finish,
                                            .snapshot = snapshot,
                                            .linearise = linearise,
                                            .has_mixed_precision = true,
                                            .finest_mixed_tolerance = FINEST_MIXED_UNDER_GRAVITY,
                                            .share_of_bound = 1};
