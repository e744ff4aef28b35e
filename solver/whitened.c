/* L-BFGS for the linear model, over the whitened modes x, with s = sqrt(S) x + mean:
 *
 *   chi2 / 2 = x' x / 2 + e' N^-1 e / 2,   e = d - B s.
 *
 * One transform gives the model's change along a line, on which chi2 is then a known parabola. A
 * second, its adjoint, gives the gradient. A free mean is minimised out: it is the one that makes
 * the weighted mean of e zero.
 *
 * The initial inverse Hessian is solver/gauss_newton.h. */
#include "solver/lbfgs_vectors.h"

#include "engine/vector_algebra.h"
#include "model/posterior_kernels.h"
#include "solver/gauss_newton.h"
#include "solver/whitened_kernels.h"

/* Trials on the parabola cost nothing, and exact steps keep the directions conjugate. */
static const double slope_fraction = 1e-6;

/* The Hessian is exact, so each solve can go far, and a few pairs take up what it leaves. */
static const double accuracy = 1e-3;
enum { HISTORY = 2 };

struct whitened {
  struct minimiser minimiser;
  struct lbfgs lbfgs;
  struct gauss_newton newton;
  struct prior prior; /* the posterior's, but with a layout that lets its system have a free mean */
  struct vector *residual, *change; /* e, and the model's change for a step of 1 */
  double weighted_residual;         /* sum of e / N */
  double slope, curvature;          /* of chi2 / 2 along the line, at its start */
  double mean_rate, field_step;     /* the model's weighted mean, and |field|, for a step of 1 */
};

static struct whitened *own_of(struct minimiser *minimiser) { return (struct whitened *)minimiser; }

static void set_direction(void *context, const struct vector *direction) {
  struct whitened *own = context;
  const struct posterior *posterior = own->minimiser.posterior;
  const struct prior *prior = posterior->prior;
  struct engine *engine = engine_of_posterior(posterior);
  struct colour_direction_sums modes;
  struct store_change_sums cells;
  engine_modes(engine, SYNTHESISE,
               CALL(colour_direction, &modes, .factor = prior->tables.response,
                    .root = prior->tables.root, .direction = direction, .x = own->lbfgs.position));
  engine_store(engine, CALL(store_change, &cells, .noise = posterior->term.noise,
                            .residual = own->residual, .change = own->change));

  own->mean_rate = posterior->free_mean ? cells.w_m / posterior->term.observation.tally[SUM_W] : 0;
  own->slope = modes.prior_slope - cells.w_m_e + own->mean_rate * own->weighted_residual;
  own->curvature = modes.prior_curvature + fabs(cells.w_m_m - own->mean_rate * cells.w_m);
  own->field_step = hypot(sqrt(modes.field_squares),
                          own->mean_rate * prior->mean_unit * sqrt(cells_of(posterior)));
}

static struct line_point try_step(void *context, double step) {
  const struct whitened *own = context;
  return (struct line_point){.change = step * (own->slope + step * own->curvature / 2),
                             .slope = own->slope + step * own->curvature};
}

static void take_step(void *context, double step, struct vector *gradient) {
  struct whitened *own = context;
  const struct posterior *posterior = own->minimiser.posterior;
  const struct prior_tables *tables = &posterior->prior->tables;
  struct engine *engine = engine_of_posterior(posterior);
  const double sum_w = posterior->term.observation.tally[SUM_W];
  const double shift =
      posterior->free_mean ? own->weighted_residual / sum_w - step * own->mean_rate : 0;
  struct load_residual_sums cells;
  struct posterior_gradient_sums modes;
  engine_load(engine,
              CALL(load_residual, &cells, .noise = posterior->term.noise, .change = own->change,
                   .residual = own->residual, .step = step, .shift = shift));
  engine_modes(engine, ANALYSE,
               CALL(posterior_gradient, &modes, .factor = tables->response, .root = tables->root,
                    .x = own->lbfgs.position, .gradient = gradient));

  own->weighted_residual = cells.w_e;
  own->minimiser.now = (struct iterate){.chi2 = modes.prior + cells.w_e_e,
                                        .gap = modes.gradient_squares,
                                        .mean = own->minimiser.now.mean + shift,
                                        .step = step * own->field_step,
                                        .field_norm = sqrt(modes.field_squares),
                                        .rounding = sqrt(cells.w_w_e_e) / 2};
}

static void weigh(struct gauss_newton *newton) {
  const struct whitened *own = newton->context;
  const struct term *term = &newton->system.term;
  engine_sweep(engine_of_posterior(&newton->system),
               CALL(weigh_residual, NULL, .noise = term->noise, .residual = own->residual,
                    .gradient = term->data));
}

static void solve(void *context, struct vector *out) {
  struct whitened *own = context;
  gauss_newton_solve(&own->newton, own->lbfgs.position, accuracy, out);
}

