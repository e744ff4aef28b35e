/* Mixed precision: when it is taken, that it keeps the tolerance, and its turn to double. */
#include "base/text.h"
#include "tests/hard_sample.h"
#include "tests/with_double.h"

static void assert_precision(const rec_solver *solver, const char *expected) {
  assert_string_equal(rec_report_text(solver, "precision"), expected);
}

TEST(it_is_the_default_for_cg_on_a_large_grid_at_a_usual_tolerance) {
  static const char *const cases[][2] = {{"--shape 257x256", "mixed"},
                                         {"--shape 256x256", "double"},
                                         {"--shape 16x16 --precision mixed", "mixed"},
                                         {"--shape 257x256 --precision double", "double"},
                                         {"--shape 257x256 --precision single", "single"},
                                         {"--shape 257x256 --tolerance 1e-5", "mixed"},
                                         {"--shape 257x256 --tolerance 9e-6", "double"},
                                         {"--shape 257x256 --method lbfgs", "double"},
                                         {"--shape 257x256 --exposure 1", "double"},
                                         {"--shape 257x256 --backend cuda", "double"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    char words[128] = "";
    char expected[64] = "";
    append(words, sizeof words, "plan --json %s", cases[i][0]);
    append(expected, sizeof expected, "\"precision\": \"%s\"", cases[i][1]);
    assert_holds(run_ok(words).out, expected);
  }
}

TEST(it_matches_dense_algebra) {
  static const struct shape shapes[] = {{2, {19, 22}}, {3, {6, 9, 8}}};
  for (int i = 0; i < 8; i++) {
    struct sample sample = sample_create(shapes[i & 1]);
    sample.beam[0] = sample.beam[1] = i & 2 ? 1.5 : 0;
    double chi2 = 0;
    double *exact = dense_solve(&sample, i & 4 ? 0.5 : NAN, &chi2);
    rec_solver *solver =
        sample_solver(&sample, OPTIONS("precision", "mixed", "tolerance", "1e-5", "mean",
                                       i & 4 ? "0.5" : "free", "fft", i % 3 ? "simd" : "fftw"));
    for (int warm = 0; warm < 2; warm++) {
      double *field = solve_field(solver);
      assert_precision(solver, "mixed");
      assert_below(relative_error(field, exact, sample.cells), 1e-5);
      assert_near(rec_report(solver, "chi2"), chi2, 1e-6);
      assert_ok(rec_set(solver, "warm-start", "true"));
      free(field);
    }
    rec_destroy(solver);
    free(exact);
    sample_free(&sample);
  }
}

/* y is large here, and S magnifies its rounding. */
static const struct hardship steep = {"a steep spectrum", -4, .hole = 0.05, .sigma = 0.03};

TEST(corrections_reach_a_tolerance_that_single_precision_cannot) {
  struct sample sample = hard_sample(&steep, (struct shape){2, {256, 200}});
  rec_solver *solver = hard_solver(&sample, OPTIONS("precision", "single", "tolerance", "1e-5"));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "rounding stopped");
  assert_ok(rec_set(solver, "precision", "mixed"));
  double *field = solve_field(solver);
  assert_precision(solver, "mixed");
  double *exact = solve_sample(&sample, OPTIONS("precision", "double", "tolerance", "1e-9"));
  assert_below(relative_error(field, exact, sample.cells), 1e-5);
  free(field);
  free(exact);
  rec_destroy(solver);
  sample_free(&sample);
}

/* The first is stiff. The second is not, but floats cannot hold its data. */
static const struct hardship exact_data = {"nearly exact data", -2, .hole = 0.1, .sigma = 1e-6};
static const struct hardship *const too_hard[] = {&hardships[QUIET_BEAM], &exact_data};

