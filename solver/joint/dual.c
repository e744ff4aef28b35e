#include "solver/joint/dual.h"

#include "engine/vector_algebra.h"
#include "model/joint/evaluation.h"
#include "model/joint/means.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/dual.h"
#include "solver/joint/channel_preconditioner.h"
#include "solver/joint/kernels.h"
#include "solver/joint/primal.h"
#include "solver/points/vecchia.h"

/* On each channel's observed cells, residual - shift = d - mean - (R R' + N) y. */
struct joint_dual {
  struct minimiser minimiser; /* its unknowns are y */
  struct joint *joint;
  struct dual_preconditioner *preconditioner;
  struct vector *residual, *direction;
  struct cg cg;
  double slope, rounded_squares;
  double shifts[MOST_CHANNELS], means[MOST_FIELDS];

  bool is_built; /* the preconditioner is, for these: */
  uint64_t prior_revision, noise_hash;
};

static struct joint_dual *own_of(struct minimiser *minimiser) {
  return (struct joint_dual *)minimiser;
}

static struct minimiser *plan(struct posterior *posterior, MAYBE_UNUSED int history) {
  struct workspace *workspace = posterior->workspace;
  struct joint_dual *own = workspace_state(workspace, sizeof *own);
  own->joint = posterior->joint;
  own->residual = workspace_vector_like(workspace, "residual", own->joint->data);
  own->direction = workspace_vector_like(workspace, "direction", own->joint->data);
  own->minimiser = (struct minimiser){
      &joint_dual_method, posterior,
      .unknowns = workspace_vector_like(workspace, "solution", own->joint->data)};
  own->preconditioner =
      (own->joint->sets->at_points ? vecchia_plan : channel_preconditioner_plan)(own->joint);
  return &own->minimiser;
}

static double precondition(void *context) {
  const struct joint_dual *own = context;
  return own->preconditioner->begin(own->preconditioner, own->residual, own->shifts);
}

/* Takes the constraints out of a direction whose channels have these sums, and leaves R' p in the
 * posterior's first stack of modes. Returns p' (R R' + N) p. */
static double apply_direction(struct joint_dual *own, const double *sums) {
  const struct joint *joint = own->joint;
  struct engine *engine = engine_of_joint(joint);
  double means[MOST_FIELDS];
  double along[MOST_CHANNELS];
  fit_free_means(joint, sums, means, along);
  vector_zero(engine, joint->modes[0]);
  double p_noise_p = own->slope = 0;
  for (int i = 0; i < joint->channel_count; i++) {
    struct project_direction_sums cells;
    channel_add_adjoint(joint, i,
                        CALL(project_direction, &cells, part_of(joint->noise, i),
                             part_of(own->residual, i), part_of(own->direction, i), along[i],
                             own->shifts[i]),
                        joint->modes[0]);
    p_noise_p += cells.p_noise_p;
    own->slope += cells.p_r;
  }
  return p_noise_p + vector_dot(engine, joint->modes[0], joint->modes[0]);
}

static double update_direction(void *context, double beta, double *slope) {
  struct joint_dual *own = context;
  double sums[MOST_CHANNELS];
  own->preconditioner->finish(own->preconditioner, own->residual, own->shifts, beta, own->direction,
                              sums);
  const double curvature = apply_direction(own, sums);
  *slope = own->slope;
  return curvature;
}

/* The kernels also take the scalar method's weights for its mean, whose sum is not used here. */
#define CHANNEL_ARGUMENTS(own, i)                                                                  \
  .noise = part_of((own)->joint->noise, i), .mean_weights = part_of((own)->joint->noise, i),       \
  .direction = part_of((own)->direction, i), .solution = part_of((own)->minimiser.unknowns, i),    \
  .residual = part_of((own)->residual, i), .shift = (own)->shifts[i]

/* Returns the norm of the change in the fields' means. */
static double assess_residual(struct joint_dual *own, const struct cg_step_sums *sums) {
  const struct joint *joint = own->joint;
  struct iterate *now = &own->minimiser.now;
  double weighted_sums[MOST_CHANNELS];
  double changes[MOST_FIELDS];
  double gap = 0;
  double y_y = 0;
  for (int i = 0; i < joint->channel_count; i++) {
    weighted_sums[i] = sums[i].r_over_noise;
    gap += sums[i].r_r_over_noise;
    y_y += sums[i].y_y;
  }
  now->gap = fabs(gap - fit_free_means(joint, weighted_sums, changes, own->shifts));
  now->chi2 = now->dual + now->gap;
  now->share_of_bound = dual_share_of_bound(&own->cg, now->gap);
  now->rounding = dual_rounding(&own->rounded_squares, y_y);
  double change = 0;
  for (int field = 0; field < joint->fields; field++) {
    own->means[field] += changes[field];
    change = hypot(change, changes[field]);
  }
  return change * sqrt((double)joint->workspace->grid.cells);
}

