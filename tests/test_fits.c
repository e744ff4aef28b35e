/* Fits of the spectrum, the bias and the noise, against the marginal likelihood written out. */
#include "base/text.h"
#include "opt/cholesky.h"
#include "tests/with_double.h"

/* The unknowns are ln P at the nodes; or with no nodes, ln bias and ln of the factor on sigma. */
struct likelihood {
  const struct sample *sample;
  int64_t nodes;
  const double *k;
};

static double *signal_correlation(const struct likelihood *likelihood, const double *unknowns) {
  const struct sample *sample = likelihood->sample;
  const double *k = likelihood->k;
  double *function = new_doubles(sample->cells);
  for (int64_t mode = 1; mode < sample->cells; mode++) {
    double m[3];
    signed_index(sample->shape, mode, m);
    const double here = 2 * M_PI * hypot(m[0] / sample->box[0], m[1] / sample->box[1]);
    int node = 0;
    while (node + 2 < likelihood->nodes && here > k[node + 1]) {
      node++;
    }
    const double share = k ? log(here / k[node]) / log(k[node + 1] / k[node]) : 0;
    const double power =
        k ? exp((1 - share) * unknowns[node] + share * unknowns[node + 1]) * pow(sample->bias, 2)
          : sample->amplitude * pow(here, sample->index) * exp(2 * unknowns[0]);
    const double variance =
        power * pow(beam_response(sample, mode), 2) / (sample->box[0] * sample->box[1]);
    for (int64_t i = 0; i < sample->cells; i++) {
      function[i] += variance * cos(phase(sample->shape, mode, i));
    }
  }
  return function;
}

/* -ln L, with a wide prior for the free mean. Symmetric elimination, with the data as a last
 * column. */
static double surprise(const struct likelihood *likelihood, const double *unknowns) {
  const struct sample *sample = likelihood->sample;
  const int64_t n = sample->cells;
  double *function = signal_correlation(likelihood, unknowns);
  double *matrix = new_doubles(n * (n + 1));
  for (int64_t i = 0; i < n; i++) {
    for (int64_t j = i; j < n; j++) {
      matrix[i * (n + 1) + j] =
          sample->mask[i] * sample->mask[j] * (1e4 + function[separation(sample->shape, i, j)]);
    }
    matrix[i * (n + 2)] +=
        sample->mask[i] > 0 ? pow(sample->sigma[i] * (likelihood->k ? 1 : exp(unknowns[1])), 2) : 1;
    matrix[i * (n + 1) + n] = sample->mask[i] > 0 ? sample->data[i] : 0;
  }
  double total = 0;
  for (int64_t i = 0; i < n; i++) {
    const double *row = matrix + i * (n + 1);
    total += (log(row[i]) + row[n] * row[n] / row[i]) / 2;
    for (int64_t j = i + 1; j < n; j++) {
      const double factor = row[j] / row[i];
      for (int64_t column = j; column <= n; column++) {
        matrix[j * (n + 1) + column] -= factor * row[column];
      }
    }
  }
  free(function);
  free(matrix);
  return total;
}

static double moved(const struct likelihood *likelihood, const double *unknowns, int i, int j,
                    double step) {
  double place[MOST_ROWS];
  memcpy(place, unknowns, sizeof place);
  place[i] += step;
  place[j] += step;
  return surprise(likelihood, place);
}

/* One step of Newton's method leads to the dense maximum. */
static void assert_at_maximum(const struct likelihood *likelihood, const double *unknowns,
                              const double *errors, int count) {
  const double step = 5e-3;
  const double here = surprise(likelihood, unknowns);
  double gradient[MOST_ROWS];
  struct matrix hessian;
  struct matrix covariance;
  for (int i = 0; i < count; i++) {
    const double ahead = moved(likelihood, unknowns, i, i, step / 2);
    const double behind = moved(likelihood, unknowns, i, i, -step / 2);
    gradient[i] = (ahead - behind) / (2 * step);
    hessian.at[i][i] = (ahead - 2 * here + behind) / (step * step);
    for (int j = 0; j < i; j++) {
      const double both = (moved(likelihood, unknowns, i, j, step) - 2 * here +
                           moved(likelihood, unknowns, i, j, -step)) /
                          (step * step);
      hessian.at[i][j] = hessian.at[j][i] = (both - hessian.at[i][i] - hessian.at[j][j]) / 2;
    }
  }
  assert_true(matrix_invert(&hessian, count, &covariance));
  for (int i = 0; i < count; i++) {
    double distance = 0;
    for (int j = 0; j < count; j++) {
      distance += covariance.at[i][j] * gradient[j];
    }
    print_message("unknown %d is %.2f of its error away\n", i, fabs(distance) / errors[i]);
    assert_below(fabs(distance), errors[i] / 3);
    assert_near(errors[i], sqrt(covariance.at[i][i]), 0.07);
  }
}

