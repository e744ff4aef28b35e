/* The option "auto" in the library: on each back end, from run to run, and within its plan. */
#include "tests/cuda_double/include/cuda_runtime_api.h"
#include "tests/with_double.h"

static const struct shape shape = {2, {30, 36}};
enum { CELLS = 30 * 36 };

/* Tilted, stretched along a diagonal, and not periodic; with a hole. It is noisy, so that the fit's
 * rough solves are too short to magnify rounding. */
static void make_map(double *data) {
  enum { WAVES = 200 };
  seed_random(5);
  for (int cell = 0; cell < CELLS; cell++) {
    data[cell] = 0.3 * (double)(cell % shape.n[1]) + 0.3 * random_normal();
  }
  for (int wave = 0; wave < WAVES; wave++) {
    const double k = exp(random_between(-3, 0));
    const double along = 0.3 * k * random_normal();
    const double across = 0.8 * k * random_normal();
    const double offset = random_between(0, 2 * M_PI);
    for (int cell = 0; cell < CELLS; cell++) {
      const int y = cell / (int)shape.n[1];
      const int x = cell % (int)shape.n[1];
      const double value = 0.03 * cos(along * (x + y) + across * (x - y) + offset);
      data[cell] = hypot(x - 12, y - 14) < 5 ? NAN : data[cell] + value;
    }
  }
}

static rec_solver *automatic_solver(const double *data, const char *const *options) {
  rec_solver *solver = NULL;
  assert_ok(rec_create(&solver, 2, shape.n, (const double[]){30, 36}));
  assert_ok(rec_set_grid(solver, "data", data, REC_FLOAT64, NULL));
  assert_ok(rec_set(solver, "auto", "true"));
  for (; *options; options += 2) {
    assert_ok(rec_set(solver, options[0], options[1]));
  }
  return solver;
}

static void assert_same_run(rec_solver *solver, rec_solver *reference, const double *expected,
                            double share) {
  double *field = solve_field(solver);
  assert_below(relative_error(field, expected, CELLS), share);
  static const char *const names[] = {"sigma", "sigma_error", "validation_rmse",
                                      "validation_cells"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    assert_near(rec_report(solver, names[i]), rec_report(reference, names[i]), 10 * share);
  }
  assert_string_equal(rec_report_text(solver, "pad"), rec_report_text(reference, "pad"));
  free(field);
}

TEST(every_back_end_chooses_alike) {
  double data[CELLS];
  make_map(data);
  rec_solver *reference =
      automatic_solver(data, OPTIONS("validate", "true", "tolerance", "1e-5", "threads", "1"));
  double *expected = solve_field(reference);
  assert_near(rec_report(reference, "sigma"), 0.3, 0.15);
  assert_string_equal(rec_report_text(reference, "trend"), "1");
  assert_below(0.2, fabs(rec_column(reference, "anisotropy", &(int64_t){0})[1]));
  assert_same_run(reference, reference, expected, 0);

  rec_solver *solver =
      automatic_solver(data, OPTIONS("validate", "true", "tolerance", "1e-5", "threads", "3"));
  assert_same_run(solver, reference, expected, 0);
  assert_ok(rec_set(solver, "fft", "fftw"));
  assert_same_run(solver, reference, expected, 1e-4);

  void *grid = on_device(data, sizeof data);
  assert_ok(rec_set_device_grid(solver, "data", grid, REC_FLOAT64, NULL));
  assert_ok(rec_plan(solver, &(int64_t){0}));
  assert_ok(
      rec_set_number(solver, "max-device-memory", (double)rec_plan_device(solver)->least_bytes));
  assert_same_run(solver, reference, expected, 1e-4);
  assert_below(0, rec_report(solver, "streamed_bytes"));

  rec_destroy(solver);
  RUNTIME(cudaFree)(grid);
  rec_destroy(reference);
  free(expected);
}

TEST(nothing_that_was_chosen_outlasts_the_option) {
  double data[CELLS];
  make_map(data);
  rec_solver *used = automatic_solver(data, OPTIONS("samples", "0"));
  free(solve_field(used));
  rec_solver *fresh = automatic_solver(data, OPTIONS("auto", "false"));
  assert_ok(rec_set(used, "auto", NULL));
  assert_string_equal(rec_get(used, "pad"), "0");
  assert_refused(rec_solve(used), REC_BAD_INPUT, "there is no noise");
  double *fields[2];
  for (int i = 0; i < 2; i++) {
    rec_solver *solver = i ? used : fresh;
    assert_ok(rec_set_sigma_auto(solver) || rec_set_uniform(solver, "sigma", 1) ||
              rec_set_power_law(solver, 1, -2));
    fields[i] = solve_field(solver);
    assert_true(isnan(rec_report(solver, "sigma")));
    rec_destroy(solver);
  }
  assert_memory_equal(fields[0], fields[1], sizeof data);
  free(fields[0]);
  free(fields[1]);
}

TEST(the_plan_is_for_the_most_padding_and_the_solve_checks_its_own) {
  double data[CELLS];
  make_map(data);
  for (int cell = 0; cell < CELLS; cell++) {
    data[cell] += 0.02 * cell; /* a tilt along the other axis, whose jump never fades */
  }
  rec_solver *solver = automatic_solver(data, OPTIONS("validate", "true"));
  int64_t bytes = 0;
  assert_ok(rec_plan(solver, &bytes));
  assert_ok(rec_solve(solver));
  assert_near(rec_report(solver, "planned_bytes"), (double)bytes, 0.001);
  assert_ok(rec_set_number(solver, "max-memory", 0.99 * (double)bytes));
  assert_refused(rec_solve(solver), REC_NO_MEMORY, "--max-memory");

  for (int cell = 0; cell < CELLS; cell++) {
    data[cell] = random_normal() + sin(2 * M_PI * cell / (double)shape.n[1]);
  }
  assert_refused(rec_plan(solver, &bytes), REC_NO_MEMORY, "--max-memory");
  assert_ok(rec_solve(solver));
  assert_string_equal(rec_report_text(solver, "pad"), "0,0");
  rec_destroy(solver);
}

static int cancel_in_phase(void *phase, const rec_progress *progress) {
  return progress->phase == *(rec_phase *)phase;
}

TEST(a_cancelled_fit_or_validation_reports_no_numbers) {
  double data[CELLS];
  make_map(data);
  rec_solver *solver = automatic_solver(data, OPTIONS("validate", "true"));
  rec_phase phase = REC_PHASE_FIT;
  assert_ok(rec_set_progress(solver, cancel_in_phase, &phase));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "cancelled");
  assert_true(isnan(rec_report(solver, "sigma_error")));
  phase = REC_PHASE_VALIDATE;
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "cancelled");
  assert_below(0, rec_report(solver, "sigma_error"));
  assert_true(isnan(rec_report(solver, "validation_coverage")));
  rec_destroy(solver);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DOUBLE_TEST(every_back_end_chooses_alike),
      cmocka_unit_test(nothing_that_was_chosen_outlasts_the_option),
      cmocka_unit_test(the_plan_is_for_the_most_padding_and_the_solve_checks_its_own),
      cmocka_unit_test(a_cancelled_fit_or_validation_reports_no_numbers),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
