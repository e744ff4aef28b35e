#include "solver/joint/primal.h"

#include "engine/vector_algebra.h"
#include "model/joint/evaluation.h"
#include "solver/cg/dual.h"

#include <float.h>

/* The coarse grid and the hole term both need a contrast that falls by these factors from its peak
 * to the coarse grid's edge. The first serves while the contrast there is below the third number;
 * the second serves above the fourth. All are empirical. */
static const double least_fall_for_coarse = 8;
static const double least_fall_for_holes = 3;
static const double most_edge_for_coarse = 300;
static const double least_edge_for_holes = 100;

/* The hole term of points covers every scale, so it serves wherever the coarse grid does not. */
static const double most_edge_at_points = 60;

/* The rounding that the residual gathers follows chi2 at its last reckoning. So it is worked out
 * afresh once chi2 has fallen by these factors. */
static const double fall_in_single = 1e2;
static const double fall_in_double = 1e6;

/* Single precision serves up to this contrast, and less where a mode's matrix must stay positive;
 * for this many iterations; and while rounding takes at most this share of the tolerance. */
static const double most_contrast = 3e7;
static const double most_contrast_of_several = 1e6;
enum { LONGEST_MIXED_SOLVE = 1000 };
static const double room_for_rounding = 0.3;

static struct primal *own_of(struct minimiser *minimiser) { return (struct primal *)minimiser; }

static double add_curvature(void *context, const struct vector *p, const struct vector *total) {
  return crowds_add_curvature(&((const struct primal *)context)->crowds, p, total);
}

static void improve(void *context, const struct vector *r, const struct vector *z) {
  const struct primal *own = context;
  if (own->uses_coarse) {
    coarse_grid_improve(own->coarse, r, z);
  } else if (own->uses_holes) {
    hole_term_add(&own->holes, r, z);
  }
}

void primal_plan(struct primal *primal, struct posterior *posterior) {
  struct workspace *workspace = posterior->workspace;
  const struct joint *joint = posterior->joint;
  struct normal_cg *system = &primal->system;
  primal->minimiser = (struct minimiser){&joint_primal_method, posterior, .unknowns = joint->x};
  *system = (struct normal_cg){joint,
                               joint->x,
                               .direction = joint->modes[0],
                               .image = joint->modes[1],
                               .column_norm = &joint->column_norm,
                               .add_curvature = add_curvature,
                               .improve = improve,
                               .context = primal};
  system->residual = workspace_vector_like(workspace, "residual", joint->x);
  system->preconditioned = workspace_vector_like(workspace, "preconditioner", joint->x);
  system->inverse =
      mode_matrix_plan_hermitian(workspace, "preconditioner", joint->latents, false, NULL);
  if (is_stationary_throughout(joint)) {
    hole_term_plan(&primal->holes, joint);
  }
  crowds_plan(&primal->crowds, joint);
  primal->coarse = coarse_grid_plan(joint, &system->inverse);
}

static struct minimiser *plan(struct posterior *posterior, MAYBE_UNUSED int history) {
  struct primal *own = workspace_state(posterior->workspace, sizeof *own);
  primal_plan(own, posterior);
  return &own->minimiser;
}

static void choose_improvement(struct primal *primal) {
  const double at_edge = primal->contrast.at_edge;
  const double fall = primal->contrast.peak / at_edge;
  const bool at_points = has_points(&primal->system.joint->layout);
  primal->uses_coarse = primal->coarse && fall > least_fall_for_coarse &&
                        at_edge < (at_points ? most_edge_at_points : most_edge_for_coarse);
  primal->uses_holes = primal->holes.joint && !primal->uses_coarse && fall > least_fall_for_holes &&
                       (at_points || at_edge > least_edge_for_holes);
  primal->system.is_flexible = primal->uses_coarse;
}

void primal_build_preconditioner(struct primal *primal) {
  struct normal_cg *system = &primal->system;
  const struct posterior *posterior = primal->minimiser.posterior;
  const double k_edge = coarse_grid_edge(&posterior->workspace->grid);
  primal->contrast = stationary_build(system->joint, &system->inverse, HIGH_WEIGHT, k_edge);
  choose_improvement(primal);
  if (primal->uses_holes) {
    hole_term_build(&primal->holes,
                    (struct vector *[]){part_of(system->residual, 0), part_of(system->direction, 0),
                                        part_of(system->image, 0),
                                        part_of(system->preconditioned, 0)});
  } else if (primal->uses_coarse) {
    stationary_build(system->joint, &system->inverse, MIDDLE_WEIGHT, k_edge);
    coarse_grid_build(primal->coarse, &system->inverse, part_of(system->preconditioned, 0));
  }
  crowds_build(&primal->crowds);
  primal->is_built = true;
  primal->prior_revision = posterior->prior->revision;
  primal->noise_hash = posterior->term.noise_range.hash;
}

/* Transforms round N^-1 (data - model), which is white and about this large. */
static double rounding_at(const struct primal *own, double chi2) {
  return sqrt(own->contrast.weight * chi2);
}

