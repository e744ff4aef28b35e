/* The library's contract: arrays, options, spectra and refusals. */
#include "tests/support.h"

#include <pthread.h>

static const struct shape small = {2, {12, 10}};

TEST(strided_records_give_the_packed_result) {
  struct sample sample = sample_create((struct shape){3, {5, 6, 7}});
  static struct __attribute__((packed)) {
    uint8_t mask;
    float data, field;
    int32_t variance;
  } records[7][6][5]; /* column-major, and with the second axis reversed */
  for (int64_t i = 0; i < sample.cells; i++) {
    const int64_t x = i / 42;
    const int64_t y = 5 - i / 7 % 6;
    sample.data[i] = records[i % 7][y][x].data = (float)sample.data[i];
    sample.sigma[i] = sqrt(records[i % 7][y][x].variance = 1 + (int32_t)(i % 3));
    records[i % 7][y][x].mask = (uint8_t)sample.mask[i];
  }
  const int64_t strides[] = {sizeof records[0][0][0], -(int64_t)sizeof records[0][0],
                             sizeof records[0]};
  char *origin = (char *)&records[0][5][0];
  rec_solver *solver = sample_solver(&sample, OPTIONS("tolerance", "1e-9"));
  double *packed = solve_field(solver);
  assert_ok(rec_set_grid(solver, "mask", origin, REC_UINT8, strides));
  assert_ok(rec_set_grid(solver, "data", origin + 1, REC_FLOAT32, strides));
  assert_ok(rec_set_grid(solver, "variance", origin + 9, REC_INT32, strides));
  assert_ok(rec_solve(solver));
  assert_ok(rec_get_grid(solver, "field", origin + 5, REC_FLOAT32, strides));
  for (int64_t i = 0; i < sample.cells; i++) {
    assert_below(fabs(records[i % 7][5 - i / 7 % 6][i / 42].field - packed[i]), 1e-6);
  }
  assert_refused(rec_set_grid(solver, "data", packed, REC_FLOAT64, (int64_t[]){42, 7, 1}),
                 REC_BAD_INPUT, "in bytes");
  rec_destroy(solver);
  free(packed);
  sample_free(&sample);
}

struct tally {
  struct shape shape;
  int64_t next_cell;
};

static rec_status count_cells(void *context, const int64_t *start, const int64_t *count,
                              double *values) {
  struct tally *tally = context;
  int64_t first = 0;
  int64_t cells = 1;
  for (int axis = 0; axis < 3; axis++) {
    assert_true(start[axis] + count[axis] <= tally->shape.n[axis]);
    first = first * tally->shape.n[axis] + start[axis];
    cells *= count[axis];
  }
  assert_int_equal(first, tally->next_cell);
  assert_true(cells <= REC_BLOCK_CELLS);
  for (int64_t i = 0; i < cells; i++) {
    values[i] = (double)((first + i) % 2);
  }
  tally->next_cell += cells;
  return REC_OK;
}

TEST(a_reader_gets_each_cell_once_in_order) {
  static const struct shape shapes[] = {{3, {50, 40, 41}}, {3, {2, 300, 301}}, {3, {2, 2, 70000}}};
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    struct tally tally = {shapes[i], 0};
    rec_solver *solver = NULL;
    assert_ok(rec_create(&solver, 3, shapes[i].n, (double[]){1, 1, 1}));
    assert_ok(rec_set_power_law(solver, 1, -1));
    assert_ok(rec_set_uniform(solver, "sigma", 1));
    assert_ok(rec_set_reader(solver, "mask", count_cells, &tally));
    assert_ok(rec_simulate(solver));
    assert_int_equal(tally.next_cell, rec_report(solver, "cells"));
    assert_int_equal(2 * rec_report(solver, "observed_cells"), tally.next_cell);
    rec_destroy(solver);
  }
}

static rec_status fail_to_read(__attribute__((unused)) void *context,
                               __attribute__((unused)) const int64_t *start,
                               __attribute__((unused)) const int64_t *count,
                               __attribute__((unused)) double *values) {
  return REC_SYSTEM_FAILURE;
}

