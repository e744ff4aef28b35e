/* Spectra of maps with few observed cells, where the mask couples the bands. */
#include "tests/sandbox.h"

#include <limits.h>
#include <stdio.h>

static rec_solver *simulated(struct sample *sample, int64_t side, double share, int seed) {
  *sample = sample_create((struct shape){2, {side, side}});
  sample->index = -3;
  for (int64_t i = 0; i < sample->cells; i++) {
    sample->mask[i] = random_between(0, 1) < share;
  }
  rec_solver *solver = sample_solver(sample, NULL);
  assert_ok(rec_set_number(solver, "seed", seed) || rec_simulate(solver) ||
            rec_get_grid(solver, "data", sample->data, REC_FLOAT64, NULL) ||
            rec_set_power_auto(solver));
  return solver;
}

/* Large enough to have few probes, and so the most scatter from them. */
TEST(a_sparse_map_settles_in_a_few_rounds_with_errors_that_cover_the_truth) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* it is slow, and the tests below take the same paths */
#endif
  struct sample sample;
  rec_solver *solver = simulated(&sample, 480, 0.005, 1);
  assert_ok(rec_solve(solver));
  assert_below(rec_report(solver, "fit_rounds"), 12);
  int64_t rows = 0;
  const double *k = rec_column(solver, "power_k", &rows);
  const double *power = rec_column(solver, "power", &rows);
  const double *error = rec_column(solver, "power_error", &rows);
  assert_below(error[1], power[1] / 3);
  for (int64_t i = 0; i < rows; i++) {
    const double miss = log(power[i] / sample.amplitude / pow(k[i], sample.index));
    assert_below(fabs(miss), 3 * error[i] / power[i]);
  }
  rec_destroy(solver);
  sample_free(&sample);
}

static int cancel_when_tired(void *patience, const rec_progress *progress) {
  return progress->phase == REC_PHASE_FIT && --*(int *)patience == 0;
}

/* The first turns to mocks, and the second has so few probes that its nodes share solves. */
TEST(such_fits_resume_bit_for_bit) {
  for (int i = 0; i < 2; i++) {
    struct sample sample;
    rec_solver *solver = simulated(&sample, i ? 512 : 40, i ? 2 : 0.1, 1);
    assert_ok(rec_set(solver, "fit", "noise") || rec_set(solver, "warm-start", "false"));
    int patience = INT_MAX;
    assert_ok(rec_set_progress(solver, cancel_when_tired, &patience));
    double *whole = solve_field(solver);
    const int period = patience = (INT_MAX - patience) / 23 + 1;
    int attempts = 1;
    remove("state");
    assert_ok(rec_set(solver, "checkpoint", "state") || rec_set(solver, "resume", "true"));
    for (; rec_solve(solver) != REC_OK; attempts++, patience = period) {
      assert_holds(rec_error(), "cancelled");
      assert_below(attempts, 40);
    }
    assert_below(15, attempts);
    double *resumed = new_doubles(sample.cells);
    assert_ok(rec_get_grid(solver, "field", resumed, REC_FLOAT64, NULL));
    assert_below(relative_error(resumed, whole, sample.cells), 0);
    rec_destroy(solver);
    free(whole);
    free(resumed);
    sample_free(&sample);
  }
}

/* So quiet that the solve after the fit needs double. */
TEST(a_run_that_turns_to_double_keeps_its_fit) {
  struct sample sample = sample_create((struct shape){2, {48, 40}});
  double bias[2];
  double rounds[2];
  for (int i = 0; i < 2; i++) {
    rec_solver *solver = sample_solver(&sample, OPTIONS("precision", i ? "mixed" : "double"));
    assert_ok(rec_set_uniform(solver, "sigma", 1e-3) || (i == 0 && rec_simulate(solver)) ||
              (i == 0 && rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL)) ||
              rec_set(solver, "bias", "-4") || rec_set(solver, "fit", "bias") ||
              rec_set(solver, "tolerance", "1e-5") || rec_solve(solver));
    assert_string_equal(rec_report_text(solver, "precision"), "double");
    bias[i] = rec_report(solver, "bias");
    rounds[i] = rec_report(solver, "fit_rounds");
    rec_destroy(solver);
  }
  assert_near(bias[1], bias[0], 1e-3);
  assert_true(rounds[1] == rounds[0] + 1);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_sparse_map_settles_in_a_few_rounds_with_errors_that_cover_the_truth),
      cmocka_unit_test(such_fits_resume_bit_for_bit),
      cmocka_unit_test(a_run_that_turns_to_double_keeps_its_fit),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
