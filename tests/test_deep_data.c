/* Quiet or sparse data, on which a cheap preconditioner takes thousands of iterations. Each answer
 * is checked by dense algebra, and the work is bounded in transforms. */
#include "tests/dense_model.h"

enum { ROWS = 15, COLUMNS = 16, CELLS = ROWS * COLUMNS };

static struct sample quiet_sample(void) {
  struct sample sample = sample_create((struct shape){2, {ROWS, COLUMNS}});
  sample.bias = sample.amplitude = 1;
  sample.index = -2;
  sample.box[0] = ROWS;
  sample.box[1] = COLUMNS;
  for (int i = 0; i < CELLS; i++) {
    sample.sigma[i] = 0.003;
  }
  return sample;
}

/* `transforms` is as measured. The margin is for another compiler's rounding. */
static void assert_solved(rec_solver *solver, const double *field, const double *exact,
                          double transforms) {
  print_message("%.0f transforms\n", rec_report(solver, "ffts"));
  assert_non_null(exact);
  assert_below(relative_error(field, exact, CELLS), 1e-3);
  assert_below(rec_report(solver, "ffts"), 1.3 * transforms);
}

/* ---- A linear model, known only by its functions ---- */

/* f = gain s + spread (the sum of the four neighbours), which is its own adjoint. */
struct stencil {
  double gain, spread;
};

static const struct stencil *stencil;

static double stencil_factor(__attribute__((unused)) const struct sample *sample, const double *k) {
  return stencil->gain + 2 * stencil->spread * (cos(k[0]) + cos(k[1]));
}

static rec_status forward(__attribute__((unused)) void *context, const double *field,
                          double *signal) {
  for (int i = 0; i < CELLS; i++) {
    const double *row = field + (i - i % COLUMNS);
    const double around = field[(i + COLUMNS) % CELLS] + field[(i + CELLS - COLUMNS) % CELLS] +
                          row[(i + 1) % COLUMNS] + row[(i + COLUMNS - 1) % COLUMNS];
    signal[i] = stencil->gain * field[i] + stencil->spread * around;
  }
  return REC_OK;
}

static rec_status adjoint(void *context, __attribute__((unused)) const double *field,
                          const double *weights, double *gradient) {
  return forward(context, weights, gradient);
}

/* A factor, a blur, and one that removes the mean. */
TEST(probes_find_what_a_callers_model_does) {
  static const struct stencil stencils[] = {{-40, 0}, {0.5, 0.11}, {1, -0.25}};
  static const double transforms[] = {275, 887, 531};
  for (int i = 0; i < COUNT_OF(stencils); i++) {
    struct sample sample = quiet_sample();
    stencil = &stencils[i];
    sample.factor = stencil_factor;
    double *exact = dense_solve(&sample, 0, &(double){0});
    rec_solver *solver = sample_solver(&sample, NULL);
    assert_ok(rec_set_model(solver, forward, adjoint, NULL));
    double *field = solve_field(solver);
    assert_solved(solver, field, exact, transforms[i]);
    rec_destroy(solver);
    free(field);
    free(exact);
    sample_free(&sample);
  }
}

/* ---- The built-in models ---- */

static const struct run {
  bool has_counts;
  double noise, beam;
  const char *method, *mean, *chosen;
  double transforms;
} runs[] = {{false, 0.01, 0, "auto", "0", "lbfgs", 305},
            {false, 0.01, 0, "newton", "free", "newton", 393},
            {false, 0.03, 1.5, "auto", "0", "lbfgs", 2479},
            {true, 1e5, 0, "auto", "free", "newton", 193},
            {true, 1e5, 0, "lbfgs", "0", "lbfgs", 159},
            {true, 1e4, 1.5, "newton", "0", "newton", 3943}};

static void observe(struct sample *sample, const struct dense_model *model, double noise) {
  double *truth = dense_draw(model, prior_eigenvalue);
  double *clean = dense_observe(model, truth);
  for (int i = 0; i < CELLS; i++) {
    const double count = noise * (1 + clean[i]);
    sample->sigma[i] = noise;
    sample->data[i] = model->has_counts ? round(count + sqrt(count) * random_normal())
                                        : clean[i] + noise * random_normal();
  }
  free(truth);
  free(clean);
}

TEST(lognormal_fields_take_gauss_newton_steps) {
  for (const struct run *run = runs; run < runs + COUNT_OF(runs); run++) {
    struct sample sample = quiet_sample();
    sample.beam[0] = sample.beam[1] = run->beam;
    struct dense_model model = {&sample, DENSE_LOGNORMAL, run->has_counts,
                                .mean = strcmp(run->mean, "free") == 0 ? NAN : 0};
    dense_model_build(&model);
    observe(&sample, &model, run->noise);
    rec_solver *solver = sample_solver(
        &sample, OPTIONS("model", "lognormal", "method", run->method, "mean", run->mean));
    assert_ok(rec_set_grid(solver, run->has_counts ? "exposure" : "sigma", sample.sigma,
                           REC_FLOAT64, NULL));
    double *field = solve_field(solver);
    double *exact = dense_minimum(&model, field);
    assert_solved(solver, field, exact, run->transforms);
    assert_string_equal(rec_report_text(solver, "method"), run->chosen);
    rec_destroy(solver);
    free(field);
    free(exact);
    dense_model_free(&model);
    sample_free(&sample);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(probes_find_what_a_callers_model_does),
                                     cmocka_unit_test(lognormal_fields_take_gauss_newton_steps)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
