/* Newton's method for lognormal counts, in data space. With s = S y,
 *
 *   chi2 = y' s + deviance(s),
 *
 * which is least where y equals the score, d ln L / ds. A step solves (S + N) dy = N (score - y),
 * with 1 / N the curvature in each cell, and searches along ds = S dy. That system is a Wiener
 * filter's, so it is posed as a linear posterior, and gets a few iterations of conjugate gradients.
 */
#include "solver/method.h"

#include "engine/vector_algebra.h"
#include "model/models.h"
#include "solver/cg/data_space_kernels.h"
#include "solver/newton_kernels.h"

/* The inner solve ends when what is left of its gain is this share of what it has gained. It can
 * be rough, since the next system differs anyway. */
static const double inner_accuracy = 0.1;
enum { MOST_INNER_STEPS = 50 };

/* A trial is one pass with no transform, so a nearly exact line search is cheap. */
static const double slope_fraction = 0.1;

struct newton {
  struct minimiser minimiser;
  struct posterior system; /* its field is ds */
  struct minimiser *inner; /* its unknowns are dy */
  double tolerance, deviance;
};

static struct newton *own_of(struct minimiser *minimiser) { return (struct newton *)minimiser; }

static bool suits(const struct model *model) {
  return model->kind == &lognormal_model && model->has_counts && !has_gravity(model) &&
         !has_instrument(&model->instrument) && !model->free_mean;
}

/* The system shares the prior and the field's vector. The signal shares dy, which is free by then.
 */
static struct minimiser *plan(struct posterior *posterior, int history) {
  struct workspace *workspace = posterior->workspace;
  struct newton *own = workspace_state(workspace, sizeof *own);
  struct term *outer = &posterior->term;
  own->system =
      (struct posterior){workspace, .prior = posterior->prior,
                         .term = {chain_first_stage(&outer->chain), .likelihood = GAUSSIAN},
                         .is_convex = true, .field = posterior->field};
  own->system.term.data = workspace_vector(workspace, "model", VECTOR_CELLS);
  own->system.term.noise = workspace_vector(workspace, "model", VECTOR_CELLS);
  own->inner = data_space_method.plan(&own->system, history);
  own->minimiser = (struct minimiser){
      &newton_method, posterior, .unknowns = workspace_vector(workspace, "model", VECTOR_CELLS)};
  posterior->signal = own->inner->unknowns;
  outer->data->is_seldom_used = outer->noise->is_seldom_used = true;
  outer->chain.point[0]->is_seldom_used = true;
  return &own->minimiser;
}

static const struct term *counts_of(const struct newton *own) {
  return &own->minimiser.posterior->term;
}

#define AT_THE_ITERATE(own)                                                                        \
  .counts = counts_of(own)->data, .exposure = counts_of(own)->noise,                               \
  .field = counts_of(own)->chain.point[0],                                                         \
  .model = *(const struct lognormal *)pointwise_constants(counts_of(own)->chain.stage[1])

#define ALONG_THE_STEP(own) .field_step = (own)->system.field, .dual_step = (own)->inner->unknowns

static void pose_system(struct newton *own, bool by_secant) {
  struct term *term = &own->system.term;
  struct newton_system_sums sums;
  engine_sweep(engine_of_posterior(&own->system),
               CALL(newton_system, &sums, AT_THE_ITERATE(own), .dual = own->minimiser.unknowns,
                    .noise = term->noise, .data = term->data, .by_secant = by_secant));
  own->system.problem = own->minimiser.posterior->problem;
  term->noise_range =
      (struct noise_range){.observed_cells = counts_of(own)->noise_range.observed_cells,
                           .largest_weight = sums.w_w / sums.w,
                           .largest_variance = INFINITY,
                           .hash = term->noise_range.hash + 1};
}