static void share_prior(struct whitened *own, const struct posterior *posterior) {
  own->prior = *posterior->prior;
  own->prior.layout.constrains_mean = true;
}

/* The system is the posterior with other data. */
static void plan_system(struct whitened *own, const struct posterior *posterior) {
  struct posterior *system = &own->newton.system;
  share_prior(own, posterior);
  *system = *posterior;
  system->prior = &own->prior;
  system->term.data = workspace_vector(posterior->workspace, "preconditioner", VECTOR_CELLS);
  own->newton.weigh = weigh;
  own->newton.context = own;
  gauss_newton_plan(&own->newton);
}

static void start_system(struct whitened *own, bool resume, double tolerance) {
  const struct posterior *posterior = own->minimiser.posterior;
  struct posterior *system = &own->newton.system;
  share_prior(own, posterior);
  system->free_mean = posterior->free_mean;
  system->is_convex = true;
  system->term.observation = posterior->term.observation;
  system->term.noise_range = posterior->term.noise_range;
  gauss_newton_start(&own->newton, posterior, resume, tolerance);
}

/* The residual starts as the data and takes their vector, and the change shares the field. */
static struct minimiser *plan(struct posterior *posterior, int history) {
  struct whitened *own = workspace_state(posterior->workspace, sizeof *own);
  own->residual = posterior->term.data;
  own->change = posterior->field;
  plan_system(own, posterior);
  lbfgs_plan(&own->lbfgs, posterior->workspace, history > 0 ? history : HISTORY);
  own->lbfgs.spare = workspace_vector(posterior->workspace, "preconditioner", VECTOR_MODES);
  own->lbfgs.objective = (struct objective){
      set_direction, take_step, .line = {own, try_step, slope_fraction, 0, 0}, .solve = solve};
  own->minimiser = (struct minimiser){&whitened_method, posterior, .unknowns = own->lbfgs.position,
                                      .history = own->lbfgs.history};
  return &own->minimiser;
}

/* The data are the residual at x = 0, and the start is one step from there. Posing the system
 * builds its preconditioner, which a checkpoint does not keep. */
static void start(struct minimiser *minimiser, bool resume, double tolerance) {
  struct whitened *own = own_of(minimiser);
  struct engine *engine = engine_of_posterior(minimiser->posterior);
  start_system(own, resume, tolerance);
  minimiser->now = (struct iterate){0};
  own->weighted_residual = minimiser->posterior->term.observation.tally[SUM_W_D];
  if (resume) {
    set_direction(own, minimiser->unknowns);
  } else {
    vector_zero(engine, minimiser->unknowns);
    vector_zero(engine, own->change);
    own->mean_rate = own->field_step = 0;
  }
  take_step(own, 1, own->lbfgs.gradient);
  lbfgs_start(&own->lbfgs);
  tighten_gap(&minimiser->now,
              gauss_newton_pose(&own->newton, minimiser->unknowns, own->lbfgs.spare));
}

/* The step does at least as well as the solve that it came from, whose gap is usually far tighter
 * than the gradient's. */
static enum step_result iterate(struct minimiser *minimiser) {
  struct whitened *own = own_of(minimiser);
  if (!has_moved(lbfgs_iterate(&own->lbfgs))) {
    return lbfgs_iterate_unaided(&own->lbfgs);
  }
  tighten_gap(&minimiser->now, own->newton.gap);
  return STEP_TAKEN;
}

static void finish(struct minimiser *minimiser) {
  const struct posterior *posterior = minimiser->posterior;
  vector_filter(engine_of_posterior(posterior), posterior->prior->tables.root, minimiser->unknowns,
                posterior->field);
}

static void snapshot(struct minimiser *minimiser, const struct snapshot *file, bool goes_on) {
  struct whitened *own = own_of(minimiser);
  lbfgs_snapshot(&own->lbfgs, file, goes_on);
  SNAPSHOT_NUMBERS(file, "misfit", &own->weighted_residual);
  snapshot_vector(file, "residual", own->residual);
  if (goes_on) {
    gauss_newton_snapshot(&own->newton, file);
  }
}

static void residual(struct minimiser *minimiser, struct vector *out) {
  vector_copy(engine_of_posterior(minimiser->posterior), own_of(minimiser)->residual, out);
}

static struct loan lend(struct minimiser *minimiser) {
  return lbfgs_loan(&own_of(minimiser)->lbfgs);
}

const struct method whitened_method = {.name = "lbfgs",
                                       .suits = is_linear,
                                       .plan = plan,
                                       .start = start,
                                       .iterate = iterate,
                                       .finish = finish,
                                       .snapshot = snapshot,
                                       .residual = residual,
                                       .lend = lend,
                                       .share_of_bound = 1};