static rec_solver *simulated(struct sample *sample, const char *backend) {
  *sample = sample_create((struct shape){2, {20, 15}});
  sample->beam[0] = sample->beam[1] = 0.7;
  rec_solver *solver = sample_solver(sample, OPTIONS("backend", backend));
  assert_ok(rec_simulate(solver) || rec_get_grid(solver, "data", sample->data, REC_FLOAT64, NULL));
  return solver;
}

TEST(band_powers_are_at_the_dense_maximum) {
  struct sample sample;
  rec_solver *solver = simulated(&sample, "cpu");
  assert_ok(rec_set_power_auto(solver) || rec_solve(solver));
  struct likelihood likelihood = {.sample = &sample};
  likelihood.k = rec_column(solver, "power_k", &likelihood.nodes);
  double unknowns[MOST_ROWS] = {0};
  double errors[MOST_ROWS] = {0};
  for (int i = 0; i < likelihood.nodes; i++) {
    unknowns[i] = log(rec_column(solver, "power", &likelihood.nodes)[i]);
    errors[i] = rec_column(solver, "power_error", &likelihood.nodes)[i] / exp(unknowns[i]);
  }
  assert_at_maximum(&likelihood, unknowns, errors, (int)likelihood.nodes);
  rec_destroy(solver);
  sample_free(&sample);
}

TEST(the_bias_and_the_noise_are_at_the_dense_maximum) {
  struct sample sample;
  rec_solver *solver = simulated(&sample, "cuda");
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.sigma[i] *= 3;
  }
  assert_ok(rec_set(solver, "bias", "-0.2") || rec_set(solver, "fit", "bias,noise") ||
            rec_solve(solver));
  const double bias = -rec_report(solver, "bias");
  const double factor = rec_report(solver, "noise_factor");
  assert_at_maximum(&(struct likelihood){.sample = &sample},
                    (double[MOST_ROWS]){log(bias), log(factor)},
                    (double[]){rec_report(solver, "bias_error") / bias,
                               rec_report(solver, "noise_factor_error") / factor},
                    2);
  rec_destroy(solver);
  sample_free(&sample);
}

TEST(an_estimated_spectrum_does_as_well_as_the_true_one_and_reads_back) {
  static const char *const flags[][2] = {{"0.5", ""},
                                         {"0.5", "--beam 0.03 --pad 8"},
                                         {"2", "--precision single"},
                                         {"1e-3", "--mean 0"}};
  for (int i = 0; i < COUNT_OF(flags); i++) {
    char words[256] = "";
    append(
        words, sizeof words,
        "simulate --shape 96x80 --box 1 --power-law 30,-3 --holes 0.3 --output a.h5 --sigma %s %s",
        flags[i][0], flags[i][1]);
    run_ok(words);
    double errors[3];
    for (int j = 0; j < 3; j++) {
      words[0] = '\0';
      append(words, sizeof words, "--input a.h5 --json %s --power %s", flags[i][1],
             (const char *[]){"a.h5", "auto --output b.h5", "b.h5"}[j]);
      const struct run run = run_ok(words);
      errors[j] = json_number(run.out, "truth_error");
      assert_null(strstr(run.err, "warning"));
    }
    assert_near(errors[1], errors[0], 0.05);
    assert_near(errors[2], errors[1], 2e-3);
  }
}

static int cancel_fit(__attribute__((unused)) void *context, const rec_progress *progress) {
  return progress->phase == REC_PHASE_FIT && progress->iteration == 30;
}

