/* --fft fftw against --fft simd and dense algebra; and its memory and its wisdom. */
#include "base/text.h"
#include "tests/sandbox.h"

#include <fftw3.h>
#include <sys/stat.h>
#include <unistd.h>

/* Odd and even, thin along each axis, with prime sides, and with batches that are not full. */
static const struct shape shapes[] = {
    {2, {1, 37}},    {2, {2, 67}},    {2, {67, 2}},    {2, {9, 12}},   {2, {11, 13}},
    {3, {2, 2, 31}}, {3, {3, 17, 2}}, {3, {19, 2, 3}}, {3, {5, 7, 6}}, {3, {4, 3, 9}}};
static const struct shape larger_shapes[] = {
    {2, {131, 90}}, {2, {3, 4099}}, {2, {4099, 2}}, {3, {21, 75, 38}}, {3, {5, 2, 1100}}};

static void set_options(rec_solver *solver, const char *const *options) {
  for (; *options; options += 2) {
    assert_ok(rec_set(solver, options[0], options[1]));
  }
}

TEST(fftw_matches_dense_algebra) {
  for (int i = 0; i < COUNT_OF(shapes); i++) {
    struct sample sample = sample_create(shapes[i]);
    double *exact = dense_solve(&sample, NAN, &(double){0});
    for (int run = 0; run < 4; run++) {
      const bool is_single = run / 2;
      double *field =
          solve_sample(&sample, OPTIONS("fft", "fftw", "method", run % 2 ? "lbfgs" : "cg",
                                        "precision", is_single ? "single" : "double", "tolerance",
                                        is_single ? "1e-3" : "1e-9"));
      assert_below(relative_error(field, exact, sample.cells), is_single ? 1e-3 : 1e-9);
      free(field);
    }
    free(exact);
    sample_free(&sample);
  }
}

/* Even in k, but not in each component, so that it needs whole tables. */
static rec_status skewed_power(void *context, int64_t count, const double *k, double *power) {
  const int ndim = ((const struct sample *)context)->shape.ndim;
  for (int64_t i = 0; i < count; i++) {
    power[i] = 1 / (1 + pow(k[i * ndim] + 2 * k[i * ndim + ndim - 1], 2));
  }
  return REC_OK;
}

struct problem {
  const char *const *options;
  bool has_counts, is_skewed;
};

static const struct problem problems[] = {
    {.options = OPTIONS("method", "cg")},
    {OPTIONS("method", "lbfgs", "beam", "1"), .is_skewed = true},
    {OPTIONS("model", "lognormal"), .has_counts = true},
    {.options = OPTIONS("model", "21cm", "param", "z=7,b0=0.02", "bias", "1")}};

/* The prior's variance is near that of the noise, so that an early field is good in floats too. */
static struct sample sample_for(const struct problem *problem, struct shape shape) {
  struct sample sample = sample_create(shape);
  sample.amplitude = cell_volume(&sample);
  sample.index = -1;
  for (int64_t i = 0; i < sample.cells && problem->has_counts; i++) {
    sample.data[i] = (double)(i * i % 7);
  }
  return sample;
}

/* The field after a few iterations, when any difference between two runs still shows. */
static double *early_field(const struct problem *problem, struct sample *sample,
                           const char *const *options) {
  rec_solver *solver = sample_solver(sample, OPTIONS("max-iterations", "2", "tolerance", "1e-9"));
  set_options(solver, problem->options);
  set_options(solver, options);
  assert_ok(problem->has_counts ? rec_set_uniform(solver, "exposure", 3) : REC_OK);
  assert_ok(problem->is_skewed ? rec_set_power_function(solver, skewed_power, sample) : REC_OK);
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "iteration");
  assert_true(strcmp(rec_get(solver, "resume"), "true") != 0 || rec_report(solver, "resumed") == 1);
  double *field = new_doubles(sample->cells);
  assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
  rec_destroy(solver);
  return field;
}

/* Returns the relative difference of the two runs' fields. */
static double compare(const struct problem *problem, struct shape shape, const char *const *first,
                      const char *const *second) {
  struct sample sample = sample_for(problem, shape);
  double *a = early_field(problem, &sample, first);
  double *b = early_field(problem, &sample, second);
  const double difference = relative_error(a, b, sample.cells);
  free(a);
  free(b);
  sample_free(&sample);
  return difference;
}

/* Rounding, as two iterations amplify it. */
static const double in_double = 1e-10;
static const double in_single = 1e-4;

