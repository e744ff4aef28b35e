/* The operators, the filters, the preconditioner and the gradient, in every build of the kernels
 * and with each library of transforms. tests/test_cuda_results.c checks the operators on a GPU. */
#include "api/handle.h"
#include "engine/cpu/cpu_call.h"
#include "engine/vector_algebra.h"
#include "selftest/operators.h"
#include "solver/cg/preconditioner.h"
#include "tests/support.h"

static const struct shape shapes[] = {{2, {6, 9}},    {2, {37, 70}},    {3, {4, 5, 7}},
                                      {3, {3, 2, 2}}, {3, {5, 41, 34}}, {2, {3, 600}},
                                      {2, {263, 22}}, {3, {2, 128, 3}}, {3, {2, 67, 3}},
                                      {2, {2, 526}},  {2, {1, 16411}},  {2, {2048, 2}}};

/* Our transforms for each instruction set, and then FFTW; each in both precisions. */
static int count_builds(void) { return 2 * ((int)widest_instructions() + 2); }

static struct candidate build_number(int number) {
  const bool is_fftw = number / 2 > (int)widest_instructions();
  return (struct candidate){.instructions =
                                is_fftw ? widest_instructions() : (enum instructions)(number / 2),
                            .precision = (enum precision)(number % 2),
                            .fft = is_fftw ? FFT_FFTW : FFT_SIMD};
}

/* One stage for the linear model, three for each of the other six, and four for two under gravity.
 */
TEST(every_operator_has_its_adjoint_and_tangent) {
  for (int build = 0; build < count_builds(); build++) {
    const struct candidate candidate = build_number(build);
    struct operator_errors errors;
    assert_ok(check_operators(&candidate, &errors));
    assert_int_equal(errors.operators, 27);
    assert_below(errors.adjoint, operator_limits(candidate.precision).adjoint);
    assert_below(errors.tangent, operator_limits(candidate.precision).tangent);
  }
}

/* A linear posterior made ready as rec_solve would, but for a chosen build. */
struct linear_rig {
  struct sample sample;
  struct workspace workspace;
  struct engine *engine;
  struct posterior posterior;
  struct minimiser *minimiser;
  struct preconditioner preconditioner;
  struct vector *a, *b, *image, *modes;
  double rounding;
};

static void plan_rig(struct linear_rig *rig, const struct problem *problem, int build) {
  struct workspace *workspace = &rig->workspace;
  const struct candidate candidate = build_number(build);
  struct engine_settings settings;
  assert_ok(settings_of_candidate(&candidate, NULL, &settings));
  workspace_begin(workspace, &problem->grid, &settings);
  rig->engine = &workspace->engine;
  posterior_plan(&rig->posterior, workspace,
                 &(struct posterior_layout){problem->model.kind, .has_instrument = true});
  rig->minimiser = whitened_method.plan(&rig->posterior, 1);
  preconditioner_plan(&rig->preconditioner, workspace);
  rig->a = workspace_vector(workspace, "test", VECTOR_CELLS);
  rig->b = workspace_vector(workspace, "test", VECTOR_CELLS);
  rig->image = workspace_vector(workspace, "test", VECTOR_CELLS);
  rig->modes = workspace_vector(workspace, "test", VECTOR_MODES);
  workspace_plan(workspace);
}

static void for_each_rig(void (*check)(struct linear_rig *rig)) {
  for (int build = 0; build < count_builds(); build++) {
    for (int i = 0; i < COUNT_OF(shapes); i++) {
      struct linear_rig rig = {sample_create(shapes[i]), .rounding = build % 2 ? 3e-5 : 1e-12};
      rig.sample.beam[0] = 1.1;
      rig.sample.beam[1] = 0.6;
      rig.sample.mask[1] = rig.sample.mask[2] = rig.sample.mask[3] = 1;
      rig.sample.sigma[3] = 1e5; /* a faint cell */
      rec_solver *solver = sample_solver(&rig.sample, NULL);
      assert_ok(state_problem(&solver->request, TO_SOLVE));
      plan_rig(&rig, &solver->request.problem, build);
      assert_ok(workspace_allocate(&rig.workspace));
      assert_ok(posterior_prepare(&rig.posterior, &solver->request.problem));
      assert_ok(posterior_read(&rig.posterior));
      check(&rig);
      workspace_release(&rig.workspace);
      rec_destroy(solver);
      sample_free(&rig.sample);
    }
  }
}

