/* Posterior samples and diagnostics, against dense linear algebra. */
#include "tests/with_double.h"

enum { SAMPLES = 2000 };

/* The error of a linear estimator W, from each wave of the field and of the noise, and each cell's
 * noise. */
static double *dense_std(struct sample *sample, double mean) {
  const int64_t cells = sample->cells;
  double *variance = new_doubles(cells);
  double *data = sample->data;
  sample->data = new_doubles(cells);
  for (int64_t j = 0; j < 3 * cells; j++) {
    const int64_t mode = j % cells;
    const double root = j < cells ? sqrt(prior_eigenvalue(sample, mode) / (double)cells) : 0;
    const double of_noise =
        j / cells == 1 ? sqrt(noise_eigenvalue(sample, mode) / (double)cells) : 0;
    for (int64_t i = 0; i < cells; i++) {
      const double wave = M_SQRT2 * cos(phase(sample->shape, mode, i) - M_PI / 4);
      sample->data[i] = (root * sample->bias * beam_response(sample, mode) + of_noise) * wave +
                        (j == 2 * cells + i) * sample->sigma[i];
    }
    double *field = dense_solve(sample, mean, &(double){0});
    for (int64_t i = 0; i < cells; i++) {
      variance[i] +=
          pow(root * M_SQRT2 * cos(phase(sample->shape, mode, i) - M_PI / 4) - field[i], 2);
    }
    free(field);
  }
  for (int64_t i = 0; i < cells; i++) {
    variance[i] = sqrt(variance[i]);
  }
  free(sample->data);
  sample->data = data;
  return variance;
}

/* The samples scatter about the field by `std`, and that is the expected one. */
static void assert_spread(rec_solver *solver, const double *expected, int64_t cells) {
  double *field = solve_field(solver);
  double *grid = new_doubles(cells);
  double *squares = new_doubles(cells);
  for (int i = 0; i < SAMPLES; i++) {
    assert_ok(rec_sample(solver) || rec_get_grid(solver, "sample", grid, REC_FLOAT64, NULL));
    for (int64_t j = 0; j < cells; j++) {
      squares[j] += pow(grid[j] - field[j], 2) / SAMPLES;
    }
  }
  assert_ok(rec_get_grid(solver, "std", grid, REC_FLOAT64, NULL));
  double misfit = 0;
  for (int64_t j = 0; j < cells; j++) {
    assert_near(grid[j], sqrt(squares[j]), 1e-9);
    misfit += pow(grid[j] / expected[j] - 1, 2) / (double)cells;
  }
  print_message("std is within %.1f%% rms\n", 100 * sqrt(misfit));
  assert_below(sqrt(misfit), 0.03);
  assert_ok(rec_get_grid(solver, "field", grid, REC_FLOAT64, NULL));
  assert_memory_equal(grid, field, sizeof(double) * (size_t)cells);
  free(field);
  free(grid);
  free(squares);
}

TEST(the_std_matches_the_dense_posterior) {
  for (int i = 0; i < 4; i++) {
    struct sample sample = sample_create((struct shape){2, {6, 7}});
    sample.beam[0] = sample.beam[1] = i >= 2;
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("samples", "1", "mean", i % 2 ? "free" : "0.5", "method",
                                       i == 2 ? "lbfgs" : "cg"));
    if (i == 3) {
      sample.noise_amplitude = 2;
      assert_ok(rec_set_noise_power_table(solver, 2, (double[]){0.1, 10}, (double[]){20, 0.2}));
    }
    double *expected = dense_std(&sample, i % 2 ? NAN : 0);
    assert_spread(solver, expected, sample.cells);
    assert_int_equal(rec_report(solver, "approximate"), 0);
    rec_destroy(solver);
    free(expected);
    sample_free(&sample);
  }
}

/* Near its result, lognormal counts are data with the variance 1 / (the mean count) on the field.
 */
