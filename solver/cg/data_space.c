/* The linear model in data space: conjugate gradients on (C + N) y = d - mean, and s = S B y.
 *
 * A free mean adds the constraint sum y = 0. Taking the mean w' r / w' 1, with w = M 1, out of each
 * residual gives directions that keep it, and what was taken adds up to the mean. */
#include "solver/method.h"

#include "engine/basic_kernels.h"
#include "engine/vector_algebra.h"
#include "opt/cg.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/cg/preconditioner.h"

/* Deep in a hole the fill magnifies rounding, up to 1e-9 of the field in double. That breaks the
 * constraint by as much, unless one more pass restores it. It does so below this tolerance. */
static const double tolerance_of_constraint = 1e-7;

struct data_space {
  struct minimiser minimiser;
  struct workspace *workspace;
  const struct prior *prior;
  struct vector *residual, *direction, *noise, *mean_weights;

  struct preconditioner preconditioner;
  bool is_built;
  uint64_t prior_revision, noise_hash; /* that it was built for */
  double mean_weight_sum;              /* 1' M 1 */

  struct cg cg;
  bool free_mean, restores_constraint;
  double shift;             /* the part of the mean that the residual still holds */
  double rounded_squares;   /* |y|^2, summed over the iterations */
  double slope, field_step; /* r' p, and |S B p| */
  bool field_in_buffer;
};

static struct data_space *own_of(struct minimiser *minimiser) {
  return (struct data_space *)minimiser;
}

/* The residual starts as the data and takes their vector, and the direction shares the field. With
 * a fixed mean the weights' sums are ignored, so any vector already being read will do for them. */
static struct minimiser *plan(struct posterior *posterior, MAYBE_UNUSED int history) {
  struct workspace *workspace = posterior->workspace;
  struct data_space *own = workspace_state(workspace, sizeof *own);
  *own = (struct data_space){{&data_space_method, .posterior = posterior},
                             workspace,
                             posterior->prior,
                             .residual = posterior->term.data,
                             .direction = posterior->field,
                             .noise = posterior->term.noise};
  preconditioner_plan(&own->preconditioner, workspace);
  own->minimiser.unknowns = workspace_vector(workspace, "solution", VECTOR_CELLS);
  own->mean_weights = posterior->prior->layout.constrains_mean
                          ? workspace_vector(workspace, "free mean", VECTOR_CELLS)
                          : own->noise;
  return &own->minimiser;
}

static double precondition(void *context) {
  struct data_space *own = context;
  own->field_in_buffer = false;
  return preconditioner_begin(&own->preconditioner, own->residual, own->shift);
}

/* After the pass that loads p, whose sums arrive with this. Returns p' C p, and leaves C p one pass
 * from done. */
static double begin_product(struct data_space *own) {
  const struct prior_tables *tables = &own->prior->tables;
  struct apply_covariance_sums modes;
  engine_modes(&own->workspace->engine, FILTER,
               CALL(apply_covariance, &modes, .response = tables->response, .root = tables->root));
  own->field_step = sqrt(modes.field_squares);
  return modes.p_covariance_p;
}

/* Takes the direction's sum out of it, for a free mean. Returns p' (C + N) p. */
static double constrain_direction(struct data_space *own, double sum) {
  struct load_direction_sums cells;
  engine_load(&own->workspace->engine,
              CALL(load_direction, &cells, .mean_weights = own->mean_weights, .noise = own->noise,
                   .residual = own->residual, .direction = own->direction,
                   .along_weights = own->free_mean ? sum / own->mean_weight_sum : 0,
                   .shift = own->shift));
  const double p_covariance_p = begin_product(own);
  own->slope = cells.p_r;
  return cells.p_noise_p + p_covariance_p;
}

static double update_direction(void *context, double beta, double *slope) {
  struct data_space *own = context;
  const struct complete_direction arguments =
      preconditioner_finish(&own->preconditioner, own->residual, own->shift, beta, own->direction);
  struct complete_direction_sums cells;
  const struct call last_pass = {&complete_direction_kernel, &arguments, &cells};
  double curvature = 0;
  if (own->restores_constraint) {
    engine_store(&own->workspace->engine, &last_pass);
    curvature = constrain_direction(own, cells.p);
  } else {
    engine_relay(&own->workspace->engine, &last_pass);
    const double p_covariance_p = begin_product(own);
    curvature = cells.p_noise_p + p_covariance_p;
    own->slope = cells.p_r;
  }
  *slope = own->slope;
  return curvature;
}

#define STEP_ARGUMENTS(own)                                                                        \
  .noise = (own)->noise, .direction = (own)->direction, .mean_weights = (own)->mean_weights,       \
  .solution = (own)->minimiser.unknowns, .residual = (own)->residual, .shift = (own)->shift

static void assess_residual(struct data_space *own, const struct cg_step_sums *sums) {
  struct iterate *now = &own->minimiser.now;
  const double sum_w = own->minimiser.posterior->term.observation.tally[SUM_W];
  own->shift = own->free_mean ? sums->r_weights / own->mean_weight_sum : 0;
  const double gap =
      sums->r_r_over_noise + own->shift * (own->shift * sum_w - 2 * sums->r_over_noise);
  now->mean += own->shift;
  now->gap = fabs(gap); /* rounding can leave it just below zero */
  now->chi2 = now->dual + now->gap;
  /* Each update of y leaves an error that the residual never sees; so does the last transform. */
  own->rounded_squares += sums->y_y;
  now->rounding = sqrt(own->rounded_squares / 4 + 4 * sums->y_y);
}

