/* Starting and stopping: warm starts, initial fields, stop reasons and the report. */
#include "tests/support.h"

static const char *const methods[] = {"cg", "lbfgs"};
static const struct shape medium = {2, {40, 54}};

/* Returns the iterations taken, having checked the field against a fresh, tight solve. */
static double solve_and_check(rec_solver *solver, const struct sample *sample) {
  double *exact =
      solve_sample(sample, OPTIONS("tolerance", "1e-9", "mean", rec_get(solver, "mean")));
  double *field = solve_field(solver);
  assert_below(relative_error(field, exact, sample->cells), 1e-3);
  free(exact);
  free(field);
  return rec_report(solver, "iterations");
}

TEST(a_warm_start_saves_iterations_after_a_small_change) {
  for (int i = 0; i < 4; i++) {
    struct sample sample = sample_create(medium);
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("method", methods[i % 2], "mean", i / 2 ? "0" : "free"));
    solve_and_check(solver, &sample);
    for (int64_t j = 0; j < sample.cells; j++) {
      sample.data[j] *= 1 + 0.01 * next_random();
    }
    assert_ok(rec_set(solver, "warm-start", "true"));
    const double warm = solve_and_check(solver, &sample);
    assert_ok(rec_set(solver, "warm-start", "false"));
    assert_below(warm, 0.8 * solve_and_check(solver, &sample));
    rec_destroy(solver);
    sample_free(&sample);
  }
}

TEST(a_warm_start_follows_any_change_of_the_problem) {
  for (int m = 0; m < COUNT_OF(methods); m++) {
    struct sample sample = sample_create(medium);
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("method", methods[m], "warm-start", "true"));
    solve_and_check(solver, &sample);
    for (int64_t i = 0; i < 300; i++) {
      sample.mask[i] = 1 - sample.mask[i];
    }
    solve_and_check(solver, &sample);
    sample.amplitude *= 30;
    assert_ok(rec_set_power_law(solver, sample.amplitude, sample.index));
    solve_and_check(solver, &sample);
    sample.bias = 0.4;
    assert_ok(rec_set_number(solver, "bias", sample.bias));
    solve_and_check(solver, &sample);
    for (int width = 1; width <= 2; width++) {
      sample.beam[0] = sample.beam[1] = width;
      assert_ok(rec_set_number(solver, "beam", width));
      solve_and_check(solver, &sample);
    }
    assert_ok(rec_set(solver, "mean", "2"));
    solve_and_check(solver, &sample);
    rec_destroy(solver);
    sample_free(&sample);
  }
}

TEST(an_initial_field_selects_lbfgs_and_saves_iterations) {
  struct sample sample = sample_create(medium);
  rec_solver *solver = sample_solver(&sample, OPTIONS("method", "lbfgs"));
  const double cold = solve_and_check(solver, &sample);
  double *start = solve_sample(&sample, OPTIONS("tolerance", "1e-5"));
  assert_ok(rec_set_grid(solver, "initial", start, REC_FLOAT64, NULL));
  assert_ok(rec_set(solver, "method", "auto"));
  assert_below(solve_and_check(solver, &sample), cold / 2);
  assert_string_equal(rec_report_text(solver, "method"), "lbfgs");

  start[55] = NAN;
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "initial holds nan at [1, 1]");
  assert_ok(rec_set(solver, "method", "cg"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "--method lbfgs");
  rec_destroy(solver);
  free(start);
  sample_free(&sample);
}

static int cancel_at_second(void *context, const rec_progress *progress) {
  int64_t *calls = context;
  assert_int_equal(progress->iteration, ++*calls);
  return progress->iteration == 2;
}

TEST(a_cancelled_solve_keeps_the_field_that_a_limit_gives) {
  struct sample sample = sample_create(medium);
  double *limited = new_doubles(sample.cells);
  double *cancelled = new_doubles(sample.cells);
  for (int m = 0; m < COUNT_OF(methods); m++) {
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("method", methods[m], "max-iterations", "2"));
    assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "--max-iterations");
    assert_int_equal(rec_stop_reason(solver), REC_STOP_ITERATION_LIMIT);
    assert_ok(rec_get_grid(solver, "field", limited, REC_FLOAT64, NULL));

    int64_t calls = 0;
    assert_ok(rec_set(solver, "max-iterations", NULL));
    assert_ok(rec_set_progress(solver, cancel_at_second, &calls));
    assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "cancelled after 2");
    assert_int_equal(rec_stop_reason(solver), REC_STOP_CANCELLED);
    assert_int_equal(rec_report(solver, "converged"), 0);
    assert_ok(rec_get_grid(solver, "field", cancelled, REC_FLOAT64, NULL));
    assert_memory_equal(cancelled, limited, sizeof(double) * (size_t)sample.cells);
    rec_destroy(solver);
  }
  free(limited);
  free(cancelled);
  sample_free(&sample);
}