TEST(it_turns_to_double_only_within_the_budget) {
  for (int i = 0; i < COUNT_OF(too_hard); i++) {
    struct sample sample = hard_sample(too_hard[i], (struct shape){2, {128, 120}});
    rec_solver *solver = hard_solver(&sample, OPTIONS("precision", "mixed"));
    int64_t bytes = 0;
    assert_ok(rec_plan(solver, &bytes));
    double *exact = solve_sample(&sample, OPTIONS("tolerance", "1e-6"));
    double *field = solve_field(solver);
    assert_precision(solver, "double");
    assert_below((double)bytes + 1, rec_report(solver, "planned_bytes"));
    assert_below(relative_error(field, exact, sample.cells), 1e-3);

    assert_ok(rec_set_number(solver, "max-memory", (double)bytes));
    const rec_status status = rec_solve(solver);
    assert_precision(solver, "mixed");
    assert_int_equal(rec_report(solver, "planned_bytes"), bytes);
    assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
    if (too_hard[i] == &exact_data) {
      assert_refused(status, REC_STOPPED_EARLY, "--precision double");
    } else {
      assert_ok(status);
      assert_below(relative_error(field, exact, sample.cells), 1e-3);
    }
    free(field);
    free(exact);
    rec_destroy(solver);
    sample_free(&sample);
  }
}

TEST(the_program_writes_doubles_within_the_memory_that_it_plans_for_either_case) {
  run_ok("simulate --shape 300x256 --box 300,256 --power-law 1,-2 --sigma 0.001 --beam 4 --holes "
         "0.05 --output a.h5");
  const double most =
      json_number(run_ok("plan --input a.h5 --beam 4 --json").out, "host_bytes_if_hard");
  const struct run hard = run_ok("--input a.h5 --beam 4 --json");
  assert_text_attribute("a.rec.h5", "/", "precision", "double");
  assert_near(json_number(hard.out, "planned_bytes"), most, 0);
  free(get_dataset("a.rec.h5", "history", (int64_t)json_number(hard.out, "iterations")));

  run_ok("--input a.h5 --sigma 1");
  assert_text_attribute("a.rec.h5", "/", "precision", "mixed");
  const hid_t file = H5Fopen("a.rec.h5", H5F_ACC_RDONLY, H5P_DEFAULT);
  const hid_t field = H5Dopen2(file, "field", H5P_DEFAULT);
  assert_int_equal(H5Dget_storage_size(field), sizeof(double) * 300 * 256);
  H5Dclose(field);
  H5Fclose(file);
}

static void check_move(struct sample *sample, const char *const *from, const char *const *to,
                       const char *expected) {
  remove("state");
  rec_solver *solver = sample_solver(sample, from);
  assert_ok(rec_set(solver, "checkpoint", "state") || rec_set(solver, "max-iterations", "6") ||
            rec_set(solver, "tolerance", "1e-5"));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "after 6 iterations");
  assert_ok(rec_set(solver, "resume", "true"));
  double *stopped = new_doubles(sample->cells);
  double *moved = new_doubles(sample->cells);
  assert_ok(rec_get_grid(solver, "field", stopped, REC_FLOAT64, NULL) ||
            rec_set(solver, to[0], to[1]));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "after 6 iterations");
  assert_ok(rec_get_grid(solver, "field", moved, REC_FLOAT64, NULL));
  assert_below(relative_error(moved, stopped, sample->cells), 1e-5);

  assert_ok(rec_set(solver, "max-iterations", NULL));
  double *field = solve_field(solver);
  double *exact = dense_solve(sample, NAN, &(double){0});
  assert_int_equal(rec_report(solver, "resumed"), 1);
  assert_precision(solver, expected);
  assert_below(relative_error(field, exact, sample->cells), 1e-5);
  free(stopped);
  free(moved);
  free(field);
  free(exact);
  rec_destroy(solver);
}

TEST(a_checkpoint_moves_between_mixed_and_double) {
  struct sample sample = sample_create((struct shape){2, {15, 18}});
  check_move(&sample, OPTIONS("precision", "double"), OPTIONS("precision", "mixed"), "double");
  check_move(&sample, OPTIONS("precision", "mixed"), OPTIONS("precision", "double"), "double");
  check_move(&sample, OPTIONS("precision", "mixed"), OPTIONS("backend", "cuda"), "double");
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(it_is_the_default_for_cg_on_a_large_grid_at_a_usual_tolerance),
      cmocka_unit_test(it_matches_dense_algebra),
      cmocka_unit_test(corrections_reach_a_tolerance_that_single_precision_cannot),
      cmocka_unit_test(it_turns_to_double_only_within_the_budget),
      cmocka_unit_test(the_program_writes_doubles_within_the_memory_that_it_plans_for_either_case),
      DOUBLE_TEST(a_checkpoint_moves_between_mixed_and_double)};
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