/* The dual, 2 y' d - y' (C + N) y, rises to min chi2. */
static void advance(void *context, double alpha) {
  struct data_space *own = context;
  struct iterate *now = &own->minimiser.now;
  struct cg_step_sums sums;
  engine_store(&own->workspace->engine, CALL(cg_step, &sums, STEP_ARGUMENTS(own), .step = alpha));
  now->dual += alpha * own->slope;
  assess_residual(own, &sums);

  const double step = alpha * own->field_step;
  now->step =
      hypot(step, own->shift * own->prior->mean_unit * sqrt((double)own->workspace->grid.cells));
  now->field_norm = hypot(now->field_norm, step); /* steps are nearly orthogonal */
}

/* w = M 1, where 1 is 0 less a shift of -1. */
static void build_mean_weights(struct data_space *own) {
  struct engine *engine = &own->workspace->engine;
  vector_zero(engine, own->direction);
  vector_zero(engine, own->mean_weights);
  preconditioner_begin(&own->preconditioner, own->direction, -1);
  const struct complete_direction arguments =
      preconditioner_finish(&own->preconditioner, own->direction, -1, 0, own->mean_weights);
  struct complete_direction_sums sums;
  engine_store(engine, &(struct call){&complete_direction_kernel, &arguments, &sums});
  own->mean_weight_sum = sums.p;
}

static void ready_preconditioner(struct data_space *own, const struct noise_range *range) {
  if (own->is_built && own->prior_revision == own->prior->revision &&
      own->noise_hash == range->hash) {
    return;
  }
  preconditioner_build(&own->preconditioner, own->prior, own->noise, range);
  if (own->free_mean) {
    build_mean_weights(own);
  }
  own->is_built = true;
  own->prior_revision = own->prior->revision;
  own->noise_hash = range->hash;
  own->minimiser.decay = 0;
}

/* The earlier y becomes a first direction, so that an exact step along it fits it to new units or
 * unrelated data, and the start is never worse than zero. Returns its curvature. */
static double take_up_direction(struct data_space *own) {
  struct keep_observed_sums sums;
  engine_sweep(&own->workspace->engine,
               CALL(keep_observed, &sums, .solution = own->minimiser.unknowns, .noise = own->noise,
                    .direction = own->direction));
  return constrain_direction(own, sums.p);
}

static void start(struct minimiser *minimiser, bool resume, double tolerance) {
  struct data_space *own = own_of(minimiser);
  struct engine *engine = &own->workspace->engine;
  const struct term *term = &minimiser->posterior->term;
  const double *tally = term->observation.tally;
  own->free_mean = minimiser->posterior->free_mean;
  own->restores_constraint = own->free_mean && (tolerance < tolerance_of_constraint ||
                                                is_single_precision(own->workspace));
  ready_preconditioner(own, &term->noise_range);
  own->cg = (struct cg){.system = {own, precondition, update_direction, advance}};
  own->rounded_squares = 0;
  own->shift = own->free_mean ? tally[SUM_W_D] / tally[SUM_W] : 0;
  own->field_in_buffer = false;
  minimiser->now = (struct iterate){.mean = own->shift};

  double curvature = 0;
  if (resume) {
    curvature = take_up_direction(own);
  } else {
    vector_zero(engine, own->direction);
  }
  vector_zero(engine, minimiser->unknowns);

  if (curvature > 0) {
    advance(own, own->slope / curvature);
  } else {
    struct cg_step_sums sums;
    engine_sweep(engine, CALL_WITH(&cg_start_kernel, cg_step, &sums, STEP_ARGUMENTS(own)));
    assess_residual(own, &sums);
  }
}

static enum step_result iterate(struct minimiser *minimiser) {
  return cg_iterate(&own_of(minimiser)->cg);
}

static void measure(struct minimiser *minimiser) {
  struct data_space *own = own_of(minimiser);
  const struct prior_tables *tables = &own->prior->tables;
  struct field_of_solution_sums sums;
  engine_load(&own->workspace->engine, CALL(copy_in, NULL, .source = minimiser->unknowns));
  engine_modes(&own->workspace->engine, FILTER,
               CALL(field_of_solution, &sums, .response = tables->response, .root = tables->root));
  minimiser->now.field_norm = sqrt(sums.field_squares);
  own->field_in_buffer = true;
}

static void finish(struct minimiser *minimiser) {
  struct data_space *own = own_of(minimiser);
  if (!own->field_in_buffer) {
    measure(minimiser);
  }
  engine_store(&own->workspace->engine,
               CALL(copy_out, NULL, .target = minimiser->posterior->field));
  own->field_in_buffer = false;
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct data_space *own = own_of(minimiser);
  SNAPSHOT_NUMBERS(file, "cg", &own->cg.rho, &own->shift, &minimiser->now.dual,
                   &own->rounded_squares);
  snapshot_vector(file, "solution", minimiser->unknowns);
  snapshot_vector(file, "residual", own->residual);
  if (goes_on) {
    snapshot_vector(file, "direction", own->direction);
  }
}

static void residual(struct minimiser *minimiser, struct vector *out) {
  const struct data_space *own = own_of(minimiser);
  engine_sweep(&own->workspace->engine,
               CALL(data_less_model, NULL, .residual = own->residual, .noise = own->noise,
                    .solution = minimiser->unknowns, .out = out, .shift = own->shift));
}

const struct method data_space_method = {.name = "cg",
                                         .suits = is_linear,
                                         .plan = plan,
                                         .start = start,
                                         .iterate = iterate,
                                         .measure = measure,
                                         .finish = finish,
                                         .snapshot = snapshot,
                                         .residual = residual,
                                         .in_data_space = true,
                                         .gap_is_tight = true,
                                         .repeats_decay = true,
                                         .share_of_bound = SHARE_IN_DATA_SPACE};
