#include "solver/cg/dual.h"

#include "engine/vector_algebra.h"
#include "solver/cg/data_space_kernels.h"

/* Deep in a hole the fill magnifies rounding, up to 1e-9 of the field in double. That breaks the
 * constraint by as much, unless one more pass restores it. It does so below this tolerance. */
static const double tolerance_of_constraint = 1e-7;

/* The error is seldom below this share of the root of least_rho. It is empirical. */
static const double share_of_rho = 0.3;

/* With a fixed mean the weights' sums are ignored, so any vector already being read will do. */
void dual_plan(struct dual *dual, struct wiener_system *system) {
  *dual = (struct dual){.system = system};
  preconditioner_plan(&dual->preconditioner, system->workspace);
  system->minimiser.unknowns = workspace_vector(system->workspace, "solution", VECTOR_CELLS);
  dual->mean_weights = system->prior->layout.constrains_mean
                           ? workspace_vector(system->workspace, "free mean", VECTOR_CELLS)
                           : system->noise;
}

void dual_restore_fills(struct dual *dual) {
  if (dual->has_lost_fills) {
    preconditioner_restore(&dual->preconditioner, dual->system->prior,
                           &dual->system->minimiser.posterior->term.noise_range);
  }
  dual->has_lost_fills = false;
}

static double precondition(void *context) {
  struct dual *own = context;
  dual_restore_fills(own);
  return preconditioner_begin(&own->preconditioner, own->system->residual, own->system->shift);
}

/* After the pass that loads p, whose sums arrive with this. Returns p' C p, and leaves C p one pass
 * from done. */
static double begin_product(struct dual *own) {
  const struct prior_tables *tables = &own->system->prior->tables;
  struct apply_covariance_sums modes;
  engine_modes(engine_of_system(own->system), FILTER,
               CALL(apply_covariance, &modes, .response = tables->response, .root = tables->root));
  own->field_step = sqrt(modes.field_squares);
  return modes.p_covariance_p;
}

/* Takes the direction's sum out of it, for a free mean. Returns p' (C + N) p. */
static double constrain_direction(struct dual *own, double sum) {
  const struct wiener_system *system = own->system;
  struct load_direction_sums cells;
  engine_load(engine_of_system(system),
              CALL(load_direction, &cells, .mean_weights = own->mean_weights,
                   .noise = system->noise, .residual = system->residual,
                   .direction = system->direction,
                   .along_weights = system->free_mean ? sum / own->mean_weight_sum : 0,
                   .shift = system->shift));
  const double p_covariance_p = begin_product(own);
  own->slope = cells.p_r;
  return cells.p_noise_p + p_covariance_p;
}

static double update_direction(void *context, double beta, double *slope) {
  struct dual *own = context;
  const struct wiener_system *system = own->system;
  struct complete_direction_sums cells;
  preconditioner_finish(&own->preconditioner, system->residual, system->shift, beta,
                        system->direction, own->restores_constraint ? engine_store : engine_relay,
                        &cells);
  double curvature = 0;
  if (own->restores_constraint) {
    curvature = constrain_direction(own, cells.p);
  } else {
    const double p_covariance_p = begin_product(own);
    curvature = cells.p_noise_p + p_covariance_p;
    own->slope = cells.p_r;
  }
  *slope = own->slope;
  return curvature;
}

#define STEP_ARGUMENTS(own)                                                                        \
  .noise = (own)->system->noise, .direction = (own)->system->direction,                            \
  .mean_weights = (own)->mean_weights, .solution = (own)->system->minimiser.unknowns,              \
  .residual = (own)->system->residual, .shift = (own)->system->shift

double dual_share_of_bound(const struct cg *cg, double gap) {
  return cg->rho > 0 && gap > 0
             ? fmin(share_of_rho * sqrt(cg->least_rho / gap), SHARE_IN_DATA_SPACE)
             : 0;
}

/* Each update of y leaves an error that the residual never sees; so does the last transform. */
double dual_rounding(double *rounded_squares, double y_y) {
  *rounded_squares += y_y;
  return sqrt(*rounded_squares / 4 + 4 * y_y);
}

static void assess_residual(struct dual *own, const struct cg_step_sums *sums) {
  struct wiener_system *system = own->system;
  struct iterate *now = &system->minimiser.now;
  const double sum_w = system->minimiser.posterior->term.observation.tally[SUM_W];
  const double shift = system->free_mean ? sums->r_weights / own->mean_weight_sum : 0;
  system->shift = shift;
  now->mean += shift;
  /* Rounding can leave it just below zero. */
  now->gap = fabs(sums->r_r_over_noise + shift * (shift * sum_w - 2 * sums->r_over_noise));
  now->chi2 = now->dual + now->gap;
  now->share_of_bound = dual_share_of_bound(&own->cg, now->gap);
  now->rounding = dual_rounding(&own->rounded_squares, sums->y_y);
}

/* Steps are nearly orthogonal, but early ones can cancel. So the guess grows no further than the
 * prior or the data suggest. */
static double guess_field_norm(const struct wiener_system *system, double step) {
  const struct prior *prior = system->prior;
  const double *tally = system->minimiser.posterior->term.observation.tally;
  const double amplitude =
      tally[SUM_W] > 0 ? fmax(tally[SUM_W_D_D] / tally[SUM_W] / prior->data_variance, 1) : 1;
  const double most =
      sqrt(amplitude * prior->field_variance * (double)system->workspace->grid.cells);
  const double norm = system->minimiser.now.field_norm;
  return fmin(hypot(norm, step), fmax(most, norm));
}