TEST(counts_get_the_laplace_approximation) {
  struct sample sample = sample_create((struct shape){2, {6, 7}});
  sample.bias = 1;
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.data[i] = round(3 * fabs(sample.data[i]));
  }
  rec_solver *solver = sample_solver(&sample, OPTIONS("samples", "1"));
  assert_ok(rec_set_uniform(solver, "exposure", 6) || rec_solve(solver) ||
            rec_get_grid(solver, "signal", sample.sigma, REC_FLOAT64, NULL));
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.sigma[i] = 1 / sqrt(6 * (1 + sample.sigma[i]));
  }
  double *expected = dense_std(&sample, 0);
  assert_spread(solver, expected, sample.cells);
  assert_int_equal(rec_report(solver, "approximate"), 1);
  rec_destroy(solver);
  free(expected);
  sample_free(&sample);
}

static rec_status per_cell(__attribute__((unused)) void *context,
                           __attribute__((unused)) int64_t first, int64_t count,
                           const double *field, double *signal, double *derivative) {
  for (int64_t i = 0; i < count; i++) {
    signal[i] = sinh(field[i]);
    derivative[i] = cosh(field[i]);
  }
  return REC_OK;
}

static rec_status forward(void *cells, const double *field, double *signal) {
  for (int64_t i = 0; i < *(const int64_t *)cells; i++) {
    signal[i] = sinh(field[i]);
  }
  return REC_OK;
}

static rec_status adjoint(void *cells, const double *field, const double *weights,
                          double *gradient) {
  for (int64_t i = 0; i < *(const int64_t *)cells; i++) {
    gradient[i] = cosh(field[i]) * weights[i];
  }
  return REC_OK;
}

static double *second_sample(rec_solver *solver) {
  double *grid = solve_field(solver);
  assert_ok(rec_sample(solver) || rec_sample(solver) ||
            rec_get_grid(solver, "sample", grid, REC_FLOAT64, NULL));
  return grid;
}

TEST(a_seed_gives_the_same_samples_however_they_are_computed) {
  for (int i = 0; i < 4; i++) {
    struct sample sample =
        sample_create(i == 0 ? (struct shape){3, {30, 31, 32}} : (struct shape){2, {12, 13}});
    sample.bias = 1;
    sample.amplitude = 0.3;
    sample.beam[0] = 0.8;
    rec_solver *solver = sample_solver(
        &sample, OPTIONS("samples", "2", "threads", "1", "tolerance", i == 0 ? "1e-3" : "1e-6"));
    assert_ok(i == 2 ? rec_set(solver, "model", "21cm") || rec_set(solver, "param", "z=7,b0=0.03")
                     : i == 3 && rec_set_cell_model(solver, per_cell, NULL));
    double *first = second_sample(solver);
    assert_ok(i == 3 ? rec_set_model(solver, forward, adjoint, &sample.cells)
                     : rec_set(solver, i ? "backend" : "threads", i ? "cuda" : "3"));
    double *again = second_sample(solver);
    assert_below(relative_error(again, first, sample.cells), i ? 1e-5 : 0);
    free(again);
    assert_ok(rec_set(solver, "seed", "2"));
    again = second_sample(solver);
    assert_below(0.01, relative_error(again, first, sample.cells));
    rec_destroy(solver);
    free(first);
    free(again);
    sample_free(&sample);
  }
}

/* Noisy data reconstruct little of a draw, and that little needs no closer solve than the sample.
 */
TEST(a_sample_is_within_the_tolerance_of_its_own_size) {
  struct sample sample = sample_create((struct shape){2, {60, 50}});
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.sigma[i] *= 30;
  }
  rec_solver *solver = sample_solver(&sample, OPTIONS("samples", "2", "mean", "0"));
  double *rough = second_sample(solver);
  assert_ok(rec_set(solver, "tolerance", "1e-9"));
  double *exact = second_sample(solver);
  assert_below(relative_error(rough, exact, sample.cells), 1e-3);
  rec_destroy(solver);
  free(rough);
  free(exact);
  sample_free(&sample);
}

struct mode {
  double k;
  int64_t number;
};

static int compare_modes(const void *a, const void *b) {
  const double difference = ((const struct mode *)a)->k - ((const struct mode *)b)->k;
  return (difference > 0) - (difference < 0);
}

