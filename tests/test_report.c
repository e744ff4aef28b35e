/* What a run reports about the field that it returns, against the definitions written out. */
#include "tests/dense_model.h"

static const struct setting {
  enum dense_kind kind;
  bool has_counts, has_beam, has_free_mean;
  const char *method;
} settings[] = {
    {DENSE_LINEAR, false, true, true, "cg"},      {DENSE_LINEAR, false, false, false, "cg"},
    {DENSE_LINEAR, false, true, true, "lbfgs"},   {DENSE_LOGNORMAL, true, false, false, "auto"},
    {DENSE_LOGNORMAL, true, true, true, "lbfgs"}, {DENSE_LOGNORMAL, false, true, false, "lbfgs"}};

static rec_solver *solver_for(const struct setting *setting, struct sample *sample,
                              struct dense_model *model) {
  *sample = sample_create((struct shape){2, {10, 9}});
  *model = (struct dense_model){sample, setting->kind, setting->has_counts,
                                .mean = setting->has_free_mean ? NAN : 0};
  sample->amplitude = 0.1;
  sample->beam[0] = sample->beam[1] = setting->has_beam ? 1.5 : 0;
  dense_model_build(model);
  for (int64_t i = 0; i < sample->cells; i++) {
    sample->data[i] = setting->has_counts ? round(fabs(sample->data[i])) : sample->data[i] / 5;
    sample->sigma[i] *= setting->has_counts ? 10 : 0.3;
  }
  rec_solver *solver = sample_solver(
      sample, OPTIONS("model", setting->kind == DENSE_LINEAR ? "linear" : "lognormal", "method",
                      setting->method, "mean", setting->has_free_mean ? "free" : "0"));
  assert_ok(rec_set_grid(solver, setting->has_counts ? "exposure" : "sigma", sample->sigma,
                         REC_FLOAT64, NULL));
  return solver;
}

static void for_each_setting(void (*check)(const struct dense_model *model, rec_solver *solver)) {
  for (int i = 0; i < COUNT_OF(settings); i++) {
    struct sample sample;
    struct dense_model model;
    rec_solver *solver = solver_for(&settings[i], &sample, &model);
    check(&model, solver);
    rec_destroy(solver);
    dense_model_free(&model);
    sample_free(&sample);
  }
}

static void check_early_stops(const struct dense_model *model, rec_solver *solver) {
  double *field = solve_field(solver);
  double *exact = dense_minimum(model, field);
  assert_non_null(exact);
  const double least_chi2 = dense_chi2(model, exact);
  for (int iterations = 1; iterations <= 2; iterations++) {
    assert_ok(rec_set_number(solver, "max-iterations", iterations));
    assert_int_equal(rec_solve(solver), REC_STOPPED_EARLY);
    assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
    assert_near(rec_report(solver, "chi2"), dense_chi2(model, field), 1e-9);
    if (rec_report(solver, "convex") > 0) {
      assert_below(rec_report(solver, "chi2") - least_chi2, rec_report(solver, "gap"));
    }
  }
  free(field);
  free(exact);
}

TEST(chi2_is_the_fields_and_the_gap_bounds_its_excess) { for_each_setting(check_early_stops); }

static void check_residuals(const struct dense_model *model, rec_solver *solver) {
  const struct sample *sample = model->sample;
  assert_ok(rec_set(solver, "diagnostics", "true"));
  double *field = solve_field(solver);
  double *clean = dense_observe(model, field);
  double *residual = new_doubles(sample->cells);
  assert_ok(rec_get_grid(solver, "residual", residual, REC_FLOAT64, NULL));
  for (int64_t i = 0; i < sample->cells; i++) {
    const double mean = model->has_counts ? sample->sigma[i] * (1 + clean[i]) : clean[i];
    const double scatter = model->has_counts ? sqrt(mean) : sample->sigma[i];
    assert_true(sample->mask[i] > 0 ? fabs(residual[i] - (sample->data[i] - mean) / scatter) < 1e-9
                                    : isnan(residual[i]));
  }
  free(field);
  free(clean);
  free(residual);
}

TEST(a_residual_is_in_units_of_its_noise) { for_each_setting(check_residuals); }

/* The variance of a count is taken to be the count. */
static void check_sizes(const struct dense_model *model, rec_solver *solver) {
  const struct sample *sample = model->sample;
  struct {
    double cells, data, squares, noise;
  } sum = {0};
  for (int64_t i = 0; i < sample->cells; i++) {
    sum.cells += sample->mask[i];
    sum.data += sample->mask[i] * sample->data[i];
    sum.squares += sample->mask[i] * pow(sample->data[i], 2);
    sum.noise += sample->mask[i] * (model->has_counts ? sample->data[i] : pow(sample->sigma[i], 2));
  }
  assert_ok(rec_solve(solver));
  assert_near(rec_report(solver, "data_rms"),
              sqrt(sum.squares / sum.cells - pow(sum.data / sum.cells, 2)), 1e-9);
  assert_near(rec_report(solver, "noise_rms"), sqrt(sum.noise / sum.cells), 1e-9);
}

TEST(the_rms_of_the_data_and_the_noise_are_over_observed_cells) { for_each_setting(check_sizes); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(chi2_is_the_fields_and_the_gap_bounds_its_excess),
      cmocka_unit_test(a_residual_is_in_units_of_its_noise),
      cmocka_unit_test(the_rms_of_the_data_and_the_noise_are_over_observed_cells)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