/* By L-BFGS. In floats, the early steps of the methods in data space magnify rounding 10^5 times.
 */
static double compare_in_single(const struct problem *problem, struct shape shape) {
  return compare(problem, shape, OPTIONS("fft", "fftw", "precision", "single", "method", "lbfgs"),
                 OPTIONS("fft", "simd", "precision", "single", "method", "lbfgs"));
}

TEST(both_libraries_take_the_same_steps_for_every_model) {
  for (int i = 0; i < COUNT_OF(problems) * COUNT_OF(larger_shapes); i++) {
    const struct problem *problem = &problems[i % COUNT_OF(problems)];
    const struct shape shape = larger_shapes[i / COUNT_OF(problems)];
    const double difference =
        compare(problem, shape, OPTIONS("fft", "fftw"), OPTIONS("fft", "simd"));
    assert_below(difference, in_double);
    assert_true(difference > 0); /* or one library ran twice */
    assert_below(compare_in_single(problem, shape), in_single);
  }
}

TEST(the_threads_change_no_bit) {
  for (int i = 0; i < COUNT_OF(larger_shapes); i++) {
    const char *precision = i % 2 ? "single" : "double";
    assert_true(compare(&problems[i % COUNT_OF(problems)], larger_shapes[i],
                        OPTIONS("fft", "fftw", "precision", precision, "threads", "1"),
                        OPTIONS("fft", "fftw", "precision", precision, "threads", "3")) == 0);
  }
}

TEST(a_checkpoint_resumes_under_either_library) {
  static const char *const libraries[] = {"fftw", "simd"};
  for (int i = 0; i < 3 * COUNT_OF(problems); i++) {
    const struct problem *problem = &problems[i / 3];
    const char *before = libraries[i % 3 == 1];
    const char *after = libraries[i % 3 == 2];
    struct sample sample = sample_for(problem, (struct shape){3, {6, 9, 8}});
    remove("state");
    double *whole = early_field(problem, &sample, OPTIONS("fft", after));
    free(early_field(problem, &sample,
                     OPTIONS("fft", before, "checkpoint", "state", "max-iterations", "1")));
    double *pieced = early_field(problem, &sample,
                                 OPTIONS("fft", after, "checkpoint", "state", "resume", "true"));
    assert_true(relative_error(pieced, whole, sample.cells) <= (before == after ? 0 : in_double));
    free(whole);
    free(pieced);
    sample_free(&sample);
  }
}

static double planned(const char *shape, const char *library) {
  char words[256] = "";
  append(words, sizeof words, "plan --json --shape %s --fft %s", shape, library);
  return json_number(run_ok(words).out, "host_bytes");
}

/* The two libraries have different plans. */
TEST(auto_leaves_thin_grids_and_long_primes_to_fftw) {
  static const char *const grids[] = {"2x500009", "500000x2", "300x2x300", "64x500009"};
  for (int i = 0; i < COUNT_OF(grids); i++) {
    assert_near(planned(grids[i], "auto"), planned(grids[i], "fftw"), 0);
    assert_true(planned(grids[i], "auto") != planned(grids[i], "simd"));
  }
#ifdef HAVE_X86_VARIANTS
  const char *for_cubes = __builtin_cpu_supports("avx2") ? "simd" : "fftw";
#else
  const char *for_cubes = "fftw";
#endif
  assert_near(planned("250x250x250", "auto"), planned("250x250x250", for_cubes), 0);
}

TEST(the_plan_bounds_the_real_peak) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* the sanitizer has memory of its own */
#endif
  if (getenv("IS_EMULATED")) {
    skip(); /* and so has an emulator */
  }
  static const char *const jobs[][2] = {{"96x96x96", "--threads 4"},
                                        {"2x100003", "--threads 1"},
                                        {"100003x4", "--threads 3"},
                                        {"16x100003", "--threads 4"},
                                        {"6x131101", "--threads 3 --precision single"},
                                        {"12x20", "--wisdom peak.wisdom"}};
  for (int i = 0; i < COUNT_OF(jobs); i++) {
    char words[256] = "";
    append(words, sizeof words,
           "simulate --shape %s --box 100 --power-law 1,-2 --sigma 0.1 --holes 0.2 --output a.h5",
           jobs[i][0]);
    run_ok(words);
    words[0] = '\0';
    append(words, sizeof words, "--input a.h5 --fft fftw --max-iterations 1 --json %s", jobs[i][1]);
    const struct run run = run_program(words);
    assert_int_equal(run.status, 3);
    assert_below((double)run.peak_bytes, json_number(run.out, "planned_bytes"));
  }
}