static void advance(void *context, double alpha) {
  struct dual *own = context;
  struct wiener_system *system = own->system;
  struct cg_step_sums sums;
  engine_store(engine_of_system(system), CALL(cg_step, &sums, STEP_ARGUMENTS(own), .step = alpha));
  struct iterate *now = &system->minimiser.now;
  now->dual += alpha * own->slope;
  assess_residual(own, &sums);

  const double step = alpha * own->field_step;
  now->step = hypot(step, system->shift * system->prior->mean_unit *
                              sqrt((double)system->workspace->grid.cells));
  now->field_norm = guess_field_norm(system, step);
}

/* w = M 1, where 1 is 0 less a shift of -1. */
static void build_mean_weights(struct dual *own) {
  struct engine *engine = engine_of_system(own->system);
  struct vector *zeros = own->system->direction;
  struct complete_direction_sums sums;
  vector_zero(engine, zeros);
  vector_zero(engine, own->mean_weights);
  preconditioner_begin(&own->preconditioner, zeros, -1);
  preconditioner_finish(&own->preconditioner, zeros, -1, 0, own->mean_weights, engine_store, &sums);
  own->mean_weight_sum = sums.p;
}

static uint64_t noise_hash_of(const struct wiener_system *system) {
  return system->minimiser.posterior->term.noise_range.hash;
}

bool dual_is_ready(const struct dual *dual) {
  return dual->is_built && dual->prior_revision == dual->system->prior->revision &&
         dual->noise_hash == noise_hash_of(dual->system);
}

static void ready_preconditioner(struct dual *own) {
  struct wiener_system *system = own->system;
  if (dual_is_ready(own)) {
    return;
  }
  preconditioner_build(&own->preconditioner, system->prior, system->noise,
                       &system->minimiser.posterior->term.noise_range);
  own->has_lost_fills = false;
  if (system->free_mean) {
    build_mean_weights(own);
  }
  own->is_built = true;
  own->prior_revision = system->prior->revision;
  own->noise_hash = noise_hash_of(system);
  system->minimiser.decay = 0;
}

/* The earlier y becomes a first direction, so that an exact step along it fits it to new units or
 * unrelated data, and the start is never worse than zero. Returns its curvature. */
static double take_up_direction(struct dual *own) {
  const struct wiener_system *system = own->system;
  struct keep_observed_sums sums;
  engine_sweep(engine_of_system(system),
               CALL(keep_observed, &sums, .solution = system->minimiser.unknowns,
                    .noise = system->noise, .direction = system->direction));
  return constrain_direction(own, sums.p);
}

void dual_start(struct dual *dual, bool resume, double tolerance) {
  struct wiener_system *system = dual->system;
  struct engine *engine = engine_of_system(system);
  const double *tally = system->minimiser.posterior->term.observation.tally;
  dual->restores_constraint = system->free_mean && (tolerance < tolerance_of_constraint ||
                                                    is_single_precision(system->workspace));
  ready_preconditioner(dual);
  dual->cg = (struct cg){.system = {dual, precondition, update_direction, advance}};
  dual->rounded_squares = 0;
  system->shift = system->free_mean ? tally[SUM_W_D] / tally[SUM_W] : 0;
  system->minimiser.now = (struct iterate){.mean = system->shift};

  if (resume) {
    if (system->data != system->residual) {
      vector_copy(engine, system->data, system->residual);
    }
    const double curvature = take_up_direction(dual);
    if (curvature > 0) {
      vector_zero(engine, system->minimiser.unknowns);
      advance(dual, dual->slope / curvature);
      return;
    }
  }
  struct cg_start_sums sums;
  engine_sweep(engine, CALL(cg_start, &sums, .data = system->data, STEP_ARGUMENTS(dual)));
  assess_residual(
      dual, &(struct cg_step_sums){sums.r_r_over_noise, sums.r_over_noise, sums.r_weights, 0});
}

void dual_restart(struct dual *dual) {
  struct cg_step_sums sums;
  engine_sweep(engine_of_system(dual->system),
               CALL_WITH(&cg_stand_kernel, cg_step, &sums, STEP_ARGUMENTS(dual)));
  dual->cg.rho = dual->rounded_squares = 0;
  assess_residual(dual, &sums);
}

void dual_leap(struct dual *dual) {
  const double curvature = constrain_direction(dual, 0);
  dual->cg.rho = 0;
  dual->slope = 2 * dual->slope - curvature; /* the gain of a step that is not the best */
  advance(dual, 1);
}

void dual_snapshot(struct dual *dual, const struct snapshot *file) {
  struct iterate *now = &dual->system->minimiser.now;
  SNAPSHOT_NUMBERS(file, "cg", &dual->cg.rho, &dual->system->shift, &now->dual,
                   &dual->rounded_squares);
  dual->cg.least_rho *= !file->loads;
  if (snapshot_has(file, "least_rho")) {
    SNAPSHOT_NUMBERS(file, "least_rho", &dual->cg.least_rho, &now->share_of_bound);
  }
}
