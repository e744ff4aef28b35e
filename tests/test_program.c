/* The program on good input, and what it leaves behind when things go wrong. */
#include "tests/sandbox.h"

#include "base/text.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const struct shape small = {3, {6, 7, 5}};

static void assert_field(const char *path, const double *exact, int64_t cells, double tolerance) {
  double *field = get_dataset(path, "field", cells);
  assert_below(relative_error(field, exact, cells), tolerance);
  free(field);
}

TEST(the_output_holds_the_field_the_history_and_the_options) {
  struct sample sample = sample_create(small);
  double chi2 = 0;
  double *exact = dense_solve(&sample, NAN, &chi2);
  put_sample("noisy.h5", &sample, H5T_NATIVE_DOUBLE, H5P_DEFAULT);
  const struct run run = run_ok("--input noisy.h5 --bias -1.5 --tolerance=1e-8 --json");
  const char *path = "noisy.rec.h5";
  assert_field(path, exact, sample.cells, 1e-8);
  assert_int_equal(get_number(path, "/", "format_version"), 1);
  assert_int_equal(get_number(path, "/", "converged"), 1);
  assert_near(get_number(path, "/", "box"), sample.box[0], 0);
  assert_near(get_number(path, "/", "chi2"), chi2, 1e-9);
  assert_near(get_number(path, "options", "tolerance"), 1e-8, 0);
  assert_text_attribute(path, "/", "stop_reason", "converged");
  assert_text_attribute(path, "options", "precision", "auto");
  assert_text_attribute(path, "options", "mask", "noisy.h5:/mask");
  static const char *const shared[] = {"iterations", "ffts", "chi2", "gap", "planned_bytes"};
  for (int i = 0; i < COUNT_OF(shared); i++) {
    assert_near(json_number(run.out, shared[i]), get_number(path, "/", shared[i]), 0);
  }
  const int64_t iterations = (int64_t)get_number(path, "/", "iterations");
  double *history = get_dataset(path, "history", iterations);
  assert_near(history[iterations - 1], chi2, 1e-9);
  assert_holds(run.err, "\niteration 2 ");
  assert_holds(run.err, "cell size 0.7 x 1.1 x 1.5");
  assert_null(strchr(run.err, '\r'));

  run_ok("--input noisy.h5 --bias -1.5 --initial noisy.rec.h5 --output 12");
  assert_field("12", exact, sample.cells, 1e-7);
  assert_text_attribute("12", "options", "output", "12");
  free(history);
  free(exact);
  sample_free(&sample);
}

TEST(any_type_order_chunking_or_place_gives_the_same_field) {
  struct sample sample = sample_create((struct shape){3, {30, 50, 60}}); /* two blocks */
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.data[i] = round(sample.data[i] * 64) / 64;
    sample.sigma[i] = 0.5;
  }
  sample.bias = 1;
  double *exact = solve_sample(&sample, OPTIONS("tolerance", "1e-11"));
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 3, (hsize_t[]){8, 13, 16});
  H5Pset_shuffle(creation);
  H5Pset_deflate(creation, 1);
  put_sample("a:b.h5", &sample, H5T_IEEE_F32BE, creation);
  run_ok("--input a:b.h5 --tolerance 1e-9 --output out.h5");
  assert_field("out.h5", exact, sample.cells, 1e-9);

  /* Scaled integers in a group, with the holes marked by a fill value and by an attribute. */
  for (int64_t i = 0; i < sample.cells; i++) {
    const double missing = i % 2 ? -9999 : 9999;
    sample.data[i] = sample.mask[i] > 0 ? (sample.data[i] - 3) * 64 : missing;
  }
  H5Pset_fill_value(creation, H5T_NATIVE_INT, &(int){-9999});
  put_dataset("packed.h5", "run/counts", sample.shape, H5T_STD_I16LE, creation, sample.data);
  put_dataset("packed.h5", "run/variance", (struct shape){0}, H5T_IEEE_F32LE, H5P_DEFAULT,
              &(double){0.25});
  put_attribute("packed.h5", "run/counts", "missing_value", 1, &(double){9999});
  put_attribute("packed.h5", "run/counts", "scale_factor", 1, &(double){1.0 / 64});
  put_attribute("packed.h5", "run/counts", "add_offset", 1, &(double){3});
  run_ok("--input packed.h5:run/counts --power a:b.h5 --box 21,55,90 --tolerance 1e-9 --output "
         "out.h5");
  assert_field("out.h5", exact, sample.cells, 1e-9);
  run_ok("--input packed.h5:/run/counts --power-law 3,-2.5 --box 21,55,90 --mask a:b.h5 "
         "--sigma a:b.h5:sigma --precision single --output out.h5");
  assert_field("out.h5", exact, sample.cells, 1e-3);
  H5Pclose(creation);
  free(exact);
  sample_free(&sample);
}