static ino_t inode_of(const char *path) {
  struct stat status;
  assert_int_equal(stat(path, &status), 0);
  return status.st_ino;
}

/* Short sides take little time to measure. */
static const struct shape wise_shape = {2, {10, 12}};

TEST(wisdom_is_kept_for_both_precisions_and_used_again) {
  const char *const *wise = OPTIONS("fft", "fftw", "wisdom", "kept");
  assert_below(compare(problems, wise_shape, wise, OPTIONS("fft", "simd")), in_double);
  compare(problems, wise_shape, wise,
          OPTIONS("fft", "fftw", "wisdom", "kept", "precision", "single"));
  assert_true(has_text("kept", "fftw_wisdom") && has_text("kept", "fftwf_wisdom"));
  assert_int_equal(link("kept", "as-it-was"), 0);
  assert_true(compare(problems, wise_shape, wise, wise) == 0);
  assert_int_equal(inode_of("kept"), inode_of("as-it-was"));
  compare(problems, (struct shape){2, {10, 6}}, wise, wise);
  assert_int_not_equal(inode_of("kept"), inode_of("as-it-was"));
  assert_true(has_text("kept", "fftwf_wisdom"));
  assert_int_equal(count_files("kept.part*"), 0);
}

TEST(measuring_leaves_the_wisdom_of_the_host_program_as_it_was) {
  fftw_complex *line = fftw_alloc_complex(14);
  fftw_destroy_plan(fftw_plan_dft_1d(14, line, line, FFTW_FORWARD, FFTW_MEASURE));
  char *before = fftw_export_wisdom_to_string();
  compare(problems, wise_shape, OPTIONS("fft", "fftw", "wisdom", "ours"), OPTIONS("fft", "simd"));
  char *after = fftw_export_wisdom_to_string();
  assert_int_equal(strlen(after), strlen(before));
  fftw_plan known = fftw_plan_dft_1d(14, line, line, FFTW_FORWARD, FFTW_WISDOM_ONLY);
  assert_non_null(known);
  fftw_destroy_plan(known);
  fftw_free(line);
  free(before);
  free(after);
}

static void assert_wisdom_refused(const char *path, const char *text, const char *cause) {
  struct sample sample = sample_create(wise_shape);
  rec_solver *solver = sample_solver(&sample, OPTIONS("fft", "fftw", "wisdom", path));
  if (text) {
    write_text(path, text);
  }
  assert_refused(rec_solve(solver), REC_BAD_INPUT, cause);
  assert_holds(rec_error(), path);
  assert_true(!text || has_text(path, text));
  assert_ok(rec_set(solver, "wisdom", NULL) || rec_solve(solver));
  rec_destroy(solver);
  sample_free(&sample);
}

TEST(a_bad_wisdom_file_is_refused_and_left_alone) {
  char *own = fftw_export_wisdom_to_string();
  char damaged[512] = "";
  append(damaged, sizeof damaged, "%.*s\n  (no_such_solver 0", (int)strcspn(own, "\n"), own);
  free(own);
  assert_wisdom_refused("truncated", damaged, "is damaged; remove it");
  append(damaged, sizeof damaged, ")\n)\n");
  assert_wisdom_refused("altered", damaged, "is damaged; remove it");
  assert_wisdom_refused("older", "(fftw-3.2.2 fftw_wisdom\n)\n", "another version of FFTW");
  assert_wisdom_refused("thesis", "Chapter 1\n", "is not FFTW's wisdom");
  assert_int_equal(mkdir("folder", 0700), 0);
  assert_wisdom_refused("folder", NULL, "is not FFTW's wisdom");
  assert_wisdom_refused("thesis/wisdom", NULL, "cannot read");
  assert_wisdom_refused("nowhere/wisdom", NULL, "cannot write");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(fftw_matches_dense_algebra),
      cmocka_unit_test(both_libraries_take_the_same_steps_for_every_model),
      cmocka_unit_test(the_threads_change_no_bit),
      cmocka_unit_test(a_checkpoint_resumes_under_either_library),
      cmocka_unit_test(auto_leaves_thin_grids_and_long_primes_to_fftw),
      cmocka_unit_test(the_plan_bounds_the_real_peak),
      cmocka_unit_test(wisdom_is_kept_for_both_precisions_and_used_again),
      cmocka_unit_test(measuring_leaves_the_wisdom_of_the_host_program_as_it_was),
      cmocka_unit_test(a_bad_wisdom_file_is_refused_and_left_alone),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