static void reckon_residual(struct primal *own, bool is_zero) {
  const struct posterior *posterior = own->minimiser.posterior;
  const struct joint_value value = joint_evaluate(posterior->joint, posterior->is_linearised,
                                                  own->system.x, is_zero, own->system.residual);
  struct iterate *now = &own->minimiser.now;
  now->chi2 = own->settled_chi2 = value.chi2;
  now->gap = value.descent_squares;
  now->rounding = rounding_at(own, value.chi2);
}

void measure_joint_field(struct minimiser *minimiser, const struct vector *spare) {
  const struct joint *joint = minimiser->posterior->joint;
  double means[MOST_FIELDS];
  double norms[MOST_FIELDS];
  minimiser->now.field_norm = joint_measure_fields(joint, joint->x, spare, means, norms);
}

void finish_joint_field(struct minimiser *minimiser, const struct vector *spare) {
  const struct joint *joint = minimiser->posterior->joint;
  measure_joint_field(minimiser, spare);
  joint_colour(joint, joint->x, joint->field);
}

static void measure(struct minimiser *minimiser) {
  measure_joint_field(minimiser, own_of(minimiser)->system.preconditioned);
}

static void finish(struct minimiser *minimiser) {
  finish_joint_field(minimiser, own_of(minimiser)->system.preconditioned);
}

static void start(struct minimiser *minimiser, bool resume, double tolerance) {
  struct primal *own = own_of(minimiser);
  const struct posterior *posterior = minimiser->posterior;
  if (!own->is_built || own->prior_revision != posterior->prior->revision ||
      own->noise_hash != posterior->term.noise_range.hash ||
      !is_stationary_throughout(posterior->joint)) {
    primal_build_preconditioner(own);
  }
  minimiser->now = (struct iterate){0};
  own->tolerance = tolerance;
  own->steps = 0;
  if (resume) {
    measure(minimiser);
  } else {
    vector_zero(engine_of_posterior(posterior), own->system.x);
  }
  reckon_residual(own, !resume);
  own->first_chi2 = minimiser->now.chi2;
  normal_cg_start(&own->system);
}

/* Its `dual` is the gain so far, which rises as a dual's value does. */
static enum step_result iterate(struct minimiser *minimiser) {
  struct primal *own = own_of(minimiser);
  const struct normal_cg *system = &own->system;
  struct iterate *now = &minimiser->now;
  const enum step_result result = cg_iterate(&own->system.cg);
  if (result != STEP_TAKEN) {
    return result;
  }
  own->steps++;
  now->chi2 -= system->gain;
  now->gap = system->gap;
  now->step = system->step;
  now->field_norm = system->norm;
  const bool is_single = is_single_precision(minimiser->posterior->workspace);
  if (now->chi2 * (is_single ? fall_in_single : fall_in_double) < own->settled_chi2) {
    reckon_residual(own, false);
  }
  now->dual = own->first_chi2 - now->chi2;
  now->share_of_bound = dual_share_of_bound(&system->cg, now->gap);
  return STEP_TAKEN;
}

static bool needs_double(const struct primal *own) {
  const struct posterior *posterior = own->minimiser.posterior;
  const struct prior *prior = posterior->prior;
  const double rounding = FLT_EPSILON * prior->gain_rms *
                          rounding_at(own, posterior->term.observation.tally[CELL_OBSERVED]);
  return own->steps >= LONGEST_MIXED_SOLVE ||
         own->contrast.peak >
             (posterior->joint->latents > 1 ? most_contrast_of_several : most_contrast) ||
         rounding >
             room_for_rounding * own->tolerance * sqrt(prior->field_variance * cells_of(posterior));
}

static enum step_result iterate_freely(struct minimiser *minimiser, bool can_turn_to_double) {
  return can_turn_to_double && needs_double(own_of(minimiser)) ? STEP_NO_DESCENT
                                                               : iterate(minimiser);
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct primal *own = own_of(minimiser);
  struct normal_cg *system = &own->system;
  own->steps = snapshot_count(file, "steps", own->steps, ANY_COUNT);
  SNAPSHOT_NUMBERS(file, "cg", &system->cg.rho, &system->cg.least_rho, &system->curvature,
                   &own->first_chi2, &own->settled_chi2, &minimiser->now.share_of_bound);
  snapshot_vector(file, "solution", system->x);
  if (goes_on) {
    snapshot_vector(file, "residual", system->residual);
    snapshot_vector(file, "direction", system->direction);
    snapshot_vector(file, "image", system->image);
  }
  if (goes_on && file->holds_floats && !is_mixed_precision(file->workspace)) {
    reckon_residual(own, false);
    normal_cg_start(system);
  }
}

const struct method joint_primal_method = {.name = "cg",
                                           .plan = plan,
                                           .start = start,
                                           .iterate = iterate,
                                           .iterate_freely = iterate_freely,
                                           .measure = measure,
                                           .finish = finish,
                                           .snapshot = snapshot,
                                           .has_mixed_precision = true,
                                           .share_of_bound = SHARE_IN_DATA_SPACE};
