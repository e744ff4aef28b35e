#include "selftest/operators.h"

#include "engine/vector_algebra.h"
#include "model/callers_model.h"
#include "model/models.h"
#include "model/simulate.h"

#include <stdlib.h>

enum { PLANES = 9, ROWS = 6, COLUMNS = 10, CELLS = PLANES * ROWS * COLUMNS };

/* The point, u and v of operators.h, and what is worked out from them. */
enum role { AT, U, V, IMAGE, WORK, ROLE_COUNT };

struct subject {
  const struct model_kind *kind;
  double power;
  struct gravity_settings gravity;
};

/* No model saturates on the first, and on the second gravity moves particles to other cells. */
static const double faint_power = 1e-3;
static const double strong_power = 0.3;

struct bench {
  struct problem problem;
  struct workspace workspace;
  struct posterior posterior;
  struct vector *cells[ROLE_COUNT][MOST_COMPONENTS], *modes[ROLE_COUNT][MOST_COMPONENTS];
  struct vector *displaced[MOST_COMPONENTS];
};

static rec_status own_cells(MAYBE_UNUSED void *context, MAYBE_UNUSED int64_t first, int64_t count,
                            const double *field, double *signal, double *derivative) {
  for (int64_t i = 0; i < count; i++) {
    signal[i] = sin(3 * field[i]);
    derivative[i] = 3 * cos(3 * field[i]);
  }
  return REC_OK;
}

/* f_i = s_i (1 + s_(i + 1)), whose derivative is not symmetric. */
static rec_status own_forward(MAYBE_UNUSED void *context, const double *field, double *signal) {
  for (int i = 0; i < CELLS; i++) {
    signal[i] = field[i] * (1 + field[(i + 1) % CELLS]);
  }
  return REC_OK;
}

static rec_status own_adjoint(MAYBE_UNUSED void *context, const double *field,
                              const double *weights, double *gradient) {
  for (int i = 0; i < CELLS; i++) {
    const int before = (i + CELLS - 1) % CELLS;
    gradient[i] = weights[i] * (1 + field[(i + 1) % CELLS]) + weights[before] * field[before];
  }
  return REC_OK;
}

/* A required parameter lies a little above its limit. */
static rec_status make_problem(struct problem *problem, const struct subject *subject) {
  const struct model_kind *kind = subject->kind;
  problem->model = (struct model){kind, .gravity = subject->gravity,
                                  .callers = {own_cells, own_forward, own_adjoint, NULL}, .bias = 1,
                                  .instrument = {.beam = {1, 2, 1.5}, .wedge = -1}};
  for (int i = 0; i < MOST_PARAMETERS; i++) {
    const struct parameter *parameter = &kind->parameters[i];
    problem->model.parameter[i] =
        parameter->is_required ? parameter->above + 8 : parameter->fallback;
  }
  problem->input[INPUT_NOISE] = (struct source){SOURCE_UNIFORM, .uniform = 0.5};
  TRY(grid_init(&problem->grid, 3, (const int64_t[]){PLANES, ROWS, COLUMNS},
                (const double[]){PLANES, 1.25 * ROWS, COLUMNS}));
  return spectrum_set_law(&problem->spectrum, subject->power, -2);
}

static void plan_bench(struct bench *bench, const struct engine_settings *settings) {
  struct workspace *workspace = &bench->workspace;
  workspace_begin(workspace, &bench->problem.grid, settings);
  posterior_plan(&bench->posterior, workspace,
                 &(struct posterior_layout){bench->problem.model.kind, .has_instrument = true,
                                            .samples = true,
                                            .gravity = bench->problem.model.gravity.layout});
  for (int i = 0; i < MOST_COMPONENTS; i++) {
    bench->displaced[i] = workspace_vector(workspace, "operands", VECTOR_CELLS);
    for (int role = 0; role < ROLE_COUNT; role++) {
      bench->cells[role][i] = workspace_vector(workspace, "operands", VECTOR_CELLS);
      bench->modes[role][i] = workspace_vector(workspace, "operands", VECTOR_MODES);
    }
  }
  workspace_plan(workspace);
}

static struct vector *const *element(struct bench *bench, struct space space, enum role role) {
  return space.kind == VECTOR_MODES ? bench->modes[role] : bench->cells[role];
}

static struct vector *const *random_element(struct bench *bench, struct space space,
                                            enum role role) {
  for (int i = 0; i < space.components; i++) {
    draw_white(&bench->workspace, (struct draw){role, DRAW_PROBE, i}, STREAM_FIELD,
               bench->cells[role][i]);
    vector_to_modes(&bench->workspace.engine, bench->cells[role][i], bench->modes[role][i]);
  }
  return element(bench, space, role);
}

