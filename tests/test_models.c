/* Nonlinear models against chi2 written out from its definition, and its finite differences. */
#include "tests/dense_model.h"
#include "tests/with_double.h"

struct physics {
  const char *model;
  bool counts, beam, wedge, free_mean;
};

struct setting {
  struct physics physics;
  struct sample sample;
  struct dense_model model;
};

static double wedge(const struct sample *sample, const double *k) {
  const int last = sample->shape.ndim - 1;
  return k[last] != 0 && fabs(k[last]) >= 0.4 * hypot(k[0], last == 2 ? k[1] : 0);
}

static void setting_init(struct setting *setting, struct physics physics, struct shape shape) {
  const bool is_21cm = strcmp(physics.model, "21cm") == 0;
  struct sample *sample = &setting->sample;
  *setting = (struct setting){physics,
                              sample_create(shape),
                              {sample, is_21cm ? DENSE_21CM : DENSE_LOGNORMAL, physics.counts,
                               .redshift = 7.5, .steepness = 0.5, .brightness = 2}};
  sample->amplitude = 0.3;
  sample->bias = is_21cm ? 1 : 1.3;
  sample->factor = physics.wedge ? wedge : NULL;
  for (int axis = 0; axis < 3; axis++) {
    sample->beam[axis] = physics.beam * (1.4 - 0.3 * axis);
  }
  for (int64_t i = 0; i < sample->cells; i++) {
    sample->data[i] = physics.counts ? floor(fabs(sample->data[i])) : fabs(sample->data[i]) / 3;
    sample->sigma[i] *= physics.counts ? 6 : 1;
  }
  dense_model_build(&setting->model);
}

static void setting_free(struct setting *setting) {
  dense_model_free(&setting->model);
  sample_free(&setting->sample);
}

static rec_solver *setting_solver(const struct setting *setting) {
  const struct physics *physics = &setting->physics;
  rec_solver *solver =
      sample_solver(&setting->sample, OPTIONS("model", physics->model, "tolerance", "1e-9", "mean",
                                              physics->free_mean ? "free" : "0.1", "wedge",
                                              physics->wedge ? "0.4" : "none"));
  assert_ok(rec_set_grid(solver, physics->counts ? "exposure" : "sigma", setting->sample.sigma,
                         REC_FLOAT64, NULL));
  if (setting->sample.bias == 1) {
    assert_ok(rec_set(solver, "param", "z=9,T0=2") || rec_set(solver, "param", "a=0.5,z=7.5"));
  }
  return solver;
}

/* Along a wave, which has no mean; along a constant for mode 0. */
static void assert_minimum_along(const struct setting *setting, const double *field, int64_t mode) {
  const struct sample *sample = &setting->sample;
  const double step = 1e-5;
  double *moved = new_doubles(sample->cells);
  double chi2[3];
  for (int j = 0; j < 3; j++) {
    for (int64_t i = 0; i < sample->cells; i++) {
      moved[i] = field[i] + (j - 1) * step * cos(phase(sample->shape, mode, i) + 0.7);
    }
    chi2[j] = dense_chi2(&setting->model, moved);
  }
  const double curvature = (chi2[0] - 2 * chi2[1] + chi2[2]) / (step * step);
  assert_below(fabs(chi2[2] - chi2[0]) / (2 * step), 1e-8 * curvature);
  free(moved);
}

static void check_physics(struct physics physics, struct shape shape) {
  struct setting setting;
  setting_init(&setting, physics, shape);
  const int64_t cells = setting.sample.cells;
  rec_solver *solver = setting_solver(&setting);
  double error = 0;
  assert_ok(rec_check_gradient(solver, &error));
  assert_below(error, 1e-7);

  double *field = solve_field(solver);
  assert_near(rec_report(solver, "chi2"), dense_chi2(&setting.model, field), 1e-11);
  for (int64_t mode = !physics.free_mean; mode < cells; mode += 11) {
    assert_minimum_along(&setting, field, mode);
  }
  double mean = 0;
  for (int64_t i = 0; i < cells; i++) {
    mean += field[i] / (double)cells;
  }
  assert_near(mean, physics.free_mean ? rec_report(solver, "mean") : 0.1, 1e-10);
  double *expected = dense_signal(&setting.model, field);
  double *signal = new_doubles(cells);
  assert_ok(rec_get_grid(solver, "signal", signal, REC_FLOAT64, NULL));
  assert_below(relative_error(signal, expected, cells), 1e-12);

  for (int i = 0; i < 3; i++) {
    assert_ok(rec_set(solver, "backend", i ? "cuda" : "cpu") ||
              rec_set(solver, "precision", i < 2 ? "single" : "double") ||
              rec_set(solver, "tolerance", i < 2 ? "1e-3" : "1e-8"));
    double *again = solve_field(solver);
    assert_below(relative_error(again, field, cells), i < 2 ? 1e-3 : 1e-8);
    free(again);
  }

  /* With next to no noise, simulated data are B f of the truth. */
  assert_ok(
      rec_set_uniform(solver, physics.counts ? "exposure" : "sigma", physics.counts ? 1e9 : 1e-5) ||
      rec_simulate(solver) || rec_get_grid(solver, "truth", field, REC_FLOAT64, NULL) ||
      rec_get_grid(solver, "data", signal, REC_FLOAT64, NULL));
  free(expected);
  expected = dense_observe(&setting.model, field);
  for (int64_t i = 0; i < cells; i++) {
    const double datum = physics.counts ? signal[i] / 1e9 - 1 : signal[i];
    assert_below(setting.sample.mask[i] > 0 ? fabs(datum - expected[i]) : !isnan(datum), 5e-4);
  }
  free(expected);
  free(signal);
  free(field);
  rec_destroy(solver);
  setting_free(&setting);
}

