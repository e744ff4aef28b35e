/* Simulated fields against their spectrum. */
#include "base/random.h"
#include "tests/support.h"

#include <Random123/philox.h>

enum { DRAWS = 3000 };

static void draw(rec_solver *solver, int seed, double *truth, double *data) {
  assert_ok(rec_set_number(solver, "seed", seed));
  assert_ok(rec_simulate(solver));
  assert_ok(rec_get_grid(solver, "truth", truth, REC_FLOAT64, NULL));
  assert_ok(rec_get_grid(solver, "data", data, REC_FLOAT64, NULL));
}

/* Adds |sum_x field exp(-i k x)|^2 / cells, whose mean is the covariance's eigenvalue. */
static void add_power(const struct sample *sample, const double *field, double *power) {
  for (int64_t mode = 0; mode < sample->cells; mode++) {
    double real = 0;
    double imaginary = 0;
    for (int64_t i = 0; i < sample->cells; i++) {
      real += field[i] * cos(phase(sample->shape, mode, i));
      imaginary += field[i] * sin(phase(sample->shape, mode, i));
    }
    power[mode] += (real * real + imaginary * imaginary) / (double)sample->cells / DRAWS;
  }
}

TEST(each_mode_has_its_variance) {
  static const struct shape shapes[] = {{2, {6, 5}}, {3, {2, 3, 4}}};
  for (int s = 0; s < COUNT_OF(shapes); s++) {
    struct sample sample = sample_create(shapes[s]);
    sample.beam[0] = sample.beam[1] = 1;
    rec_solver *solver = sample_solver(&sample, NULL);
    assert_ok(rec_set_grid(solver, "mask", NULL, REC_FLOAT64, NULL));
    assert_ok(rec_set_uniform(solver, "variance", 0.5));
    double *truth = new_doubles(sample.cells);
    double *truth_power = new_doubles(sample.cells);
    double *data_power = new_doubles(sample.cells);
    for (int seed = 0; seed < DRAWS; seed++) {
      draw(solver, seed, truth, sample.data);
      add_power(&sample, truth, truth_power);
      add_power(&sample, sample.data, data_power);
    }
    const double four_sigma = 4 * sqrt(2.0 / DRAWS); /* of a real mode; the others scatter less */
    double variance = 0;
    for (int64_t mode = 0; mode < sample.cells; mode++) {
      const double prior = prior_eigenvalue(&sample, mode);
      const double response = sample.bias * beam_response(&sample, mode);
      assert_below(fabs(truth_power[mode] - prior), four_sigma * prior + 1e-25);
      assert_near(data_power[mode], prior * response * response + 0.5, four_sigma);
      variance += prior / (double)sample.cells;
    }
    assert_near(rec_report(solver, "prior_rms"), sqrt(variance), 1e-12);
    rec_destroy(solver);
    free(truth);
    free(truth_power);
    free(data_power);
    sample_free(&sample);
  }
}

TEST(data_have_the_mask_the_mean_and_each_cells_noise_on_any_threads) {
  struct sample sample = sample_create((struct shape){3, {41, 45, 47}});
  rec_solver *solver = sample_solver(&sample, OPTIONS("mean", "5", "threads", "1"));
  double *truth = new_doubles(sample.cells);
  double *again = new_doubles(sample.cells);
  draw(solver, 9, truth, sample.data);
  double mean = 0;
  double chi2 = 0;
  for (int64_t i = 0; i < sample.cells; i++) {
    mean += truth[i] / (double)sample.cells;
    assert_int_equal(!isnan(sample.data[i]), sample.mask[i]);
    if (sample.mask[i] > 0) {
      chi2 += pow((sample.data[i] - sample.bias * truth[i]) / sample.sigma[i], 2);
    }
  }
  assert_near(mean, 5, 1e-10);
  assert_near(chi2, rec_report(solver, "observed_cells"), 0.03);

  assert_ok(rec_set(solver, "threads", "3"));
  draw(solver, 9, truth, again);
  assert_memory_equal(again, sample.data, sizeof(double) * (size_t)sample.cells);
  rec_destroy(solver);
  free(truth);
  free(again);
  sample_free(&sample);
}

/* The definition of every release's numbers, by the C library. */
static double plain_normal(uint64_t seed, uint32_t stream, int64_t number) {
  const int64_t point = number / 2;
  const philox4x32_ctr_t words =
      philox4x32(((philox4x32_ctr_t){{(uint32_t)point, (uint32_t)(point >> 32), stream, 0}}),
                 ((philox4x32_key_t){{(uint32_t)seed, (uint32_t)(seed >> 32)}}));
  double uniform[2];
  for (int i = 0; i < 2; i++) {
    uniform[i] = ((double)(((uint64_t)words.v[i] << 32 | words.v[i + 2]) >> 12) + 0.5) * 0x1p-52;
  }
  return sqrt(-2 * log(uniform[0])) * (number % 2 ? sin : cos)(2 * M_PI * uniform[1]);
}

TEST(a_seed_gives_its_numbers_in_each_precision_and_instruction_set) {
  enum { COUNT = 100002 };
  static double doubles[COUNT + 1];
  static float floats[COUNT + 1];
  const uint64_t seed = UINT64_C(0x123456789abcdef);
  const int64_t first = (INT64_C(1) << 33) - 1001;
  for (enum instructions set = 0; set <= widest_instructions(); set++) {
    random_loops_for(PRECISION_DOUBLE, set)->normals(seed, 77, first, COUNT, doubles);
    random_loops_for(PRECISION_SINGLE, set)->normals(seed, 77, first, COUNT, floats);
    for (int i = 0; i < COUNT; i++) {
      const double exact = plain_normal(seed, 77, first + i);
      assert_below(fabs(doubles[i] - exact), 1e-14);
      assert_below(fabs(floats[i] - exact), 2e-6);
    }
    assert_true(doubles[COUNT] == 0 && floats[COUNT] == 0);
  }
}

/* So no two cells share a draw, however blocks, threads and ranks divide the grid. */
TEST(the_noise_of_a_cell_is_the_draw_of_its_number) {
  struct sample sample = sample_create((struct shape){2, {3, REC_BLOCK_CELLS / 2 - 1}});
  sample.bias = 1.5;
  rec_solver *solver = sample_solver(&sample, NULL);
  double *truth = new_doubles(sample.cells);
  double *normals = new_doubles(sample.cells);
  draw(solver, 7, truth, sample.data);
  for (int64_t i = 0; i < sample.cells; i++) {
    normals[i] = plain_normal(7, STREAM_NOISE, i);
  }
  for (int64_t i = 0; i < sample.cells; i++) {
    const double noise = (sample.data[i] - sample.bias * truth[i]) / sample.sigma[i];
    assert_true(sample.mask[i] == 0 || fabs(noise - normals[i]) < 1e-8);
  }
  rec_destroy(solver);
  free(truth);
  free(normals);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_mode_has_its_variance),
      cmocka_unit_test(data_have_the_mask_the_mean_and_each_cells_noise_on_any_threads),
      cmocka_unit_test(a_seed_gives_its_numbers_in_each_precision_and_instruction_set),
      cmocka_unit_test(the_noise_of_a_cell_is_the_draw_of_its_number),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