static double dot(struct bench *bench, struct space space, struct vector *const *a,
                  struct vector *const *b) {
  double sum = 0;
  for (int i = 0; i < space.components; i++) {
    sum += vector_dot(&bench->workspace.engine, a[i], b[i]);
  }
  return sum;
}

static void add(struct bench *bench, struct space space, struct vector *const *a, double factor,
                struct vector *const *b, struct vector *const *sum) {
  for (int i = 0; i < space.components; i++) {
    vector_add(&bench->workspace.engine, a[i], factor, b[i], sum[i]);
  }
}

static void keep_worst(double *worst, double error) {
  *worst = isnan(error) ? INFINITY : fmax(*worst, error);
}

static void check_operator(struct bench *bench, struct op *op, struct operator_errors *errors) {
  const double step = is_single_precision(&bench->workspace) ? 1e-2 : 1e-4;
  struct vector *const *at = random_element(bench, op->domain, AT);
  struct vector *const *u = random_element(bench, op->domain, U);
  struct vector *const *v = random_element(bench, op->range, V);
  struct vector *const *image = element(bench, op->range, IMAGE);
  struct vector *const *work = element(bench, op->domain, WORK);

  op->functions->apply(op, position_at(at), image);
  op->functions->adjoint(op, position_at(at), v, work);
  const double by_operator = dot(bench, op->domain, u, work);
  struct op *tangent = op->functions->tangent(op, at);
  tangent->functions->apply(tangent, position_at(u), image);
  tangent->functions->adjoint(tangent, position_at(u), v, work);
  const double forward = dot(bench, op->range, v, image);
  const double size = sqrt(dot(bench, op->range, image, image));
  const double scale = size * sqrt(dot(bench, op->range, v, v));
  keep_worst(&errors->adjoint, fabs(by_operator - forward) / scale);
  keep_worst(&errors->adjoint, fabs(dot(bench, op->domain, u, work) - forward) / scale);

  for (int side = -1; side <= 1; side += 2) {
    add(bench, op->domain, at, side * step, u, work);
    op->functions->apply(op, position_at(work), bench->displaced);
    add(bench, op->range, image, -side / (2 * step), bench->displaced, image);
  }
  keep_worst(&errors->tangent, sqrt(dot(bench, op->range, image, image)) / size);
  errors->operators++;
}

static rec_status check_chain(struct bench *bench, struct operator_errors *errors) {
  const struct chain *chain = &bench->posterior.term.chain;
  TRY(posterior_prepare(&bench->posterior, &bench->problem));
  for (int i = 0; i < chain->length; i++) {
    check_operator(bench, chain->stage[i], errors);
  }
  return REC_OK;
}

static rec_status check_model(struct subject subject, const struct engine_settings *settings,
                              struct operator_errors *errors) {
  struct bench *bench = calloc(1, sizeof *bench);
  if (!bench) {
    return NO_MEMORY("the self-test");
  }
  rec_status status = make_problem(&bench->problem, &subject);
  if (status == REC_OK) {
    plan_bench(bench, settings);
    status = workspace_allocate(&bench->workspace);
  }
  if (status == REC_OK) {
    engine_enter(&bench->workspace.engine, NULL);
    status = engine_leave(&bench->workspace.engine, check_chain(bench, errors));
  }
  workspace_release(&bench->workspace);
  spectrum_free(&bench->problem.spectrum);
  free(bench);
  return status;
}

/* A GPU holds every vector, or none. */
rec_status check_operators(const struct candidate *candidate, struct operator_errors *errors) {
  struct gpu gpu;
  struct engine_settings settings;
  *errors = (struct operator_errors){0};
  TRY(settings_of_candidate(candidate, &gpu, &settings));
  settings.device_budget = candidate->budget == BUDGET_RESIDENT ? INT64_MAX : 0;
  for (int i = 0; model_kind_at(i); i++) {
    TRY(check_model((struct subject){model_kind_at(i), .power = faint_power}, &settings, errors));
  }
  const struct subject others[] = {
      {&callers_cell_model, .power = faint_power},
      {&callers_grid_model, .power = faint_power},
      {&proportional_model, strong_power, {{2, true}, 0.5, {4, 2, 7}}},
      {&reionisation_model, faint_power, {{1, false}, .growth_rate = 0.5}}};
  for (int i = 0; i < COUNT_OF(others); i++) {
    TRY(check_model(others[i], &settings, errors));
  }
  return REC_OK;
}