static void randomise(const struct linear_rig *rig, struct vector *vector) {
  for (int64_t i = 0; i < vector->length; i++) {
    engine_write(rig->engine, vector, i, 1, &(double){next_random()});
  }
}

static double *doubles_of(const struct linear_rig *rig, const struct vector *vector) {
  double *values = new_doubles(vector->length);
  engine_read(rig->engine, vector, 0, vector->length, values);
  return values;
}

static void assert_same_product(const struct linear_rig *rig, struct vector *a, struct vector *b,
                                double other) {
  assert_below(fabs(vector_dot(rig->engine, a, b) - other),
               rig->rounding * sqrt(vector_dot(rig->engine, a, a) * vector_dot(rig->engine, b, b)));
}

static void check_filter(struct linear_rig *rig) {
  const struct sample *sample = &rig->sample;
  const struct prior *prior = rig->posterior.prior;
  double *waves = new_doubles(sample->cells);
  double *expected = new_doubles(sample->cells);
  for (int64_t mode = 0; mode < sample->cells; mode += 1 + sample->cells / 60) {
    const double factor =
        sqrt(prior_eigenvalue(sample, mode)) * beam_response(sample, mode) / prior->field_unit;
    const double shift = 3 * next_random();
    for (int64_t i = 0; i < sample->cells; i++) {
      const double wave = cos(phase(sample->shape, mode, i) + shift);
      waves[i] += wave;
      expected[i] += factor * wave;
    }
  }
  engine_write(rig->engine, rig->a, 0, sample->cells, waves);
  vector_filter(rig->engine, prior->tables.response, rig->a, rig->a);
  double *filtered = doubles_of(rig, rig->a);
  assert_below(relative_error(filtered, expected, sample->cells), 10 * rig->rounding);
  free(waves);
  free(expected);
  free(filtered);
}

TEST(a_filter_multiplies_each_wave_by_its_factor) { for_each_rig(check_filter); }

/* u . (R x) = (R' u) . x, also for modes that are not those of any real field. */
static void check_adjoint(struct linear_rig *rig) {
  const struct vector *response = rig->posterior.prior->tables.response;
  struct vector *analysed = rig->minimiser->unknowns;
  randomise(rig, rig->modes);
  randomise(rig, rig->a);
  vector_filter(rig->engine, response, rig->modes, rig->image);
  vector_filter(rig->engine, response, rig->a, analysed);
  assert_same_product(rig, rig->a, rig->image, vector_dot(rig->engine, analysed, rig->modes));
}

TEST(analysis_is_the_adjoint_of_synthesis) { for_each_rig(check_adjoint); }

/* Returns r' M r. */
static double precondition(struct linear_rig *rig, const struct vector *r) {
  const double r_z = preconditioner_begin(&rig->preconditioner, r, 0);
  preconditioner_finish(&rig->preconditioner, r, 0, 0, rig->image, engine_store, NULL);
  return r_z;
}

/* Runs a cell kernel in place on `image`, with no transform to add its rounding. */
static double *run_in_place(struct linear_rig *rig, const struct call *call) {
  const struct cpu_call ready = cpu_call_of(rig->engine, call, NULL);
  double sums[KERNEL_SUMS] = {0};
  cpu_call_run(&ready, &(struct stretch){.count = rig->sample.cells, .values = rig->image->values},
               sums);
  return doubles_of(rig, rig->image);
}

/* With F = (1 - D) / (G D + fading), E D 1 = D + F G D is 1 - F fading in every cell. F is kept in
 * single precision, and magnifies the rounding of G D. Here 1 is 0 less a shift of -1. */