TEST(a_simulation_is_an_input_that_solves_consistently) {
  write_text("pk.dat", "# k P\n0.01 1e4\n0.1 3e3\n10 1\n");
  const struct run simulated = run_ok("simulate --shape 30x40x36 --box 200 --power pk.dat --sigma "
                                      "0.5 --holes 0.3 --seed 4 --output mock.h5 --json");
  assert_near(json_number(simulated.out, "observed_fraction"), 0.7, 0.1);
  struct run solved = run_ok("--input mock.h5 --json --quiet");
  assert_string_equal(solved.err, "");
  assert_near(json_number(solved.out, "chi2_per_observed"), 1, 0.04);
  assert_near(json_number(solved.out, "observed_cells"),
              json_number(simulated.out, "observed_cells"), 0);
  assert_below(json_number(solved.out, "truth_error"), 0.7);
  assert_holds(run_ok("--input mock.h5 --sigma 0.05").err, "warning: chi2 per observed cell");

  struct sample sample = sample_create((struct shape){2, {90, 100}});
  put_sample("survey.h5", &sample, H5T_NATIVE_DOUBLE, H5P_DEFAULT);
  assert_holds(run_ok("simulate --shape 90x100 --box 2,3 --power-law 0.1,-2 --sigma survey.h5 "
                      "--mask survey.h5 --beam 0.05 --output mock.h5")
                   .err,
               "give --beam 0.05 again");
  double *mask = get_dataset("mock.h5", "mask", sample.cells);
  assert_memory_equal(mask, sample.mask, sizeof(double) * (size_t)sample.cells);
  solved = run_ok("--input mock.h5 --beam 0.05 --json");
  assert_near(json_number(solved.out, "chi2_per_observed"), 1, 0.08);
  free(mask);
  sample_free(&sample);
}

TEST(an_early_stop_writes_a_marked_result) {
  run_ok(
      "simulate --shape 160x160 --box 1 --power-law 1,-3 --sigma 1e-4 --holes 0.4 --output a.h5");
  struct run run = run_program("--input a.h5 --max-iterations 2");
  assert_int_equal(run.status, 3);
  assert_int_equal(get_number("a.rec.h5", "/", "converged"), 0);
  assert_text_attribute("a.rec.h5", "/", "stop_reason", "iteration_limit");

  const pid_t child = start_program("", "--input a.h5 --method lbfgs --beam 0.05 --tolerance 1e-12 "
                                        "--max-iterations 1e6 --output b.h5");
  for (int waited = 0; count_files("b.h5.part-*") == 0 && waited < 20000; waited++) {
    usleep(1000);
  }
  kill(child, SIGTERM);
  run = finish_program(child);
  assert_int_equal(run.status, 3);
  assert_text_attribute("b.h5", "/", "stop_reason", "cancelled");
  assert_int_equal(count_files("*.part-*"), 0);
}

TEST(no_input_or_earlier_output_is_ever_lost) {
  write_text("law.dat", "1 1\n1000 1e-6\n");
  run_ok("simulate --shape 200x200 --box 1 --power law.dat --sigma 0.1 --output in.h5");
  assert_int_equal(symlink("in.h5", "link.h5"), 0);
  static const char *const onto_input[] = {"--input in.h5 --output ./in.h5",
                                           "--input in.h5 --output link.h5",
                                           "--input in.h5 --power law.dat --output law.dat"};
  for (int i = 0; i < COUNT_OF(onto_input); i++) {
    const struct run run = run_program(onto_input[i]);
    assert_int_equal(run.status, 2);
    assert_holds(run.err, "would replace the input");
  }

  write_text("kept.h5", "earlier");
  const struct run run =
      finish_program(start_program("ulimit -f 100; export ASAN_OPTIONS=detect_leaks=0",
                                   "--input in.h5 --power law.dat --output kept.h5"));
  assert_int_equal(run.status, 1);
  assert_holds(run.err, "cannot write kept.h5: File too large");
  struct stat kept;
  assert_int_equal(stat("kept.h5", &kept), 0);
  assert_int_equal(kept.st_size, strlen("earlier"));
  assert_int_equal(count_files("*.part-*"), 0);
}

/* tests/released holds a simulation and its solve, as each format version wrote them. */
TEST(released_files_still_open) {
  char words[4096] = "";
  const char *folder = getenv("RELEASED_FILES");
  append(words, sizeof words,
         "--input '%s/format1-input.h5' --initial '%s/format1-output.h5' --truth "
         "'%s/format1-output.h5:field' --tolerance 1e-8 --output again.h5 --json",
         folder, folder, folder);
  assert_below(json_number(run_ok(words).out, "truth_error"), 1e-8);

  /* A seed gives the same field in every release. */
  run_ok("simulate --shape 8x9 --box 1 --power-law 0.1,-2 --sigma 0.1 --holes 0.3 --output new.h5");
  words[0] = '\0';
  append(words, sizeof words, "%s/format1-input.h5", folder);
  double *released = get_dataset(words, "data", 72);
  double *data = get_dataset("new.h5", "data", 72);
  assert_below(relative_error(data, released, 72), 1e-12);
  free(released);
  free(data);
}

TEST(help_lists_the_flags) {
  const struct run run = run_ok("--help");
  assert_holds(run.out, "--power-law A,INDEX");
  assert_holds(run.out, "--tolerance T");
  assert_null(strstr(run.out, "warm-start"));
  assert_holds(run_ok("--version").out, rec_version());
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_output_holds_the_field_the_history_and_the_options),
      cmocka_unit_test(any_type_order_chunking_or_place_gives_the_same_field),
      cmocka_unit_test(a_simulation_is_an_input_that_solves_consistently),
      cmocka_unit_test(an_early_stop_writes_a_marked_result),
      cmocka_unit_test(no_input_or_earlier_output_is_ever_lost),
      cmocka_unit_test(released_files_still_open),
      cmocka_unit_test(help_lists_the_flags),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