static void check_model(const char *model, bool counts) {
  static const struct shape shapes[] = {{2, {9, 10}}, {3, {5, 3, 6}}};
  for (int i = 0; i < 2 * (counts ? 2 : 3); i++) {
    const bool wedge = i / 2 == 2;
    check_physics((struct physics){model, counts, i / 2 > 0, wedge, !wedge && i % 3 == 0},
                  shapes[i % 2]);
  }
}

TEST(lognormal_with_noise) { check_model("lognormal", false); }
TEST(lognormal_with_counts) { check_model("lognormal", true); }
TEST(reionisation_with_noise) { check_model("21cm", false); }
TEST(reionisation_with_counts) { check_model("21cm", true); }

/* The lognormal model again, in units of `scale`. */
struct own {
  const struct setting *setting;
  double scale, error;
  int calls_left;
};

static rec_status per_cell(void *context, __attribute__((unused)) int64_t first, int64_t count,
                           const double *field, double *signal, double *derivative) {
  struct own *own = context;
  for (int64_t i = 0; i < count; i++) {
    const double density = exp(1.3 * field[i] - 1.69 * own->setting->model.variance / 2);
    signal[i] = own->scale * (density - 1);
    derivative[i] = own->scale * (1.3 + own->error) * density;
  }
  return --own->calls_left == 0 ? REC_SYSTEM_FAILURE : REC_OK;
}

static rec_status forward(void *context, const double *field, double *signal) {
  double unwanted[100];
  return per_cell(context, 0, ((struct own *)context)->setting->sample.cells, field, signal,
                  unwanted);
}

static rec_status adjoint(void *context, const double *field, const double *weights,
                          double *gradient) {
  const int64_t cells = ((struct own *)context)->setting->sample.cells;
  double unwanted[100];
  const rec_status status = per_cell(context, 0, cells, field, unwanted, gradient);
  for (int64_t i = 0; i < cells; i++) {
    gradient[i] *= weights[i];
  }
  return status;
}

TEST(the_callers_own_model_equals_the_built_in_one) {
  for (int i = 0; i < 8; i++) {
    struct setting setting;
    setting_init(&setting, (struct physics){"lognormal", .counts = i % 2, .beam = i / 2 % 2},
                 (struct shape){3, {5, 3, 6}});
    rec_solver *solver = setting_solver(&setting);
    double *exact = solve_field(solver);
    struct own own = {&setting, .scale = i % 2 ? 1 : 1e-30};
    for (int64_t j = 0; j < setting.sample.cells; j++) {
      setting.sample.data[j] *= own.scale;
      setting.sample.sigma[j] *= own.scale;
    }
    assert_ok(i / 4 ? rec_set_model(solver, forward, adjoint, &own)
                    : rec_set_cell_model(solver, per_cell, &own));
    assert_refused(rec_solve(solver), REC_BAD_INPUT, "exclude each other");
    assert_ok(rec_set(solver, "model", NULL) || rec_set(solver, "bias", NULL) ||
              rec_set(solver, "backend", i % 3 ? "cpu" : "cuda"));
    double *field = solve_field(solver);
    assert_below(relative_error(field, exact, setting.sample.cells), 2e-9);

    double error = 0;
    assert_ok(rec_check_gradient(solver, &error));
    own.error = 0.013;
    assert_refused(rec_check_gradient(solver, &error), REC_BAD_INPUT,
                   i / 4 ? "adjoint" : "derivative");
    assert_near(error, 0.01, 0.05);
    own.calls_left = 4;
    assert_refused(rec_solve(solver), REC_SYSTEM_FAILURE,
                   "the model: the caller's function returned status 1");
    assert_int_equal(own.calls_left, 0);
    free(field);
    free(exact);
    rec_destroy(solver);
    setting_free(&setting);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DOUBLE_TEST(lognormal_with_noise),
      DOUBLE_TEST(lognormal_with_counts),
      DOUBLE_TEST(reionisation_with_noise),
      DOUBLE_TEST(reionisation_with_counts),
      DOUBLE_TEST(the_callers_own_model_equals_the_built_in_one),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