static void advance(void *context, double alpha) {
  struct joint_dual *own = context;
  const struct joint *joint = own->joint;
  struct engine *engine = engine_of_joint(joint);
  struct iterate *now = &own->minimiser.now;
  struct cg_step_sums cells[MOST_CHANNELS];
  for (int i = 0; i < joint->channel_count; i++) {
    channel_predict(joint, i, joint->modes[0],
                    CALL(cg_step, &cells[i], CHANNEL_ARGUMENTS(own, i), .step = alpha));
  }
  now->dual += alpha * own->slope;
  now->step = assess_residual(own, cells);
  now->field_norm = 0;
  for (int i = 0; i < joint->latents; i++) {
    struct advance_modes_sums modes;
    engine_sweep(engine, CALL(advance_modes, &modes, entry_at(&joint->column_norm, 0, i)->real,
                              part_of(joint->modes[0], i), part_of(joint->x, i), alpha));
    now->step = hypot(now->step, sqrt(modes.step_squares));
    now->field_norm = hypot(now->field_norm, sqrt(modes.field_squares));
  }
  joint_set_free_means(joint, joint->x, own->means);
}

static void ready_preconditioner(struct joint_dual *own) {
  const struct posterior *posterior = own->minimiser.posterior;
  if (!own->is_built || own->prior_revision != posterior->prior->revision ||
      own->noise_hash != posterior->term.noise_range.hash) {
    own->preconditioner->build(own->preconditioner);
    own->minimiser.decay = 0;
  }
  own->is_built = true;
  own->prior_revision = posterior->prior->revision;
  own->noise_hash = posterior->term.noise_range.hash;
}

/* An earlier y becomes a first direction, as in solver/cg/dual.c. Any other start is a step of 0.
 */
static void start(struct minimiser *minimiser, bool resume, MAYBE_UNUSED double tolerance) {
  struct joint_dual *own = own_of(minimiser);
  const struct joint *joint = own->joint;
  struct engine *engine = engine_of_joint(joint);
  ready_preconditioner(own);
  own->cg = (struct cg){.system = {own, precondition, update_direction, advance}};
  own->rounded_squares = own->slope = 0;
  memset(own->shifts, 0, sizeof own->shifts);
  memset(own->means, 0, sizeof own->means);
  minimiser->now = (struct iterate){0};
  vector_copy(engine, joint->data, own->residual);
  vector_zero(engine, joint->x);
  vector_zero(engine, joint->modes[0]);
  vector_zero(engine, own->direction);
  double sums[MOST_CHANNELS];
  for (int i = 0; i < joint->channel_count && resume; i++) {
    struct keep_observed_sums kept;
    engine_sweep(engine, CALL(keep_observed, &kept, part_of(minimiser->unknowns, i),
                              part_of(joint->noise, i), part_of(own->direction, i)));
    sums[i] = kept.p;
  }
  const double curvature = resume ? apply_direction(own, sums) : 0;
  vector_zero(engine, minimiser->unknowns);
  advance(own, curvature > 0 ? own->slope / curvature : 0);
}

static enum step_result iterate(struct minimiser *minimiser) {
  return cg_iterate(&own_of(minimiser)->cg);
}

static void measure(struct minimiser *minimiser) {
  measure_joint_field(minimiser, own_of(minimiser)->joint->modes[1]);
}

static void finish(struct minimiser *minimiser) {
  finish_joint_field(minimiser, own_of(minimiser)->joint->modes[1]);
}

/* It keeps x, which is not in cells, so its checkpoints belong to one back end. */
static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct joint_dual *own = own_of(minimiser);
  SNAPSHOT_NUMBERS(file, "cg", &own->cg.rho, &own->cg.least_rho, &own->rounded_squares,
                   &minimiser->now.dual, &minimiser->now.share_of_bound);
  snapshot_array(file, "shifts", own->shifts, own->joint->channel_count);
  snapshot_array(file, "means", own->means, own->joint->fields);
  snapshot_vector(file, "solution", minimiser->unknowns);
  snapshot_vector(file, "modes", own->joint->x);
  if (goes_on) {
    snapshot_vector(file, "residual", own->residual);
    snapshot_vector(file, "direction", own->direction);
  }
}

const struct method joint_dual_method = {.name = "cg",
                                         .plan = plan,
                                         .start = start,
                                         .iterate = iterate,
                                         .measure = measure,
                                         .finish = finish,
                                         .snapshot = snapshot,
                                         .gap_is_tight = true,
                                         .repeats_decay = true,
                                         .share_of_bound = SHARE_IN_DATA_SPACE};
