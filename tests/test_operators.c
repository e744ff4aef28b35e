/* The filters, the preconditioner and the gradient, in every build of the kernels. */
#include "api/handle.h"
#include "engine/cpu/loop.h"
#include "tests/support.h"

static const struct shape shapes[] = {{2, {6, 9}},    {2, {37, 70}},    {3, {4, 5, 7}},
                                      {3, {3, 2, 2}}, {3, {5, 41, 34}}, {2, {3, 600}},
                                      {2, {263, 22}}, {3, {2, 128, 3}}, {3, {2, 67, 3}},
                                      {2, {2, 526}},  {2, {1, 16411}},  {2, {2048, 2}}};

/* A state made ready as rec_solve would, but for chosen instructions. */
struct rig {
  struct sample sample;
  rec_solver *solver;
  struct state *state;
  struct workspace *workspace;
  double rounding;
};

static void for_each_rig(enum task task, void (*check)(struct rig *rig)) {
  for (int variant = 0; variant < 2 * ((int)widest_instructions() + 1); variant++) {
    for (int i = 0; i < COUNT_OF(shapes); i++) {
      struct rig rig = {sample_create(shapes[i]), .rounding = variant % 2 ? 3e-5 : 1e-12};
      rig.sample.beam[0] = 1.1;
      rig.sample.beam[1] = 0.6;
      rig.sample.mask[1] = rig.sample.mask[2] = rig.sample.mask[3] = 1;
      rig.sample.sigma[3] = 1e5; /* a faint cell */
      rig.solver = sample_solver(&rig.sample, NULL);
      rig.state = &rig.solver->state;
      rig.workspace = &rig.state->workspace;
      struct problem *problem = &rig.solver->problem;
      problem->model = choose_model(rig.solver, &rig.solver->options);
      rig.state->free_mean = true;
      const struct layout layout = {
          task,
          {(enum precision)(variant % 2), (enum instructions)(variant / 2), .threads = 2},
          2,
          .has_instrument = true,
          .grid = problem->grid};
      workspace_plan(rig.workspace, &layout);
      assert_ok(workspace_allocate(rig.workspace));
      assert_ok(prior_build(&rig.state->prior, problem, rig.workspace));
      assert_ok(
          observation_read(&rig.state->observation, problem, &rig.state->prior, rig.workspace));
      check(&rig);
      rec_destroy(rig.solver);
      sample_free(&rig.sample);
    }
  }
}

static void randomise(const struct rig *rig, struct vector *vector) {
  for (int64_t i = 0; i < vector->length; i++) {
    engine_write(&rig->workspace->engine, vector, i, 1, &(double){next_random()});
  }
}

static double *values_of(const struct rig *rig, const struct vector *vector) {
  double *values = new_doubles(vector->length);
  engine_read(&rig->workspace->engine, vector, 0, vector->length, values);
  return values;
}

static double dot(const struct rig *rig, struct vector *a, struct vector *b) {
  double product = 0;
  engine_dots(&rig->workspace->engine, 1, &a, 1, &b, &product);
  return product;
}

static void assert_same_product(const struct rig *rig, struct vector *a, struct vector *b,
                                double other) {
  assert_below(fabs(dot(rig, a, b) - other), rig->rounding * sqrt(dot(rig, a, a) * dot(rig, b, b)));
}

static void check_filter(struct rig *rig) {
  const struct sample *sample = &rig->sample;
  struct vector *vector = &rig->workspace->direction;
  double *waves = new_doubles(sample->cells);
  double *expected = new_doubles(sample->cells);
  for (int64_t mode = 0; mode < sample->cells; mode += 1 + sample->cells / 60) {
    const double factor = sqrt(prior_eigenvalue(sample, mode)) * beam_response(sample, mode) /
                          rig->state->prior.field_unit;
    const double shift = 3 * next_random();
    for (int64_t i = 0; i < sample->cells; i++) {
      const double wave = cos(phase(sample->shape, mode, i) + shift);
      waves[i] += wave;
      expected[i] += factor * wave;
    }
  }
  engine_write(&rig->workspace->engine, vector, 0, sample->cells, waves);
  workspace_filter(rig->workspace, &rig->workspace->response, vector, vector);
  double *filtered = values_of(rig, vector);
  assert_below(relative_error(filtered, expected, sample->cells), 10 * rig->rounding);
  free(waves);
  free(expected);
  free(filtered);
}

TEST(a_filter_multiplies_each_wave_by_its_factor) { for_each_rig(TASK_CG, check_filter); }

/* u . (R x) = (R' u) . x, where R takes whitened modes to model cells. */
static void check_adjoint(struct rig *rig) {
  struct workspace *workspace = rig->workspace;
  struct vector *modes = &workspace->directions[0];
  randomise(rig, modes);
  randomise(rig, &workspace->residual);
  struct call call = workspace_call(workspace, KERNEL_colour);
  call.source = modes;
  engine_modes(&workspace->engine, SYNTHESISE, &call, NULL);
  engine_store(&workspace->engine, &(struct call){KERNEL_copy_out, .target = &workspace->direction},
               NULL);

  /* At x = 0 the gradient kernel gives -R' u. */
  engine_load(&workspace->engine, &(struct call){KERNEL_copy_in, .source = &workspace->residual},
              NULL);
  call.kernel = KERNEL_gradient;
  call.target = &workspace->gradient;
  engine_modes(&workspace->engine, ANALYSE, &call, NULL);
  assert_same_product(rig, &workspace->residual, &workspace->direction,
                      -dot(rig, &workspace->gradient, modes));
}