TEST(a_tolerance_below_rounding_stops_at_the_floor) {
  struct sample sample = sample_create(medium);
  double *exact = solve_sample(&sample, OPTIONS("tolerance", "1e-10"));
  double *field = new_doubles(sample.cells);
  for (int i = 0; i < 4; i++) {
    const bool single = i < 2;
    rec_solver *solver = sample_solver(&sample, OPTIONS("method", methods[i % 2], "precision",
                                                        single ? "single" : "double", "tolerance",
                                                        single ? "1e-8" : "1e-17"));
    assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "rounding");
    assert_int_equal(rec_stop_reason(solver), REC_STOP_PRECISION_FLOOR);
    assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
    assert_below(relative_error(field, exact, sample.cells), single ? 1e-4 : 1e-10);
    rec_destroy(solver);
  }
  free(exact);
  free(field);
  sample_free(&sample);
}

TEST(an_overflow_is_a_failure_and_the_solver_recovers) {
  struct sample sample = sample_create(medium);
  rec_solver *solver = sample_solver(
      &sample, OPTIONS("method", "lbfgs", "precision", "single", "warm-start", "true"));
  double *huge = new_doubles(sample.cells);
  for (int64_t i = 0; i < sample.cells; i++) {
    huge[i] = 1e15 * sample.data[i];
  }
  assert_ok(rec_set_grid(solver, "data", huge, REC_FLOAT64, NULL));
  assert_ok(rec_set_uniform(solver, "sigma", 1e-12));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "overflowed");
  assert_int_equal(rec_stop_reason(solver), REC_STOP_FAILED);

  assert_ok(rec_set_grid(solver, "data", sample.data, REC_FLOAT64, NULL));
  assert_ok(rec_set_grid(solver, "sigma", sample.sigma, REC_FLOAT64, NULL));
  solve_and_check(solver, &sample);
  rec_destroy(solver);
  free(huge);
  sample_free(&sample);
}

TEST(chi2_is_near_one_for_consistent_inputs_and_else_noted) {
  struct sample sample = sample_create((struct shape){2, {100, 120}});
  rec_solver *solver = sample_solver(&sample, NULL);
  double *truth = new_doubles(sample.cells);
  assert_ok(rec_set_uniform(solver, "sigma", 2));
  assert_ok(rec_simulate(solver));
  assert_ok(rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL));
  assert_ok(rec_get_grid(solver, "truth", truth, REC_FLOAT64, NULL));
  assert_ok(rec_set_grid(solver, "truth", truth, REC_FLOAT64, NULL));
  double *field = solve_field(solver);
  assert_near(rec_report(solver, "chi2_per_observed"), 1, 0.06);
  assert_near(rec_report(solver, "noise_rms"), 2, 1e-12);
  assert_near(rec_report(solver, "truth_error"), relative_error(field, truth, sample.cells), 1e-9);
  assert_null(rec_note(solver, 0));

  assert_ok(rec_set_uniform(solver, "variance", 1));
  assert_ok(rec_solve(solver));
  assert_holds(rec_note(solver, 0), "noise that is too small");
  assert_ok(rec_set_uniform(solver, "sigma", 4));
  assert_ok(rec_solve(solver));
  assert_holds(rec_note(solver, 0), "noise that is too large");
  rec_destroy(solver);
  free(field);
  free(truth);
  sample_free(&sample);
}

TEST(a_warm_start_outlasts_what_changes_nothing) {
  struct sample sample = sample_create(medium);
  rec_solver *solver = sample_solver(&sample, OPTIONS("method", "lbfgs", "warm-start", "true"));
  assert_true(solve_and_check(solver, &sample) > 1);
  assert_ok(rec_set(solver, "history", "2"));
  assert_refused(rec_check_gradient(solver, &(double){0}), REC_BAD_INPUT, "no adjoint");
  assert_int_equal(solve_and_check(solver, &sample), 0);
  rec_destroy(solver);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_warm_start_saves_iterations_after_a_small_change),
      cmocka_unit_test(a_warm_start_follows_any_change_of_the_problem),
      cmocka_unit_test(an_initial_field_selects_lbfgs_and_saves_iterations),
      cmocka_unit_test(a_cancelled_solve_keeps_the_field_that_a_limit_gives),
      cmocka_unit_test(a_tolerance_below_rounding_stops_at_the_floor),
      cmocka_unit_test(an_overflow_is_a_failure_and_the_solver_recovers),
      cmocka_unit_test(a_warm_start_outlasts_what_changes_nothing),
      cmocka_unit_test(chi2_is_near_one_for_consistent_inputs_and_else_noted),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
