#include "engine/tables.h"
#include "engine/vector_algebra.h"
#include "model/gravity/gravity.h"
#include "solver/descent.h"
#include "solver/gravity/kernels.h"
#include "solver/nonlinear_kernels.h"
#include <stdlib.h>

static double knob(const char *name, double value) {
  return getenv(name) ? atof(getenv(name)) : value;
}

struct own {
  struct descent descent;
  struct vector *damping, *transfer;
  double variance, of_prior, of_likelihood;
  int64_t steps, stage_steps;
};

static void transfer_strip(const void *context, const struct strip *strip, double *const *values,
                           double *sums) {
  const struct own *own = context;
  const struct posterior *posterior = own->descent.minimiser.posterior;
  const struct engine *engine = engine_of_posterior(posterior);
  const struct grid *grid = engine->grid;
  struct strip_waves waves;
  describe_waves(engine, strip, &waves);
  const double win = knob("WIN", 1), rsd = knob("RSD", 1), tail = knob("TAIL", 0);
  for (int64_t j = 0; j < strip->count; j++) {
    double phase = 0;
    for (int a = 0; a < grid->ndim; a++) {
      phase += pow(waves.k[a][j] * grid->box[a] / (double)grid->shape[a], 2);
    }
    const double mu2 =
        strip->k_squared[j] > 0 ? pow(waves.k[grid->ndim - 1][j], 2) / strip->k_squared[j] : 0;
    const struct vector *t = posterior->prior->tables.response;
    const double root = t->element_bytes == 4 ? ((float *)t->values)[strip->first + j]
                                              : ((double *)t->values)[strip->first + j];
    values[0][j] = root * sqrt(exp(-win * phase / 4) + tail) *
                   (1 + rsd * posterior->problem->model.gravity.growth_rate * mu2);
    sums[0] += strip->copies[j] * values[0][j] * values[0][j];
  }
}

static void refresh(struct own *own) {
  const struct posterior *posterior = own->descent.minimiser.posterior;
  const struct term *term = &posterior->term;
  struct engine *engine = engine_of_posterior(posterior);
  struct op *gravity = term->chain.stage[1], *map = term->chain.stage[2];
  struct vector *a = gravity_spare(gravity, 0), *b = gravity_spare(gravity, 1);
  map->functions->compare(map, position_at(gravity->output),
                          &(struct comparison){term->likelihood,
                                               term->data,
                                               term->noise,
                                               (struct vector *[]){a, b},
                                               own->damping,
                                               0,
                                               {own->variance, 0, 0},
                                               false,
                                               true});
  engine_sweep(engine, CALL(weigh_by_crowding, NULL, gravity_density(gravity), own->damping, a,
                            posterior->prior->field_unit, knob("FLOOR", 0.05), knob("RHO", 1)));
  if (knob("LAG", 1))
    clouds_sample(gravity_clouds(gravity), a, b);
  else
    b = a;
  struct damp_by_curvature_sums sums;
  const double w = own->descent.evaluator.weight;
  engine_sweep(engine, CALL(damp_by_curvature, &sums, b, own->damping, w * knob("ST", 1)));
  own->of_prior = sums.damping / cells_of(posterior);
  own->of_likelihood =
      knob("GAIN", 1) * w * sums.damped_curvature / cells_of(posterior) / own->variance;
}

static void precondition(void *context, struct vector *vector) {
  const struct own *own = context;
  struct engine *engine = engine_of_posterior(own->descent.minimiser.posterior);
  const struct vector *t = own->transfer;
  engine_modes(
      engine, SYNTHESISE,
      CALL(scale_modes_in, NULL, t, t, t, vector, own->of_prior, {own->of_likelihood, 0, 0}));
  engine_relay(engine, CALL(damp_cells, NULL, .damping = own->damping));
  engine_modes(
      engine, ANALYSE,
      CALL(scale_modes_out, NULL, t, t, t, vector, own->of_prior, {own->of_likelihood, 0, 0}));
}