/* After k = 0, each band takes the next `band_modes` of these. */
static struct mode *modes_in_order(const struct sample *sample) {
  struct mode *modes = (struct mode *)new_doubles(2 * sample->cells);
  for (int64_t i = 0; i < sample->cells; i++) {
    modes[i] = (struct mode){wave_vector_of(sample, i, (double[3]){0}), i};
  }
  qsort(modes, (size_t)sample->cells, sizeof *modes, compare_modes);
  return modes;
}

#define BAND(name) rec_column(solver, "band_" name, &rows)[row]

static void assert_bands(const rec_solver *solver, const struct sample *sample, const double *field,
                         const double *truth) {
  struct mode *modes = modes_in_order(sample);
  double complex *of_field = plain_dft(sample->shape, field);
  double complex *of_truth = plain_dft(sample->shape, truth);
  const double to_power = cell_volume(sample) / (double)sample->cells;
  int64_t rows = 1;
  int64_t next = 1;
  double variance = 0;
  for (int64_t row = 0; row < rows; row++) {
    const double count = BAND("modes");
    struct {
      double k, prior, result, truth, cross;
    } mean = {0};
    for (const int64_t end = next + (int64_t)count; next < end; next++) {
      const int64_t i = modes[next].number;
      mean.k += modes[next].k / count;
      mean.prior += prior_eigenvalue(sample, i) * cell_volume(sample) / count;
      mean.result += pow(cabs(of_field[i]), 2) * to_power / count;
      mean.truth += pow(cabs(of_truth[i]), 2) * to_power / count;
      mean.cross += creal(of_field[i] * conj(of_truth[i])) * to_power / count;
    }
    assert_near(BAND("k"), mean.k, 1e-9);
    assert_near(BAND("prior"), mean.prior, 1e-9);
    assert_near(BAND("result"), mean.result, 1e-9);
    assert_near(BAND("truth"), mean.truth, 1e-9);
    assert_near(BAND("correlation"), mean.cross / sqrt(mean.result * mean.truth), 1e-9);
    variance += mean.result * count / (sample->box[0] * sample->box[1]);

    /* One field says little of a small band; the next test has their predictions. */
    const double scatter = 5 * sqrt(2 / count);
    if (scatter < 0.5) {
      assert_near(BAND("truth"), BAND("prior"), scatter);
      assert_near(BAND("result"), BAND("predicted"), scatter);
      assert_near(BAND("correlation"), sqrt(BAND("predicted") / BAND("prior")), scatter);
    }
  }
  assert_int_equal(next, sample->cells);
  assert_near(sqrt(variance), rec_report(solver, "field_rms"), 1e-9);
  free(modes);
  free(of_field);
  free(of_truth);
}

TEST(diagnostics_agree_with_their_definitions) {
  struct sample sample = sample_create((struct shape){2, {90, 100}});
  double *truth = new_doubles(sample.cells);
  double *residual = new_doubles(sample.cells);
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.sigma[i] *= 4; /* on quieter data, L-BFGS is slow for each draw */
  }
  for (int i = 0; i < 3; i++) {
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("diagnostics", "true", "method", i == 1 ? "lbfgs" : "cg",
                                       "backend", i == 2 ? "cuda" : "cpu"));
    assert_refused(rec_sample(solver), REC_BAD_INPUT, "rec_solve first");
    assert_ok(rec_simulate(solver) || rec_get_grid(solver, "truth", truth, REC_FLOAT64, NULL) ||
              rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL) ||
              rec_set_grid(solver, "truth", truth, REC_FLOAT64, NULL));
    double *field = solve_field(solver);
    assert_ok(rec_get_grid(solver, "residual", residual, REC_FLOAT64, NULL));
    for (int64_t j = 0; j < sample.cells; j++) {
      assert_below(
          sample.mask[j] > 0
              ? fabs(residual[j] - (sample.data[j] - sample.bias * field[j]) / sample.sigma[j])
              : !isnan(residual[j]),
          1e-9);
    }
    assert_bands(solver, &sample, field, truth);
    rec_destroy(solver);
    free(field);
  }
  free(truth);
  free(residual);
  sample_free(&sample);
}

/* Without a mask, a mode keeps C / (C + N) of its power. A prediction is the mean of 32 draws, and
 * those of 25 seeds measure even a band of two modes to 3.5%. */
