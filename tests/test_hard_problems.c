/* The completion, its patches, the zones of noise, and a solve that is cut short. */
#include "tests/hard_sample.h"
#include "tests/with_double.h"

static const struct shape small_map = {2, {25, 22}};
static const struct shape large_map = {2, {128, 120}};

/* Dense algebra takes the mean as 0 where the instrument has lost it. */
static void check_against_dense(int kind, struct shape shape, double mean, const char *backend) {
  struct sample sample = hard_sample(&hardships[kind], shape);
  double chi2 = 0;
  double *exact = dense_solve(&sample, sample.factor ? 0 : mean, &chi2);
  rec_solver *solver =
      hard_solver(&sample, OPTIONS("mean", isnan(mean) ? "free" : "0", "backend", backend));
  static const double tolerances[] = {1e-2, 1e-5};
  for (int i = 0; i < 2 * COUNT_OF(tolerances); i++) {
    assert_ok(rec_set_number(solver, "tolerance", tolerances[i % 2]) ||
              rec_set(solver, "warm-start", i < 2 ? "false" : "true"));
    double *field = solve_field(solver);
    assert_below(relative_error(field, exact, sample.cells), tolerances[i % 2]);
    assert_near(rec_report(solver, "chi2"), chi2, fmax(10 * tolerances[i % 2], 0.01));
    free(field);
  }
  rec_destroy(solver);
  free(exact);
  sample_free(&sample);
}

TEST(each_matches_dense_algebra) {
  for (int kind = 0; kind < HARDSHIP_COUNT; kind++) {
    print_message("%s\n", hardships[kind].name);
    check_against_dense(kind, small_map, kind % 2 ? 0 : NAN, "cpu");
    check_against_dense(kind, (struct shape){3, {11, 6, 7}}, kind % 2 ? NAN : 0, "cpu");
  }
}

/* A GPU has no patches. */
TEST(so_they_do_on_a_gpu) {
  check_against_dense(GAUSSIAN_COVARIANCE, small_map, NAN, "cuda");
  check_against_dense(SMOOTH_AND_ROUGH_NOISE, (struct shape){2, {40, 6}}, 0, "cuda");
}

static double *tight_solution(struct sample *sample) {
  rec_solver *solver = hard_solver(sample, OPTIONS("tolerance", "1e-6"));
  double *field = solve_field(solver);
  rec_destroy(solver);
  return field;
}

/* The margin is for another compiler's rounding. The dual alone takes thousands for most. */
TEST(each_takes_few_transforms) {
  static const double measured[HARDSHIP_COUNT] = {85, 130, 133, 175, 952, 786, 383};
  for (int kind = 0; kind < HARDSHIP_COUNT; kind++) {
    struct sample sample = hard_sample(&hardships[kind], large_map);
    rec_solver *solver = hard_solver(&sample, NULL);
    double *field = solve_field(solver);
    double *exact = tight_solution(&sample);
    print_message("%s: %.0f transforms\n", hardships[kind].name, rec_report(solver, "ffts"));
    assert_below(rec_report(solver, "ffts"), 1.2 * measured[kind]);
    assert_below(relative_error(field, exact, sample.cells), 1e-3);
    free(field);
    free(exact);
    rec_destroy(solver);
    sample_free(&sample);
  }
}

TEST(patches_give_the_same_bits_on_any_threads) {
  struct sample sample = hard_sample(&hardships[QUIET_BEAM], large_map);
  double *on_one = solve_sample(&sample, OPTIONS("threads", "1"));
  double *on_three = solve_sample(&sample, OPTIONS("threads", "3"));
  assert_memory_equal(on_one, on_three, sizeof(double) * (size_t)sample.cells);
  free(on_one);
  free(on_three);
  sample_free(&sample);
}