TEST(bad_cells_are_named_and_the_solver_stays_usable) {
  struct sample sample = sample_create(small);
  rec_solver *solver = sample_solver(&sample, NULL);
  assert_ok(rec_set_label(solver, "mask", "footprint.h5"));
  sample.mask[34] = 0.5;
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "footprint.h5 holds 0.5 at [3, 4]");
  assert_refused(rec_get_grid(solver, "field", sample.data, REC_FLOAT64, NULL), REC_BAD_INPUT,
                 "no result");
  sample.mask[34] = 1;
  sample.sigma[34] = -1;
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "sigma holds -1 at [3, 4]");
  sample.sigma[34] = 1;
  sample.data[34] = 1e30;
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "data holds 1e+30 at [3, 4]");
  sample.data[34] = 1;
  assert_ok(rec_solve(solver));

  assert_ok(rec_set_reader(solver, "truth", fail_to_read, NULL));
  assert_ok(rec_solve(solver));
  assert_true(isnan(rec_report(solver, "truth_error")));
  assert_ok(rec_set_reader(solver, "mask", fail_to_read, NULL));
  assert_refused(rec_solve(solver), REC_SYSTEM_FAILURE, "footprint.h5");
  assert_ok(rec_set_uniform(solver, "mask", 0));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "no observed cell");
  rec_destroy(solver);
  sample_free(&sample);
}

TEST(an_incomplete_or_impossible_problem_is_refused) {
  const double box[] = {1, 1, 1};
  rec_solver *solver = NULL;
  assert_refused(rec_create(&solver, 1, small.n, box), REC_BAD_INPUT, "2D or 3D");
  assert_refused(rec_create(&solver, 3, small.n, box), REC_BAD_INPUT, "12x10x0");
  assert_refused(rec_create(&solver, 2, small.n, (double[]){1, NAN}), REC_BAD_INPUT, "box");
  assert_refused(rec_create(&solver, 3, (int64_t[]){1 << 22, 1 << 22, 1 << 22}, box), REC_BAD_INPUT,
                 "too large");
  assert_null(solver);
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "NULL");

  assert_ok(rec_create(&solver, 2, small.n, box));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "no data");
  assert_refused(rec_set_uniform(solver, "datum", 1), REC_BAD_INPUT, "'datum'");
  assert_ok(rec_set_uniform(solver, "data", 1));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "no noise");
  assert_refused(rec_set_uniform(solver, "sigma", 0), REC_BAD_INPUT, "positive");
  assert_ok(rec_set_uniform(solver, "sigma", 1));
  assert_refused(rec_simulate(solver), REC_BAD_INPUT, "no power spectrum");
  assert_ok(rec_set_power_table(solver, 2, (double[]){1, 100}, (double[]){0, 0}));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "is zero");
  assert_ok(rec_set_power_law(solver, 1, -2));
  assert_ok(rec_set(solver, "beam", "300"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "leaves no signal");
  rec_destroy(solver);
}

TEST(a_refused_option_keeps_its_value) {
  static const char *const bad[][2] = {
      {"tolerance", "0"},    {"tolerance", "1e-3x"}, {"tolerance", ""},
      {"history", "2.5"},    {"history", "51"},      {"max-iterations", "auto"},
      {"pad", "1.5"},        {"param", "z"},         {"wedge", "-1"},
      {"threads", "0"},      {"bias", "0"},          {"bias", "nan"},
      {"beam", "1,2,3"},     {"beam", "-1"},         {"mean", "fixed"},
      {"method", "c"},       {"precision", "half"},  {"max-memory", "16Q"},
      {"max-memory", "-1G"}, {"warm-start", "on"}};
  rec_solver *solver = NULL;
  assert_ok(rec_create(&solver, 2, small.n, (double[]){1, 1}));
  for (int i = 0; i < COUNT_OF(bad); i++) {
    assert_refused(rec_set(solver, bad[i][0], bad[i][1]), REC_BAD_INPUT, bad[i][0]);
  }
  for (int i = 0; rec_option_at(i); i++) {
    assert_string_equal(rec_get(solver, rec_option_at(i)->name), rec_option_at(i)->default_value);
    assert_ok(rec_set(solver, rec_option_at(i)->name, rec_option_at(i)->default_value));
  }
  assert_refused(rec_set(solver, "tolerence", "1"), REC_BAD_INPUT, "tolerance");
  assert_ok(rec_set_number(solver, "tolerance", 0.1 + 0.2));
  assert_true(strtod(rec_get(solver, "tolerance"), NULL) == 0.1 + 0.2);
  rec_destroy(solver);
}