static struct minimiser *plan(struct posterior *posterior, int history) {
  struct workspace *workspace = posterior->workspace;
  struct own *own = workspace_state(workspace, sizeof *own);
  evaluator_plan(&own->descent.evaluator, posterior);
  own->descent.lbfgs.objective.line.slope_fraction = knob("C2", 0.9);
  own->descent.lbfgs.objective.precondition = precondition;
  own->descent.lbfgs.spare = workspace_vector(workspace, "preconditioner", VECTOR_MODES);
  own->damping = workspace_vector(workspace, "preconditioner", VECTOR_FLOAT_CELLS);
  own->transfer = workspace_vector(workspace, "preconditioner", VECTOR_TABLE);
  descent_plan(&own->descent, &gravity_method, history > 0 ? history : 4);
  return &own->descent.minimiser;
}

static void start(struct minimiser *minimiser, bool resume, MAYBE_UNUSED double tolerance) {
  struct own *own = (struct own *)minimiser;
  struct posterior *posterior = minimiser->posterior;
  evaluator_begin(&own->descent.evaluator, posterior);
  double sums[1] = {0};
  tabulate_strips(posterior->workspace, transfer_strip, own,
                  (const struct vector *[MOST_TABLES]){own->transfer}, sums, 1);
  own->variance = sums[0] / cells_of(posterior);
  own->descent.evaluator.weight = resume ? 1 : knob("B0", 0.01);
  if (!resume)
    vector_zero(engine_of_posterior(posterior), minimiser->unknowns);
  descent_restart(&own->descent, !resume);
  own->steps = own->stage_steps = 0;
  refresh(own);
}

static enum step_result iterate(struct minimiser *minimiser) {
  struct own *own = (struct own *)minimiser;
  const enum step_result result = lbfgs_iterate(&own->descent.lbfgs);
  double *weight = &own->descent.evaluator.weight;
  const bool eased = *weight < 1;
  own->steps++;
  if (eased && ++own->stage_steps >= knob("STAGE", 1)) {
    own->stage_steps = 0;
    *weight = fmin(1, *weight * knob("GROW", 1.2));
    descent_revalue(&own->descent);
  }
  if (eased || own->steps % (int)knob("EVERY", 1) == 0)
    refresh(own);
  if (getenv("TRACE")) {
    static double *answer, *now;
    const struct posterior *p = minimiser->posterior;
    const int64_t n = p->workspace->grid.cells;
    if (!answer) {
      answer = malloc(8 * n);
      now = malloc(8 * n);
      FILE *f = fopen(getenv("TRACE"), "rb");
      fseek(f, 128, SEEK_SET);
      if (!fread(answer, 8, n, f))
        abort();
    }
    (void)engine_read(engine_of_posterior(p), p->term.chain.point[0], 0, n, now);
    double e = 0, a = 0;
    for (int64_t i = 0; i < n; i++) {
      e += pow(now[i] * p->prior->field_unit - answer[i], 2);
      a += answer[i] * answer[i];
    }
    printf("%ld %ld %g %.3f %g %g %g %g\n", own->steps, engine_of_posterior(p)->ffts, sqrt(e / a),
           minimiser->now.chi2, sqrt(minimiser->now.gap) / minimiser->now.field_norm,
           own->descent.last_step * own->descent.evaluator.line.field_norm /
               minimiser->now.field_norm,
           *weight, own->descent.lbfgs.scale);
  }
  return result;
}

static void finish(struct minimiser *minimiser) { posterior_keep_point(minimiser->posterior); }
static bool suits(const struct model *model) { return has_gravity(model); }

const struct method gravity_method = {.name = "lbfgs",
                                      .suits = suits,
                                      .plan = plan,
                                      .start = start,
                                      .iterate = iterate,
                                      .finish = finish,
                                      .share_of_bound = 1};
