/* Whole solves against mathematics. */
#include "tests/support.h"

static const char *const methods[] = {"cg", "lbfgs"};
static const struct shape medium = {2, {40, 54}};

static void assert_solves_to(const struct sample *sample, const char *const *options,
                             const double *exact, double tolerance) {
  double *field = solve_sample(sample, options);
  assert_below(relative_error(field, exact, sample->cells), tolerance);
  free(field);
}

/* With uniform noise and no mask, each mode is multiplied by S b B / (S b^2 B^2 + N). */
TEST(matches_the_closed_form_wiener_filter) {
  struct sample sample = sample_create((struct shape){3, {8, 6, 10}});
  sample.beam[0] = sample.beam[1] = sample.beam[2] = 1.5;
  const int64_t modes[] = {1, 13, 5, 4 * 60 + 3 * 10 + 5, 7 * 60 + 22}; /* two are Nyquist modes */
  double *exact = new_doubles(sample.cells);
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.mask[i] = 1;
    sample.sigma[i] = 0.4;
    sample.data[i] = 7;
    exact[i] = 7 / sample.bias;
    for (int j = 0; j < COUNT_OF(modes); j++) {
      const double prior = prior_eigenvalue(&sample, modes[j]);
      const double response = sample.bias * beam_response(&sample, modes[j]);
      const double wave = cos(phase(sample.shape, modes[j], i) + 0.3 * j);
      sample.data[i] += wave;
      exact[i] += wave * prior * response / (prior * response * response + 0.16);
    }
  }
  assert_solves_to(&sample, OPTIONS("method", "lbfgs", "tolerance", "1e-10"), exact, 1e-10);
  rec_solver *solver = sample_solver(&sample, NULL);
  double *field = solve_field(solver);
  assert_below(relative_error(field, exact, sample.cells), 1e-12);
  assert_int_equal(rec_report(solver, "iterations"), 1);
  rec_destroy(solver);
  free(field);
  free(exact);
  sample_free(&sample);
}

static void check_against_dense(const struct sample *sample, const char *mean) {
  double chi2 = 0;
  double *exact = dense_solve(sample, *mean == 'f' ? NAN : strtod(mean, NULL), &chi2);
  for (int m = 0; m < COUNT_OF(methods); m++) {
    rec_solver *solver =
        sample_solver(sample, OPTIONS("method", methods[m], "mean", mean, "tolerance", "1e-9"));
    double *field = solve_field(solver);
    assert_below(relative_error(field, exact, sample->cells), 1e-9);
    assert_near(rec_report(solver, "chi2"), chi2, 1e-9);
    free(field);

    assert_ok(rec_set(solver, "max-iterations", "3"));
    assert_int_equal(rec_solve(solver), REC_STOPPED_EARLY);
    assert_below(chi2, rec_report(solver, "chi2"));
    assert_below(rec_report(solver, "chi2") - rec_report(solver, "gap"), chi2 * (1 + 1e-12));
    rec_destroy(solver);
    assert_solves_to(sample, OPTIONS("method", methods[m], "mean", mean, "precision", "single"),
                     exact, 1e-3);
  }
  free(exact);
}

TEST(matches_a_dense_solve_on_odd_and_unequal_grids) {
  static const struct shape shapes[] = {{2, {9, 14}},   {2, {16, 7}},    {2, {1, 31}},
                                        {3, {5, 7, 6}}, {3, {6, 4, 9}},  {3, {2, 11, 3}},
                                        {3, {7, 1, 8}}, {3, {1, 10, 5}}, {3, {8, 9, 1}}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    struct sample sample = sample_create(shapes[i]);
    for (int axis = 0; axis < 3; axis++) {
      sample.beam[axis] = i % 2 * (0.8 + 0.5 * axis);
    }
    check_against_dense(&sample, "free");
    check_against_dense(&sample, "0.5");
    sample_free(&sample);
  }
}

