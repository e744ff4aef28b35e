/* Hard nonlinear problems: overflow, walls, many minima; and the counts under them. */
#include "base/random.h"
#include "base/text.h"
#include "tests/sandbox.h"

TEST(counts_follow_the_poisson_distribution) {
  enum { DRAWS = 200000, BINS = 400 };
  static const double means[] = {0.2, 9.9, 10, 37.5, 250};
  for (int m = 0; m < COUNT_OF(means); m++) {
    double seen[BINS] = {0};
    for (int i = 0; i < DRAWS; i++) {
      seen[(int)fmin(random_count(3, i, means[m]), BINS - 1)]++;
    }
    double chi2 = 0;
    double bins = 0;
    for (int k = 0; k < BINS; k++) {
      const double expected = DRAWS * exp(k * log(means[m]) - means[m] - lgamma(k + 1));
      chi2 += expected > 10 ? pow(seen[k] - expected, 2) / expected : 0;
      bins += expected > 10;
    }
    assert_below(chi2, bins + 4 * sqrt(2 * bins));
  }
}

/* The truth's chi2 is near 2 for each cell, and that of a poor minimum 10 or more. */
TEST(reionisation_converges_to_a_good_minimum_by_default) {
  for (int i = 0; i < 2; i++) {
    char words[256] = "";
    append(words, sizeof words,
           "simulate --shape 64x64 --box 200 --power-law 0.105,-2 --model 21cm --param z=7 --sigma "
           "%s --output a.h5 --json",
           i ? "2" : "0.1");
    assert_near(json_number(run_ok(words).out, "prior_rms"), 0.25, 0.05);
    const struct run run = run_ok("--input a.h5 --model 21cm --param z=7 --param zbar=7 --json");
    assert_below(json_number(run.out, "chi2_per_observed"), 1.4);
    assert_holds(run.err, "local minimum");
    assert_text_attribute("a.rec.h5", "options", "param", "z=7,zbar=7");
  }
  /* Stopped during the continuation, it reports the real chi2, which the slack had hidden. */
  const struct run run =
      run_program("--input a.h5 --model 21cm --param z=7 --max-iterations 3 --json");
  assert_int_equal(run.status, 3);
  double *history = get_dataset("a.rec.h5", "history", 3);
  assert_below(history[2], json_number(run.out, "chi2"));
  free(history);
}

TEST(counts_need_no_flags) {
  run_ok("simulate --shape 24x20x22 --box 100 --power-law 100,-2 --exposure 5 --holes 0.2 --output "
         "c.h5");
  const struct run run = run_ok("--input c.h5 --json");
  assert_holds(run.out, "\"model\": \"lognormal\"");
  assert_holds(run.out, "\"convex\": true");
  assert_below(json_number(run.out, "truth_error"), 0.65);
  free(get_dataset("c.rec.h5", "signal", (int64_t)24 * 20 * 22));
  const struct run warm =
      run_ok("--input c.h5 --initial c.rec.h5 --output d.h5 --tolerance 0.02 --json");
  assert_below(json_number(warm.out, "iterations"), json_number(run.out, "iterations") / 2);
  const struct run plan = run_ok("plan --shape 256x256x256 --likelihood poisson --json");
  assert_near(json_number(plan.out, "host_bytes") / (1 << 24), 80, 0.01);
}

struct wall {
  double place;
  int hits;
};

static rec_status walled(void *context, __attribute__((unused)) int64_t first, int64_t count,
                         const double *field, double *signal, double *derivative) {
  struct wall *wall = context;
  for (int64_t i = 0; i < count; i++) {
    signal[i] = field[i] < wall->place ? exp(field[i]) : NAN;
    derivative[i] = signal[i];
    wall->hits += field[i] >= wall->place;
  }
  return REC_OK;
}

TEST(a_trial_that_is_not_finite_backtracks_or_keeps_the_last_field) {
  struct sample sample = sample_create((struct shape){2, {12, 15}});
  sample.bias = 1;
  struct wall wall = {INFINITY, 0};
  rec_solver *solver = sample_solver(&sample, OPTIONS("tolerance", "1e-7"));
  assert_ok(rec_set_cell_model(solver, walled, &wall));
  double *exact = solve_field(solver);
  wall.place = 0;
  for (int64_t i = 0; i < sample.cells; i++) {
    wall.place = fmax(wall.place, exact[i] + 0.1);
  }
  double *field = solve_field(solver);
  assert_true(wall.hits > 0);
  assert_below(relative_error(field, exact, sample.cells), 2e-7);

  wall.place = 1; /* short of the minimum */
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "NaN at every step");
  assert_int_equal(rec_stop_reason(solver), REC_STOP_FAILED);
  assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
  for (int64_t i = 0; i < sample.cells; i++) {
    assert_below(sample.mask[i] * field[i], 1);
  }
  assert_true(rec_report(solver, "iterations") > 0 && isfinite(rec_report(solver, "chi2")));

  wall.place = -1;
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "at the start");
  rec_destroy(solver);
  free(field);
  free(exact);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(counts_follow_the_poisson_distribution),
      cmocka_unit_test(reionisation_converges_to_a_good_minimum_by_default),
      cmocka_unit_test(counts_need_no_flags),
      cmocka_unit_test(a_trial_that_is_not_finite_backtracks_or_keeps_the_last_field),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