static void check_fill(struct linear_rig *rig) {
  const struct zones *own = &rig->preconditioner.zones;
  const struct noise_levels levels = own->zone[0].levels;
  assert_int_equal(own->count, 1);
  const bool is_single = is_single_precision(&rig->workspace);
  const double fading = is_single ? 1e-5 : 1e-7;
  vector_zero(rig->engine, rig->a);
  double *scales = run_in_place(rig, CALL_WITH(&level_residual_kernel, scale_residual, NULL, rig->a,
                                               own->noise, NULL, levels, -1));
  vector_filter(rig->engine, own->blur, rig->image, rig->image);
  double *support = doubles_of(rig, rig->image);
  double *filled = run_in_place(rig, CALL_WITH(&level_fill_kernel, scale_residual, NULL, rig->a,
                                               own->noise, own->fills, levels, -1));
  double *fills = doubles_of(rig, own->fills);
  for (int64_t i = 0; i < rig->sample.cells; i++) {
    const double limit = 1e-6 + (is_single ? 2e-6 : 1e-13) * fabs(fills[i]);
    assert_true(support[i] > (is_single ? -2e-6 : 0));
    assert_below(fabs(scales[i] + fills[i] * (support[i] + fading) - 1), limit);
    assert_below(fabs(filled[i] + fills[i] * fading - 1), limit);
  }
  free(scales);
  free(support);
  free(filled);
  free(fills);
}

static void check_preconditioner(struct linear_rig *rig) {
  const struct term *term = &rig->posterior.term;
  preconditioner_build(&rig->preconditioner, rig->posterior.prior, term->noise, &term->noise_range);
  assert_true(rig->preconditioner.has_faint_cells);
  check_fill(rig);

  randomise(rig, rig->a);
  randomise(rig, rig->b);
  const double a_m_a = precondition(rig, rig->a);
  assert_true(a_m_a > 0);
  assert_same_product(rig, rig->a, rig->image, a_m_a);
  const double b_m_a = vector_dot(rig->engine, rig->b, rig->image);
  precondition(rig, rig->b);
  assert_same_product(rig, rig->a, rig->image, b_m_a);
}

TEST(the_preconditioner_is_symmetric_and_positive) { for_each_rig(check_preconditioner); }

/* Evaluates afresh at x + step modes, and leaves x there. */
static double chi2_after(struct linear_rig *rig, double step) {
  vector_add(rig->engine, rig->minimiser->unknowns, step, rig->modes, rig->minimiser->unknowns);
  assert_ok(posterior_read(&rig->posterior));
  minimiser_start(rig->minimiser, &rig->posterior, true, 0);
  return rig->minimiser->now.chi2;
}

/* chi2 is quadratic, so central differences are exact at any step. */
static void check_gradient(struct linear_rig *rig) {
  randomise(rig, rig->minimiser->unknowns);
  randomise(rig, rig->modes);
  const double ahead = chi2_after(rig, 1);
  const double behind = chi2_after(rig, -2);
  const double here = chi2_after(rig, 1);
  const double noise = rig->rounding * (ahead + behind);
  const struct loan loan = whitened_method.lend(rig->minimiser);
  assert_below(fabs(vector_dot(rig->engine, loan.gradient, rig->modes) - (ahead - behind) / 4),
               noise);

  const struct line_search *line = &loan.objective->line;
  loan.objective->set_direction(line->context, rig->modes);
  assert_below(fabs(line->try_step(line->context, 1).change - (ahead - here) / 2), noise);
}

TEST(the_gradient_matches_finite_differences) { for_each_rig(check_gradient); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_operator_has_its_adjoint_and_tangent),
      cmocka_unit_test(a_filter_multiplies_each_wave_by_its_factor),
      cmocka_unit_test(analysis_is_the_adjoint_of_synthesis),
      cmocka_unit_test(the_preconditioner_is_symmetric_and_positive),
      cmocka_unit_test(the_gradient_matches_finite_differences),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