/* The grid's k runs from 0.571 to 5.32. */
TEST(a_table_is_continued_for_a_factor_of_two_and_no_more) {
  struct sample sample = sample_create(small);
  rec_solver *solver = sample_solver(&sample, OPTIONS("tolerance", "1e-10"));
  double *exact = solve_field(solver);
  for (int i = 0; i < 2; i++) {
    const double k[] = {i ? 1.2 : 1.1, 2, 3};
    double power[3];
    for (int j = 0; j < 3; j++) {
      power[j] = sample.amplitude * pow(k[j], sample.index);
    }
    assert_ok(rec_set_power_table(solver, 3, k, power));
    if (i) {
      assert_refused(rec_solve(solver), REC_BAD_INPUT,
                     "from 1.2 to 3, but the grid needs 0.5712 to 5.32");
      assert_ok(rec_set(solver, "extrapolate", "true"));
    }
    double *field = solve_field(solver);
    assert_below(relative_error(field, exact, sample.cells), 1e-9);
    assert_holds(rec_note(solver, 0), "continued as a power law");
    free(field);
  }
  assert_refused(rec_set_power_table(solver, 2, (double[]){1, 1}, (double[]){1, 2}), REC_BAD_INPUT,
                 "in order");
  assert_refused(rec_set_power_table(solver, 2, (double[]){1, 2}, (double[]){1, -2}), REC_BAD_INPUT,
                 "P = -2");
  rec_destroy(solver);
  free(exact);
  sample_free(&sample);
}

static void *solve_in_thread(void *solver) { return rec_solve(solver) == REC_OK ? solver : NULL; }

TEST(separate_solvers_run_in_separate_threads) {
  enum { SOLVERS = 4 };
  struct sample sample = sample_create((struct shape){3, {14, 11, 18}});
  double *alone = solve_sample(&sample, NULL);
  double *field = new_doubles(sample.cells);
  pthread_t threads[SOLVERS];
  for (int i = 0; i < SOLVERS; i++) {
    assert_int_equal(
        pthread_create(&threads[i], NULL, solve_in_thread, sample_solver(&sample, NULL)), 0);
  }
  for (int i = 0; i < SOLVERS; i++) {
    void *solver = NULL;
    pthread_join(threads[i], &solver);
    assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
    assert_memory_equal(field, alone, sizeof(double) * (size_t)sample.cells);
    rec_destroy(solver);
  }
  free(alone);
  free(field);
  sample_free(&sample);
}

TEST(a_solve_fits_a_small_stack) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* the sanitizer's frames are larger */
#endif
  struct sample sample = sample_create((struct shape){3, {14, 11, 18}});
  rec_solver *solver = sample_solver(&sample, OPTIONS("fft", "simd"));
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 64 << 10); /* refused where the least is more */
  pthread_t thread;
  assert_int_equal(pthread_create(&thread, &attributes, solve_in_thread, solver), 0);
  void *solved = NULL;
  pthread_join(thread, &solved);
  assert_non_null(solved);
  pthread_attr_destroy(&attributes);
  rec_destroy(solver);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(strided_records_give_the_packed_result),
      cmocka_unit_test(a_reader_gets_each_cell_once_in_order),
      cmocka_unit_test(bad_cells_are_named_and_the_solver_stays_usable),
      cmocka_unit_test(an_incomplete_or_impossible_problem_is_refused),
      cmocka_unit_test(a_refused_option_keeps_its_value),
      cmocka_unit_test(a_table_is_continued_for_a_factor_of_two_and_no_more),
      cmocka_unit_test(a_solve_fits_a_small_stack),
      cmocka_unit_test(separate_solvers_run_in_separate_threads),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