TEST(the_predicted_power_is_the_wiener_filters) {
  enum { SEEDS = 25, DRAWS = 32 * SEEDS, MOST_BANDS = 32 };
  struct sample sample = sample_create((struct shape){2, {20, 24}});
  rec_solver *solver = sample_solver(&sample, OPTIONS("diagnostics", "true"));
  assert_ok(rec_set_uniform(solver, "sigma", 4) || rec_set_grid(solver, "mask", NULL, 0, NULL));
  double predicted[MOST_BANDS] = {0};
  int64_t rows = 1;
  for (int seed = 0; seed < SEEDS; seed++) {
    assert_ok(rec_set_number(solver, "seed", seed) || rec_solve(solver));
    for (int64_t row = 0; row < rows && row < MOST_BANDS; row++) {
      predicted[row] += BAND("predicted") / SEEDS;
    }
  }
  assert_true(rows >= 5 && rows <= MOST_BANDS);
  struct mode *modes = modes_in_order(&sample);
  for (int64_t row = 0, next = 1; row < rows; row++) {
    double expected = 0;
    for (const int64_t end = next + (int64_t)BAND("modes"); next < end; next++) {
      const double prior = prior_eigenvalue(&sample, modes[next].number);
      const double signal = prior * sample.bias * sample.bias;
      expected += prior * cell_volume(&sample) * signal / (signal + 16) / BAND("modes");
    }
    assert_near(predicted[row], expected, 4 * sqrt(2 / (BAND("modes") * DRAWS)));
  }
  free(modes);
  rec_destroy(solver);
  sample_free(&sample);
}

/* The free mean fits the datum, and leaves nothing for the rest of the field. */
TEST(one_observed_cell_has_samples) {
  struct sample sample = sample_create((struct shape){2, {6, 7}});
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.mask[i] = i == 9;
  }
  double *expected = dense_std(&sample, NAN);
  for (int i = 0; i < 2; i++) {
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("samples", "1", "method", i ? "lbfgs" : "cg"));
    assert_spread(solver, expected, sample.cells);
    rec_destroy(solver);
  }
  free(expected);
  sample_free(&sample);
}

TEST(the_program_keeps_samples_in_flat_memory_and_draws_a_sheet) {
  run_ok("simulate --shape 40x50x36 --box 100 --power-law 30,-2 --sigma 0.3 --holes 0.3 --output "
         "a.h5");
  const struct run few = run_ok("--input a.h5 --samples 2 --keep-samples --json");
  const struct run many = run_ok("--input a.h5 --samples 100 --keep-samples --json");
  free(get_dataset("a.rec.h5", "samples", INT64_C(100) * 72000));
  free(get_dataset("a.rec.h5", "std", 72000));
  const struct run drawn = run_ok("--input a.h5 --samples 2 --power auto --plot a.png --json");
#ifndef __SANITIZE_ADDRESS__
  assert_near((double)many.peak_bytes, (double)few.peak_bytes, 0.02);
  assert_below((double)many.peak_bytes, json_number(many.out, "planned_bytes"));
  assert_below((double)drawn.peak_bytes, json_number(drawn.out, "planned_bytes"));
#endif
  assert_near(json_number(many.out, "planned_bytes"), json_number(few.out, "planned_bytes"), 0);
  assert_holds(drawn.err, "wrote     a.png");
  FILE *file = fopen("a.png", "rbe");
  assert_non_null(file);
  static char bytes[1 << 16];
  assert_int_equal(fread(bytes, 1, sizeof bytes, file),
                   sizeof bytes); /* a blank sheet is far smaller */
  assert_memory_equal(bytes + 1, "PNG", 3);
  fclose(file);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_program_keeps_samples_in_flat_memory_and_draws_a_sheet),
      cmocka_unit_test(the_std_matches_the_dense_posterior),
      cmocka_unit_test(counts_get_the_laplace_approximation),
      cmocka_unit_test(a_sample_is_within_the_tolerance_of_its_own_size),
      cmocka_unit_test(one_observed_cell_has_samples),
      cmocka_unit_test(the_predicted_power_is_the_wiener_filters),
      DOUBLE_TEST(a_seed_gives_the_same_samples_however_they_are_computed),
      DOUBLE_TEST(diagnostics_agree_with_their_definitions),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
