/* The linear model with instruments, correlated noise, padding and anisotropic priors. */
#include "tests/with_double.h"

static const struct shape shapes[] = {{2, {9, 12}}, {3, {5, 4, 7}}, {3, {6, 1, 6}}};
static const char *const methods[] = {"cg", "lbfgs"};

/* By both methods, both precisions and both back ends. */
static void assert_dense(const struct sample *sample, rec_solver *solver, double mean,
                         int method_count) {
  double chi2 = 0;
  double *exact = dense_solve(sample, mean, &chi2);
  for (int i = 0; i < 4 * method_count; i++) {
    assert_ok(rec_set(solver, "method", methods[i / 4]) ||
              rec_set(solver, "precision", i % 2 ? "single" : "double") ||
              rec_set(solver, "tolerance", i % 2 ? "1e-3" : "1e-9") ||
              rec_set(solver, "backend", i / 2 % 2 ? "cuda" : "cpu"));
    double *field = solve_field(solver);
    assert_below(relative_error(field, exact, sample->cells), i % 2 ? 1e-3 : 1e-9);
    assert_near(rec_report(solver, "chi2"), chi2, i % 2 ? 1e-2 : 1e-9);
    free(field);
  }
  free(exact);
}

static double wedge(const struct sample *sample, const double *k) {
  const int last = sample->shape.ndim - 1;
  return fabs(k[last]) >= 0.6 * hypot(k[0], last == 2 ? k[1] : 0) && k[last] != 0;
}

static double no_mean(__attribute__((unused)) const struct sample *sample, const double *k) {
  return k[0] != 0 || k[1] != 0 || k[2] != 0;
}

TEST(a_beam_and_a_wedge_or_a_lost_mean_match_a_dense_solve) {
  for (int i = 0; i < 2 * COUNT_OF(shapes); i++) {
    struct sample sample = sample_create(shapes[i / 2]);
    sample.beam[0] = sample.beam[1] = 1.2;
    sample.factor = i % 2 ? no_mean : wedge;
    rec_solver *solver = sample_solver(&sample, i % 2 ? OPTIONS("remove-mean", "true", "mean", "3")
                                                      : OPTIONS("wedge", "0.6"));
    assert_dense(&sample, solver, i % 2 ? 3 : 0, 2);
    assert_holds(rec_note(solver, 0), i % 2 ? "chi2" : "mean is fixed at 0");
    rec_destroy(solver);
    sample_free(&sample);
  }
}

/* 2.5 up to k = 1, down through zero to -0.5 at k = 3, and the same beyond. */
static double transfer(__attribute__((unused)) const struct sample *sample, const double *k) {
  return 2.5 - 1.5 * fmin(fmax(hypot(k[0], hypot(k[1], k[2])) - 1, 0), 2);
}

TEST(a_transfer_function_and_correlated_noise_match_a_dense_solve) {
  for (int i = 0; i < 4; i++) {
    struct sample sample = sample_create(shapes[i % 2]);
    sample.factor = transfer;
    rec_solver *solver = sample_solver(&sample, OPTIONS("mean", i % 2 ? "free" : "0.7"));
    assert_ok(rec_set_transfer_table(solver, 3, (double[]){1, 2, 3}, (double[]){2.5, 1, -0.5}));
    if (i / 2) {
      sample.noise_amplitude = i % 2 ? 500 : 2;
      assert_ok(rec_set_noise_power_table(
          solver, 2, (double[]){0.1, 10},
          (double[]){10 * sample.noise_amplitude, 0.1 * sample.noise_amplitude}));
    }
    assert_dense(&sample, solver, i % 2 ? NAN : 0.7, i / 2 ? 1 : 2);
    assert_holds(rec_note(solver, 0), "held at its last value, -0.5");
    rec_destroy(solver);
    sample_free(&sample);
  }
}

/* With next to no white noise, the data less the signal are the correlated noise. */
TEST(correlated_noise_alone_is_solved_and_simulated) {
  struct sample sample = sample_create((struct shape){2, {12, 15}});
  sample.noise_amplitude = 50;
  rec_solver *solver = sample_solver(&sample, NULL);
  assert_ok(rec_set_noise_power_table(solver, 2, (double[]){0.1, 10}, (double[]){500, 5}));
  assert_dense(&sample, solver, NAN, 1);

  enum { SEEDS = 40 };
  double *truth = new_doubles(sample.cells);
  double chi2 = 0;
  assert_ok(rec_set(solver, "precision", NULL) || rec_set_grid(solver, "mask", NULL, 0, NULL) ||
            rec_set_uniform(solver, "sigma", 1e-6));
  for (int seed = 0; seed < SEEDS; seed++) {
    assert_ok(rec_set_number(solver, "seed", seed) || rec_simulate(solver) ||
              rec_get_grid(solver, "truth", truth, REC_FLOAT64, NULL) ||
              rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL));
    for (int64_t i = 0; i < sample.cells; i++) {
      sample.data[i] -= sample.bias * truth[i];
    }
    double complex *noise = plain_dft(sample.shape, sample.data);
    for (int64_t mode = 1; mode < sample.cells; mode++) {
      chi2 += pow(cabs(noise[mode]), 2) / (double)sample.cells / noise_eigenvalue(&sample, mode);
    }
    free(noise);
  }
  const double freedom = SEEDS * (double)(sample.cells - 1);
  assert_near(chi2, freedom, 4 * sqrt(2 / freedom));
  free(truth);
  rec_destroy(solver);
  sample_free(&sample);
}