TEST(handles_a_wrong_fixed_mean_on_a_whole_grid) {
  struct sample sample = sample_create((struct shape){2, {12, 15}});
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.mask[i] = 1;
  }
  check_against_dense(&sample, "300");
  sample_free(&sample);
}

TEST(huge_noise_in_place_of_a_mask_gives_the_masked_answer_as_fast) {
  struct sample sample = sample_create(medium);
  rec_solver *solver = sample_solver(&sample, OPTIONS("tolerance", "1e-7"));
  double *masked = solve_field(solver);
  const double iterations = rec_report(solver, "iterations");
  const double unmasked = rec_report(solver, "observed_cells");
  assert_ok(rec_set_grid(solver, "mask", NULL, 0, NULL));
  for (int is_gap = 0; is_gap < 2; is_gap++) {
    for (int64_t i = 0; i < sample.cells; i++) {
      sample.sigma[i] = sample.mask[i] > 0 ? sample.sigma[i] : is_gap ? 1e7 : 5e5;
    }
    double *soft = solve_field(solver);
    assert_int_equal(rec_report(solver, "observed_cells"), is_gap ? unmasked : sample.cells);
    assert_below(relative_error(soft, masked, sample.cells), 2e-7);
    assert_below(rec_report(solver, "iterations"), 1.2 * iterations);
    free(soft);
  }
  rec_destroy(solver);
  free(masked);
  sample_free(&sample);
}

TEST(honours_each_tolerance) {
  static const char *const tolerances[] = {"1e-2", "1e-3", "1e-5", "1e-8"};
  struct sample sample = sample_create(medium);
  sample.beam[0] = sample.beam[1] = 2;
  double *exact = solve_sample(&sample, OPTIONS("tolerance", "1e-11"));
  for (int m = 0; m < COUNT_OF(methods); m++) {
    for (int t = 0; t < COUNT_OF(tolerances); t++) {
      assert_solves_to(&sample, OPTIONS("method", methods[m], "tolerance", tolerances[t]), exact,
                       strtod(tolerances[t], NULL));
    }
  }
  free(exact);
  sample_free(&sample);
}

/* data -> scale data + offset, with the noise and the spectrum to match. */
static void check_rescaled(double scale, double offset) {
  struct sample sample = sample_create((struct shape){3, {10, 9, 12}});
  double *exact = solve_sample(&sample, OPTIONS("tolerance", "1e-10"));
  sample.amplitude *= scale * scale;
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.data[i] = scale * sample.data[i] + offset;
    sample.sigma[i] *= scale;
    exact[i] = scale * exact[i] + offset / sample.bias;
  }
  for (int m = 0; m < COUNT_OF(methods); m++) {
    assert_solves_to(&sample, OPTIONS("method", methods[m], "tolerance", "1e-7"), exact, 1e-7);
    assert_solves_to(&sample, OPTIONS("method", methods[m], "precision", "single"), exact, 1e-3);
  }
  free(exact);
  sample_free(&sample);
}

TEST(is_as_accurate_in_any_units) {
  check_rescaled(1e6, 0);
  check_rescaled(1e-6, 0);
  check_rescaled(1e-40, 0);
  check_rescaled(1, 1e7);
}

TEST(constant_data_give_a_constant_field) {
  struct sample sample = sample_create(medium);
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.data[i] = 0.3;
  }
  for (int m = 0; m < COUNT_OF(methods); m++) {
    double *field = solve_sample(&sample, OPTIONS("method", methods[m]));
    for (int64_t i = 0; i < sample.cells; i++) {
      assert_near(field[i], 0.3 / sample.bias, 1e-15);
    }
    free(field);
  }
  sample_free(&sample);
}