TEST(what_cannot_be_fitted_is_refused_and_pure_noise_is_not) {
  struct sample sample;
  rec_solver *solver = simulated(&sample, "cpu");
  assert_ok(rec_set_power_law(solver, 1, 0) || rec_set(solver, "beam", "0") ||
            rec_set_uniform(solver, "sigma", 1) || rec_set(solver, "fit", "noise,bias"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "cannot tell the bias from the noise");
  assert_ok(rec_set_power_auto(solver));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "only bias^2 P");
  assert_ok(rec_set(solver, "fit", "noise"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "flat spectrum");
  assert_ok(rec_set(solver, "fit", NULL) || rec_set(solver, "method", "lbfgs"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "needs --method cg");

  for (int64_t i = 0; i < sample.cells; i++) {
    sample.data[i] = next_random();
  }
  assert_ok(rec_set(solver, "method", NULL) || rec_solve(solver));
  assert_below(rec_report(solver, "field_rms"), 0.05);
  assert_ok(rec_set_progress(solver, cancel_fit, NULL));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "cancelled");
  rec_destroy(solver);
  sample_free(&sample);
}

TEST(a_cancelled_fit_has_no_errors) {
  struct sample sample;
  rec_solver *solver = simulated(&sample, "cpu");
  assert_ok(rec_set_progress(solver, cancel_fit, NULL) || rec_set(solver, "fit", "bias,noise"));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "cancelled");
  assert_true(isfinite(rec_report(solver, "bias")) && isnan(rec_report(solver, "bias_error")) &&
              isnan(rec_report(solver, "noise_factor_error")));
  assert_ok(rec_set(solver, "fit", NULL) || rec_set_power_auto(solver));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "cancelled");
  int64_t rows = 0;
  const double *errors = rec_column(solver, "power_error", &rows);
  assert_non_null(errors);
  for (int64_t i = 0; i < rows; i++) {
    assert_true(isnan(errors[i]));
  }
  rec_destroy(solver);
  sample_free(&sample);
}

/* Signal far under the noise, and then the reverse. Either's likelihood often peaks at 0. */
TEST(a_factor_that_the_data_hardly_measure_has_an_error_that_covers_it) {
  struct sample sample = sample_create((struct shape){2, {20, 15}});
  sample.bias = 1;
  for (int i = 0; i < 24; i++) {
    const bool of_noise = i % 2;
    rec_solver *solver = sample_solver(&sample, OPTIONS("fit", of_noise ? "noise" : "bias"));
    assert_ok(rec_set_number(solver, "seed", i) ||
              rec_set_uniform(solver, "sigma", of_noise ? 0.1 : 15) || rec_simulate(solver) ||
              rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL) || rec_solve(solver));
    const double factor = rec_report(solver, of_noise ? "noise_factor" : "bias");
    const double error = rec_report(solver, of_noise ? "noise_factor_error" : "bias_error");
    assert_below(fabs(factor - 1), 3 * error);
    assert_below(error, 3 * factor);
    assert_int_equal(rec_note(solver, 0) && strstr(rec_note(solver, 0), "hardly measure"),
                     error > factor / 3);
    rec_destroy(solver);
  }
  sample_free(&sample);
}

/* The solve takes only the larger two for gaps, since the least could still move the field. */
TEST(gaps_marked_by_a_huge_noise_are_a_mask) {
  static const double marks[] = {9999, 1e7, 1e9};
  struct sample sample;
  rec_solver *solver = simulated(&sample, "cpu");
  assert_ok(rec_set(solver, "fit", "noise") || rec_solve(solver));
  const double factor = rec_report(solver, "noise_factor");
  const double observed = rec_report(solver, "observed_cells");
  assert_ok(rec_set_grid(solver, "mask", NULL, 0, NULL));
  for (int m = 0; m < COUNT_OF(marks); m++) {
    for (int64_t i = 0; i < sample.cells; i++) {
      sample.data[i] = sample.mask[i] > 0 ? sample.data[i] : 0;
      sample.sigma[i] = sample.mask[i] > 0 ? sample.sigma[i] : marks[m];
    }
    assert_ok(rec_solve(solver));
    assert_near(rec_report(solver, "noise_factor"), factor, 1e-9);
    assert_int_equal(rec_report(solver, "observed_cells"), m > 0 ? observed : sample.cells);
    assert_true(m == 0 || !rec_note(solver, 0));
  }
  rec_destroy(solver);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(band_powers_are_at_the_dense_maximum),
      DOUBLE_TEST(the_bias_and_the_noise_are_at_the_dense_maximum),
      cmocka_unit_test(an_estimated_spectrum_does_as_well_as_the_true_one_and_reads_back),
      cmocka_unit_test(a_cancelled_fit_has_no_errors),
      cmocka_unit_test(a_factor_that_the_data_hardly_measure_has_an_error_that_covers_it),
      cmocka_unit_test(gaps_marked_by_a_huge_noise_are_a_mask),
      cmocka_unit_test(what_cannot_be_fitted_is_refused_and_pure_noise_is_not),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