TEST(analysis_is_the_adjoint_of_synthesis) { for_each_rig(TASK_LBFGS, check_adjoint); }

static void finish_preconditioning(const struct preconditioner *preconditioner,
                                   struct workspace *workspace, const struct vector *source,
                                   struct vector *image) {
  const struct call call = preconditioner_finish(preconditioner, workspace, source, 0, 0, image);
  engine_store(&workspace->engine, &call, NULL);
}

/* Runs a cell kernel in place on `direction`, with no transform to add its rounding. The kernel's
 * source - shift is 1 in every cell. */
static double *apply_to_ones(struct rig *rig, const struct preconditioner *preconditioner,
                             enum kernel kernel) {
  struct workspace *workspace = rig->workspace;
  struct call call = workspace_call(workspace, kernel);
  call.source = &workspace->solution;
  call.typical_noise = preconditioner->typical_noise;
  call.pivot = preconditioner->pivot;
  call.faint_noise = preconditioner->faint_noise;
  call.shift = -1;
  workspace_zero(workspace, &workspace->solution);

  const struct bound_call bound = bind_call(&call);
  void *values = workspace->direction.values;
  const struct stretch cells = {.count = rig->sample.cells, .values = values};
  double sums[KERNEL_SUMS] = {0};
  kernel_loops_for(workspace->engine.settings.precision, workspace->engine.settings.instructions)
      ->of_kernel[kernel](&bound, &cells, sums);
  return values_of(rig, &workspace->direction);
}

/* With F = (1 - D) / (G D + fading), E D 1 = D + F G D is 1 - F fading in every cell. F is kept in
 * single precision, and magnifies the rounding of G D. */
static void check_fill(struct rig *rig, const struct preconditioner *preconditioner) {
  struct workspace *workspace = rig->workspace;
  const bool is_single = workspace->layout.engine.precision == PRECISION_SINGLE;
  const double fading = is_single ? 3e-4 : 1e-7;
  double *scales = apply_to_ones(rig, preconditioner, KERNEL_spread);
  workspace_filter(workspace, &workspace->blur, &workspace->direction, &workspace->direction);
  double *support = values_of(rig, &workspace->direction);
  double *filled = apply_to_ones(rig, preconditioner, KERNEL_fill);
  double *fills = values_of(rig, &workspace->scales);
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

static void check_preconditioner(struct rig *rig) {
  struct workspace *workspace = rig->workspace;
  struct preconditioner preconditioner;
  preconditioner_build(&preconditioner, &rig->state->prior, &rig->state->observation, workspace);
  assert_true(preconditioner.has_faint_cells);
  check_fill(rig, &preconditioner);

  struct vector *a = &workspace->residual;
  struct vector *b = &workspace->solution;
  struct vector *image = &workspace->direction;
  randomise(rig, a);
  randomise(rig, b);
  const double a_m_a = preconditioner_begin(&preconditioner, workspace, a, 0);
  finish_preconditioning(&preconditioner, workspace, a, image);
  assert_true(a_m_a > 0);
  assert_same_product(rig, a, image, a_m_a);
  const double b_m_a = dot(rig, b, image);
  preconditioner_begin(&preconditioner, workspace, b, 0);
  finish_preconditioning(&preconditioner, workspace, b, image);
  assert_same_product(rig, a, image, b_m_a);
}

TEST(the_preconditioner_is_symmetric_and_positive) { for_each_rig(TASK_CG, check_preconditioner); }

/* Evaluates afresh at solution + step direction, and leaves the solution there. */
static double chi2_after(struct rig *rig, double step, struct vector *direction) {
  struct workspace *workspace = rig->workspace;
  engine_combine(&workspace->engine, &workspace->solution, 2, (double[]){1, step},
                 (struct vector *[]){&workspace->solution, direction});
  assert_ok(observation_read(&rig->state->observation, &rig->solver->problem, &rig->state->prior,
                             workspace));
  whitened_method.start(rig->state, true);
  return rig->state->now.chi2;
}

/* chi2 is quadratic, so central differences are exact at any step. */
static void check_gradient(struct rig *rig) {
  struct workspace *workspace = rig->workspace;
  struct vector *direction = &workspace->directions[0];
  randomise(rig, &workspace->solution);
  randomise(rig, direction);
  const double ahead = chi2_after(rig, 1, direction);
  const double behind = chi2_after(rig, -2, direction);
  const double here = chi2_after(rig, 1, direction);
  const double noise = rig->rounding * (ahead + behind);
  assert_below(fabs(dot(rig, &workspace->gradient, direction) - (ahead - behind) / 4), noise);

  const struct objective *objective = &rig->state->whitened.lbfgs.objective;
  objective->aim(rig->state, direction);
  assert_below(fabs(objective->line.along(rig->state, 1).change - (ahead - here) / 2), noise);
}

TEST(the_gradient_matches_finite_differences) { for_each_rig(TASK_LBFGS, check_gradient); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_filter_multiplies_each_wave_by_its_factor),
      cmocka_unit_test(analysis_is_the_adjoint_of_synthesis),
      cmocka_unit_test(the_preconditioner_is_symmetric_and_positive),
      cmocka_unit_test(the_gradient_matches_finite_differences),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
