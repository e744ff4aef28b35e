/* Runs that only seem to have converged. test_properties.c searches for more. */
#include "tests/dense_model.h"

/* A lognormal field on a lattice of cells, with counts or with noise. */
struct survey {
  struct sample sample;
  struct dense_model model;
};

static rec_solver *survey_init(struct survey *survey, bool counts, double noise, int64_t spacing) {
  struct sample *sample = &survey->sample;
  *survey = (struct survey){sample_create((struct shape){2, {12, 12}}),
                            {sample, DENSE_LOGNORMAL, .has_counts = counts}};
  sample->bias = 1;
  sample->amplitude = 1;
  dense_model_build(&survey->model);
  double *truth = dense_draw(&survey->model, prior_eigenvalue);
  double *clean = dense_observe(&survey->model, truth);
  for (int64_t i = 0; i < sample->cells; i++) {
    sample->mask[i] = i / 12 % spacing == 0 && i % spacing == 0;
    sample->sigma[i] = noise;
    sample->data[i] = counts ? round(noise * (1 + clean[i])) : clean[i] + noise * random_normal();
  }
  free(truth);
  free(clean);
  rec_solver *solver = sample_solver(sample, OPTIONS("model", "lognormal"));
  assert_ok(rec_set_grid(solver, counts ? "exposure" : "sigma", sample->sigma, REC_FLOAT64, NULL));
  return solver;
}

static void survey_free(struct survey *survey, rec_solver *solver) {
  rec_destroy(solver);
  dense_model_free(&survey->model);
  sample_free(&survey->sample);
}

static void assert_at_a_minimum(const struct survey *survey, rec_solver *solver) {
  double *field = solve_field(solver);
  double *exact = dense_minimum(&survey->model, field);
  assert_non_null(exact);
  assert_below(relative_error(field, exact, survey->sample.cells), 1e-3);
  free(field);
  free(exact);
}

TEST(small_steps_on_sparse_deep_counts_are_no_convergence) {
  struct survey survey;
  rec_solver *solver = survey_init(&survey, true, 1e6, 4);
  assert_at_a_minimum(&survey, solver);
  assert_ok(rec_set(solver, "method", "lbfgs") || rec_set(solver, "max-iterations", "2"));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "--max-iterations");
  assert_below(1e-3, rec_report(solver, "estimated_error"));
  assert_ok(rec_set(solver, "max-iterations", "30"));
  assert_at_a_minimum(&survey, solver);
  survey_free(&survey, solver);
}

/* On deep data the gradient is large beside the steps, so the estimate rests on its floor. */
TEST(no_estimate_is_under_its_share_of_the_bound) {
  static const struct {
    const char *model, *method;
    bool counts;
    double noise, share;
  } runs[] = {{"linear", "cg", false, 1e-3, 0.05},
              {"linear", "lbfgs", false, 1e-2, 1},
              {"lognormal", "auto", true, 1e3, 0.05},
              {"lognormal", "lbfgs", true, 1e3, 1},
              {"lognormal", "lbfgs", false, 3e-2, 10}};
  for (int i = 0; i < COUNT_OF(runs); i++) {
    struct survey survey;
    rec_solver *solver = survey_init(&survey, runs[i].counts, runs[i].noise, 1);
    assert_ok(rec_set(solver, "model", runs[i].model) || rec_set(solver, "mean", "0") ||
              rec_set(solver, "method", runs[i].method) || rec_solve(solver));
    const double strongest_mode = prior_eigenvalue(&survey.sample, 1);
    const double bound = sqrt(rec_report(solver, "gap") * strongest_mode / 144);
    const double distance = rec_report(solver, "estimated_error") * rec_report(solver, "field_rms");
    assert_below(runs[i].share * bound, distance * (1 + 1e-9));
    survey_free(&survey, solver);
  }
}

/* The worst start: a bump on the few observed cells, which the free mean takes out of the data. The
 * gradient is then that of the bump, while the mean is wrong in every cell. */