/* Even in k, but not in any one component. */
static double tilt(const double *k) {
  return 0.1 + pow(k[0] + 2 * k[1] - k[2], 2) / (k[0] * k[0] + k[1] * k[1] + k[2] * k[2]);
}

static rec_status tilted_power(void *context, int64_t count, const double *k, double *power) {
  const struct sample *sample = context;
  for (int64_t i = 0; i < count; i++) {
    double vector[3] = {0};
    memcpy(vector, k + i * sample->shape.ndim, sizeof(double) * (size_t)sample->shape.ndim);
    power[i] = sample->amplitude *
               pow(hypot(vector[0], hypot(vector[1], vector[2])), sample->index) * tilt(vector);
  }
  return REC_OK;
}

TEST(an_anisotropic_prior_matches_a_dense_solve) {
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    struct sample sample = sample_create(shapes[i]);
    sample.boost = tilt;
    rec_solver *solver = sample_solver(&sample, NULL);
    assert_ok(rec_set_power_function(solver, tilted_power, &sample));
    assert_dense(&sample, solver, NAN, 2);
    sample.amplitude = -1;
    assert_ok(rec_set_power_function(solver, tilted_power, &sample));
    assert_refused(rec_solve(solver), REC_BAD_INPUT, "power gives P = -");
    rec_destroy(solver);
    sample_free(&sample);
  }
}

static void check_padding(struct shape inner, struct shape outer, const char *padding,
                          const char *model) {
  struct sample small = sample_create(inner);
  struct sample large = sample_create(outer);
  small.amplitude = large.amplitude = 0.1;
  memset(large.mask, 0, sizeof(double) * (size_t)large.cells);
  for (int64_t i = 0; i < small.cells; i++) {
    const int64_t place = place_in(outer, inner, i);
    large.data[place] = small.data[i] = fabs(small.data[i]) / 4;
    large.sigma[place] = small.sigma[i];
    large.mask[place] = small.mask[i];
  }
  double *embedded =
      solve_sample(&large, OPTIONS("model", model, "beam", "0.5", "tolerance", "1e-8"));
  rec_solver *solver = sample_solver(
      &small, OPTIONS("model", model, "beam", "0.5", "tolerance", "1e-8", "pad", padding));
  double *padded = solve_field(solver);
  for (int64_t i = 0; i < small.cells; i++) {
    assert_below(fabs(padded[i] - embedded[place_in(outer, inner, i)]), 1e-7);
  }
  assert_int_equal(rec_report(solver, "observed_cells") + rec_report(solver, "removed_by_mask"),
                   small.cells);
  assert_ok(rec_set_grid(solver, "truth", padded, REC_FLOAT64, NULL) || rec_solve(solver));
  assert_below(rec_report(solver, "truth_error"), 0);
  rec_destroy(solver);
  free(padded);
  free(embedded);
  sample_free(&small);
  sample_free(&large);
}

TEST(padding_equals_a_larger_masked_grid) {
  check_padding((struct shape){2, {9, 12}}, (struct shape){2, {13, 16}}, "4", "linear");
  check_padding((struct shape){3, {5, 1, 7}}, (struct shape){3, {5, 4, 8}}, "0,3,1", "lognormal");
  check_padding((struct shape){3, {20, 30, 31}}, (struct shape){3, {60, 50, 52}}, "40,20,21",
                "linear"); /* a block of padding alone */
}

TEST(the_program_simulates_and_solves_with_tables) {
  write_text("b.csv", "k,B\n0,0.8\n1,0.8\n9,0\n");
  write_text("n.txt", "0.01 50\n10 0.05\n");
  run_ok("simulate --shape 90x80 --box 100 --power-law 3,-2 --sigma 0.2 --transfer b.csv "
         "--noise-power n.txt --wedge 0.3 --pad 10 --output a.h5");
  assert_near(
      json_number(
          run_ok("--input a.h5 --transfer b.csv --noise-power n.txt --wedge 0.3 --pad 10 --json")
              .out,
          "chi2_per_observed"),
      1, 0.07);
  assert_text_attribute("a.rec.h5", "options", "transfer", "b.csv");
  free(get_dataset("a.rec.h5", "field", 7200));
  assert_below(2,
               json_number(run_ok("--input a.h5 --transfer b.csv --wedge 0.3 --pad 10 --json").out,
                           "chi2_per_observed"));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      DOUBLE_TEST(a_beam_and_a_wedge_or_a_lost_mean_match_a_dense_solve),
      DOUBLE_TEST(a_transfer_function_and_correlated_noise_match_a_dense_solve),
      DOUBLE_TEST(correlated_noise_alone_is_solved_and_simulated),
      DOUBLE_TEST(an_anisotropic_prior_matches_a_dense_solve),
      cmocka_unit_test(padding_equals_a_larger_masked_grid),
      cmocka_unit_test(the_program_simulates_and_solves_with_tables),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