/* Of a field with any mean, by plain sums over its modes. Sets each cell's misfit, in sigmas. */
static double chi2_of(const struct sample *sample, const double *field, double *misfit) {
  double complex *modes = plain_dft(sample->shape, field);
  double chi2 = 0;
  for (int64_t mode = 1; mode < sample->cells; mode++) {
    chi2 += pow(cabs(modes[mode]), 2) / (double)sample->cells / prior_eigenvalue(sample, mode);
  }
  for (int64_t cell = 0; cell < sample->cells; cell++) {
    double model = 0;
    for (int64_t mode = 0; mode < sample->cells; mode++) {
      model += beam_response(sample, mode) *
               creal(modes[mode] * cexp(I * phase(sample->shape, mode, cell)));
    }
    misfit[cell] = (sample->data[cell] - model / (double)sample->cells) / sample->sigma[cell];
    chi2 += sample->mask[cell] * misfit[cell] * misfit[cell];
  }
  free(modes);
  return chi2;
}

static void check_report(struct sample *sample, rec_solver *solver) {
  double *field = new_doubles(sample->cells);
  double *misfit = new_doubles(sample->cells);
  double *residual = new_doubles(sample->cells);
  assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL) ||
            rec_get_grid(solver, "residual", residual, REC_FLOAT64, NULL));
  const double chi2 = chi2_of(sample, field, misfit);
  assert_near(rec_report(solver, "chi2"), chi2, 1e-6);
  for (int64_t i = 0; i < sample->cells; i++) {
    assert_true(sample->mask[i] == 0 ||
                fabs(residual[i] - misfit[i]) < 1e-5 * (1 + fabs(misfit[i])));
  }
  free(field);
  free(misfit);
  free(residual);
}

TEST(chi2_and_the_residual_are_those_of_the_field_whenever_it_stops) {
  static const int kinds[] = {QUIET_BEAM, BEAM_AND_UNEVEN_NOISE, SMOOTH_AND_ROUGH_NOISE};
  static const char *const limits[] = {"1", "2", "4", "10000"};
  for (int i = 0; i < COUNT_OF(kinds) * COUNT_OF(limits); i++) {
    struct sample sample =
        hard_sample(&hardships[kinds[i / COUNT_OF(limits)]], (struct shape){2, {18, 15}});
    rec_solver *solver =
        hard_solver(&sample, OPTIONS("diagnostics", "true", "mean", i % 2 ? "0" : "free",
                                     "max-iterations", limits[i % COUNT_OF(limits)]));
    const rec_status status = rec_solve(solver);
    assert_ok(status == REC_STOPPED_EARLY ? REC_OK : status);
    check_report(&sample, solver);
    rec_destroy(solver);
    sample_free(&sample);
  }
}

/* Without the salvage, early iterates are off by several times the field. */
TEST(a_solve_that_is_cut_short_is_no_further_off_than_no_field) {
  for (int kind = 0; kind < HARDSHIP_COUNT; kind++) {
    struct sample sample = hard_sample(&hardships[kind], (struct shape){2, {64, 60}});
    double *exact = tight_solution(&sample);
    double *field = new_doubles(sample.cells);
    rec_solver *solver = hard_solver(&sample, NULL);
    double error_of_none = 0;
    for (int limit = 0; limit <= 4; limit++) {
      assert_ok(rec_set_number(solver, "max-iterations", limit));
      const rec_status status = rec_solve(solver);
      assert_ok(status == REC_STOPPED_EARLY
                    ? rec_get_grid(solver, "field", field, REC_FLOAT64, NULL)
                    : status);
      const double error = relative_error(field, exact, sample.cells);
      error_of_none = limit == 0 ? error : error_of_none;
      assert_below(error, (1 + 1e-4) * error_of_none); /* a stiff solve rounds the mean */
    }
    assert_below(error_of_none, 1.1); /* only its mean is estimated */
    rec_destroy(solver);
    free(field);
    free(exact);
    sample_free(&sample);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_matches_dense_algebra),
      DOUBLE_TEST(so_they_do_on_a_gpu),
      cmocka_unit_test(each_takes_few_transforms),
      cmocka_unit_test(patches_give_the_same_bits_on_any_threads),
      cmocka_unit_test(chi2_and_the_residual_are_those_of_the_field_whenever_it_stops),
      cmocka_unit_test(a_solve_that_is_cut_short_is_no_further_off_than_no_field)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