/* The gap is (score - y)' S (score - y), the squared whitened gradient. */
static void take_step(struct newton *own, double step, double field_step) {
  struct engine *engine = engine_of_posterior(&own->system);
  const struct vector *root = own->system.prior->tables.root;
  struct newton_step_sums cells;
  struct apply_covariance_sums modes;
  engine_load(engine, CALL(newton_step, &cells, AT_THE_ITERATE(own), ALONG_THE_STEP(own),
                           .dual = own->minimiser.unknowns, .step = step));
  engine_modes(engine, ANALYSE, CALL(apply_covariance, &modes, .response = root, .root = root));
  own->deviance = cells.deviance;
  own->minimiser.now = (struct iterate){.chi2 = cells.deviance + cells.y_s +
                                                counts_of(own)->observation.tally[SUM_SATURATED],
                                        .gap = modes.p_covariance_p,
                                        .step = step * field_step,
                                        .field_norm = sqrt(cells.s_s),
                                        .rounding = 2 * sqrt(cells.y_y)};
}

static struct line_point try_step(void *context, double step) {
  const struct newton *own = context;
  struct newton_trial_sums sums;
  engine_sweep(engine_of_posterior(&own->system),
               CALL(newton_trial, &sums, AT_THE_ITERATE(own), ALONG_THE_STEP(own), .step = step));
  return (struct line_point){.change = step * (sums.dy_s + step * sums.dy_ds / 2) +
                                       (sums.deviance - own->deviance) / 2,
                             .slope = sums.dy_s + step * sums.dy_ds - sums.score_ds};
}

static enum step_result search_along_inner(struct newton *own) {
  own->inner->method->finish(own->inner);
  const struct line_search line = {
      own, try_step, slope_fraction,
      .rounding = posterior_rounding(own->minimiser.posterior, own->minimiser.now.chi2)};
  double step = 1;
  const enum step_result result = line_search(&line, &step);
  if (has_moved(result)) {
    take_step(own, step, own->inner->now.field_norm);
  }
  return result;
}

/* An earlier y is a first direction, as in data_space.c. */
static void start(struct minimiser *minimiser, bool resume, double tolerance) {
  struct newton *own = own_of(minimiser);
  struct engine *engine = engine_of_posterior(&own->system);
  own->tolerance = tolerance;
  own->inner->posterior = &own->system;
  if (resume) {
    engine_sweep(engine, CALL(keep_observed, NULL, .solution = minimiser->unknowns,
                              .noise = counts_of(own)->noise, .direction = own->inner->unknowns));
  } else {
    vector_zero(engine, own->inner->unknowns);
  }
  vector_zero(engine, own->system.field);
  vector_zero(engine, counts_of(own)->chain.point[0]);
  vector_zero(engine, minimiser->unknowns);
  take_step(own, 0, 0);
  if (resume && isfinite(minimiser->now.chi2)) {
    search_along_inner(own);
  }
}

/* The gap of the inner solve bounds what is left of its gain, which is the fall of its chi2. */
static enum step_result iterate(struct minimiser *minimiser) {
  struct newton *own = own_of(minimiser);
  struct minimiser *inner = own->inner;
  pose_system(own, true);
  minimiser_start(inner, &own->system, false, own->tolerance);
  const double first_chi2 = inner->now.chi2;
  for (int step = 0; step < MOST_INNER_STEPS &&
                     !(inner->now.gap < inner_accuracy * (first_chi2 - inner->now.chi2));
       step++) {
    if (inner->method->iterate(inner) != STEP_TAKEN) {
      break;
    }
  }
  return search_along_inner(own);
}

static void finish(struct minimiser *minimiser) { posterior_keep_point(minimiser->posterior); }

static void snapshot(struct minimiser *minimiser, const struct snapshot *file,
                     MAYBE_UNUSED bool goes_on) {
  struct newton *own = own_of(minimiser);
  SNAPSHOT_NUMBERS(file, "deviance", &own->deviance);
  snapshot_vector(file, "field", counts_of(own)->chain.point[0]);
  snapshot_vector(file, "dual", minimiser->unknowns);
}

/* With the tangent's curvature, the system is the Laplace approximation. */
static struct minimiser *linearise(struct minimiser *minimiser, struct posterior *tangent) {
  struct newton *own = own_of(minimiser);
  pose_system(own, false);
  *tangent = own->system;
  return own->inner;
}

const struct method newton_method = {.name = "newton",
                                     .suits = suits,
                                     .plan = plan,
                                     .start = start,
                                     .iterate = iterate,
                                     .finish = finish,
                                     .snapshot = snapshot,
                                     .linearise = linearise,
                                     .in_data_space = true,
                                     .share_of_bound = SHARE_IN_DATA_SPACE};