TEST(zero_power_pins_its_modes) {
  struct sample sample = sample_create((struct shape){2, {12, 10}});
  for (int m = 0; m < COUNT_OF(methods); m++) {
    rec_solver *solver = sample_solver(&sample, OPTIONS("method", methods[m]));
    assert_ok(
        rec_set_power_table(solver, 4, (double[]){0.1, 1.5, 1.6, 10}, (double[]){5, 2, 0, 0}));
    double *field = solve_field(solver);
    double low = 0;
    double high = 0; /* mode 3 has k = 1.71 */
    for (int64_t i = 0; i < sample.cells; i++) {
      low += field[i] * sin(phase(sample.shape, 1, i));
      high += field[i] * sin(phase(sample.shape, 3, i) + 1);
    }
    assert_below(fabs(high), 1e-12 * fabs(low));
    rec_destroy(solver);
    free(field);
  }
  sample_free(&sample);
}

TEST(what_an_unobserved_cell_holds_never_matters) {
  struct sample sample = sample_create(medium);
  double *clean = solve_sample(&sample, NULL);
  const double no_noise[] = {0, NAN, INFINITY};
  int64_t causes[3] = {0};
  for (int64_t i = 0; i < sample.cells; i++) {
    if (sample.mask[i] == 0) {
      const int64_t cause = i % 3;
      causes[cause]++;
      sample.mask[i] = cause > 0;
      sample.data[i] = cause == 1 ? NAN : -INFINITY;
      sample.sigma[i] = cause == 2 ? no_noise[i / 3 % 3] : -999;
    }
  }
  rec_solver *solver = sample_solver(&sample, NULL);
  double *field = solve_field(solver);
  assert_memory_equal(field, clean, sizeof(double) * (size_t)sample.cells);
  assert_int_equal(rec_report(solver, "removed_by_mask"), causes[0]);
  assert_int_equal(rec_report(solver, "removed_by_data"), causes[1]);
  assert_int_equal(rec_report(solver, "removed_by_noise"), causes[2]);
  rec_destroy(solver);
  free(field);
  free(clean);
  sample_free(&sample);
}

TEST(any_number_of_threads_gives_the_same_bits) {
  static const struct shape shapes[] = {{3, {37, 30, 45}}, {2, {211, 250}}};
  static const char *const threads[] = {"1", "2", "5"};
  for (int i = 0; i < 4; i++) {
    struct sample sample = sample_create(shapes[i % 2]);
    double *fields[COUNT_OF(threads)];
    for (int t = 0; t < COUNT_OF(threads); t++) {
      rec_solver *solver = sample_solver(
          &sample, OPTIONS("threads", threads[t], "method", methods[i / 2], "max-iterations",
                           i < 2 ? "8" : "2", "precision", i % 3 ? "double" : "single"));
      assert_int_equal(rec_solve(solver), REC_STOPPED_EARLY);
      fields[t] = new_doubles(sample.cells);
      fields[t][sample.cells] = rec_report(solver, "chi2");
      assert_ok(rec_get_grid(solver, "field", fields[t], REC_FLOAT64, NULL));
      assert_memory_equal(fields[t], fields[0], sizeof(double) * (size_t)(sample.cells + 1));
      rec_destroy(solver);
    }
    for (int t = 0; t < COUNT_OF(threads); t++) {
      free(fields[t]);
    }
    sample_free(&sample);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(matches_the_closed_form_wiener_filter),
      cmocka_unit_test(matches_a_dense_solve_on_odd_and_unequal_grids),
      cmocka_unit_test(handles_a_wrong_fixed_mean_on_a_whole_grid),
      cmocka_unit_test(huge_noise_in_place_of_a_mask_gives_the_masked_answer_as_fast),
      cmocka_unit_test(honours_each_tolerance),
      cmocka_unit_test(is_as_accurate_in_any_units),
      cmocka_unit_test(constant_data_give_a_constant_field),
      cmocka_unit_test(zero_power_pins_its_modes),
      cmocka_unit_test(what_an_unobserved_cell_holds_never_matters),
      cmocka_unit_test(any_number_of_threads_gives_the_same_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