TEST(the_bound_allows_for_a_free_mean) {
  struct sample sample = sample_create((struct shape){2, {12, 12}});
  sample.index = 0;
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.mask[i] = i < 4;
    sample.sigma[i] = 0.01;
  }
  double *exact = dense_solve(&sample, NAN, &(double){0});
  double *initial = new_doubles(sample.cells);
  for (int64_t i = 0; i < sample.cells; i++) {
    initial[i] = exact[i] + 1e-4 * (sample.mask[i] - 1);
  }
  rec_solver *solver = sample_solver(&sample, OPTIONS("tolerance", "0.1"));
  assert_ok(rec_set_grid(solver, "initial", initial, REC_FLOAT64, NULL));
  double *field = solve_field(solver);
  assert_int_equal(rec_report(solver, "iterations"), 0);
  const double error = relative_error(field, exact, sample.cells);
  assert_below(error, rec_report(solver, "estimated_error"));
  assert_below(rec_report(solver, "estimated_error"), 1.1 * error);
  rec_destroy(solver);
  free(field);
  free(initial);
  free(exact);
  sample_free(&sample);
}

TEST(a_gradient_lost_in_rounding_asks_for_double_precision) {
  struct survey survey;
  rec_solver *solver = survey_init(&survey, false, 1e-4, 1);
  assert_ok(rec_set(solver, "precision", "single"));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "use --precision double");
  assert_int_equal(rec_stop_reason(solver), REC_STOP_PRECISION_FLOOR);
  assert_ok(rec_set(solver, "precision", "double"));
  assert_at_a_minimum(&survey, solver);
  survey_free(&survey, solver);
}

/* Two equal, bright neighbours under a wide beam. The symmetric field has a peak in each, but one
 * higher peak costs less. */
TEST(symmetric_data_do_not_end_on_a_saddle) {
  struct survey survey;
  struct sample *sample = &survey.sample;
  rec_solver *solver = survey_init(&survey, false, 1, 12);
  sample->mask[1] = 1;
  sample->data[0] = sample->data[1] = 40;
  sample->index = 0;
  sample->beam[0] = sample->beam[1] = 6;
  dense_model_free(&survey.model);
  dense_model_build(&survey.model);
  assert_ok(rec_set(solver, "beam", "6") || rec_set_power_law(solver, 1, 0));
  assert_at_a_minimum(&survey, solver);
  survey_free(&survey, solver);
}

static rec_status square(__attribute__((unused)) void *context,
                         __attribute__((unused)) int64_t first, int64_t count, const double *field,
                         double *signal, double *derivative) {
  for (int64_t i = 0; i < count; i++) {
    signal[i] = field[i] * field[i];
    derivative[i] = 2 * field[i];
  }
  return REC_OK;
}

/* One that underflows, one that all but does, one that is saturated, and one on a saddle. */
TEST(a_model_that_is_flat_at_the_start_has_not_converged) {
  struct survey survey;
  rec_solver *solver = survey_init(&survey, false, 0.1, 1);
  for (int i = 0; i < 2; i++) {
    assert_ok(rec_set_power_law(solver, i ? 100 : 1e5, 0));
    assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "check the size of the spectrum");
    assert_int_equal(rec_stop_reason(solver), REC_STOP_FAILED);
    assert_holds(rec_note(solver, 0), "the prior's rms times the bias is");
  }
  assert_ok(rec_set_power_law(solver, 0.01, -2) || rec_set(solver, "model", "21cm") ||
            rec_set(solver, "param", "z=1,a=5"));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "21cm model is flat");
  assert_ok(rec_set(solver, "model", NULL) || rec_set(solver, "param", NULL) ||
            rec_set_uniform(solver, "sigma", 100) || rec_set_cell_model(solver, square, NULL));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "start elsewhere with --initial");
  survey_free(&survey, solver);
}

/* The mean falls for ever, and its gradient with it. */
TEST(a_free_mean_without_a_count_has_no_minimum) {
  struct survey survey;
  rec_solver *solver = survey_init(&survey, true, 1e-3, 2);
  assert_ok(rec_set(solver, "mean", "free") || rec_set(solver, "max-iterations", "2000"));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "give --mean a value");
  survey_free(&survey, solver);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(small_steps_on_sparse_deep_counts_are_no_convergence),
      cmocka_unit_test(no_estimate_is_under_its_share_of_the_bound),
      cmocka_unit_test(the_bound_allows_for_a_free_mean),
      cmocka_unit_test(a_gradient_lost_in_rounding_asks_for_double_precision),
      cmocka_unit_test(symmetric_data_do_not_end_on_a_saddle),
      cmocka_unit_test(a_model_that_is_flat_at_the_start_has_not_converged),
      cmocka_unit_test(a_free_mean_without_a_count_has_no_minimum)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
