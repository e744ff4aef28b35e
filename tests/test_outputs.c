/* Runs that meet other runs, or their leavings, in one folder. */
#include "tests/sandbox.h"

#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 96 * 96 };

static int enter(void **unused) {
  const int status = sandbox_enter(unused);
  run_ok("simulate --shape 96x96 --box 1 --power-law 1,-3 --sigma 0.01 --holes 0.3 --output a.h5");
  return status;
}

static pid_t start_on(const char *node, int lock_error, const char *words) {
  char before[256] = "";
  append(before, sizeof before, "export %s NODE=%s LOCK_ERROR=%d", ON_CLUSTER_NODE, node,
         lock_error);
  return start_program(before, words);
}

static void assert_exits(pid_t child, int status, const char *message) {
  const struct run run = finish_program(child);
  assert_holds(run.err, message);
  assert_int_equal(run.status, status);
}

/* A run that would go on for ever, stopped at a moment when a file matches `pattern`. Its messages
 * go to the file `held`. */
static pid_t hold_run(const char *node, const char *words, const char *pattern) {
  char all[256] = "--input a.h5 --samples 1000000 --threads 1 --checkpoint-every 1 2>held ";
  append(all, sizeof all, "%s", words);
  remove("held");
  const pid_t child = start_on(node, ENOSYS, all);
  for (int tries = 0; tries < 100000; tries++) {
    usleep(300);
    kill(child, SIGSTOP);
    int status = 0;
    assert_int_equal(waitpid(child, &status, WUNTRACED), child);
    assert_true(WIFSTOPPED(status));
    if (has_text("held", "iteration") && count_files(pattern) > 0) {
      return child;
    }
    kill(child, SIGCONT);
  }
  kill(child, SIGKILL);
  fail_msg("%s never appears", pattern);
  return child;
}

static void assert_held_run_ends(pid_t child, int status, const char *message) {
  kill(child, SIGTERM);
  kill(child, SIGCONT);
  assert_int_equal(finish_program(child).status, status);
  assert_true(has_text("held", message));
}

static void check_overlap(const char *node, const char *words, const char *awaited) {
  const pid_t first = hold_run("one", "--output o.h5 --checkpoint state", awaited);
  const struct run second = finish_program(start_on(node, ENOSYS, words));
  const double converged = second.status == 0 ? get_number("o.h5", "/", "converged") : NAN;
  assert_held_run_ends(first, 3, "the result so far is in o.h5");
  assert_int_equal(second.status, 0);
  assert_near(converged, 1, 0);
  assert_text_attribute("o.h5", "options", "checkpoint", "state");
  free(get_dataset("o.h5", "field", CELLS));
  assert_int_equal(count_files("*.part*"), 0);
}

TEST(two_runs_with_one_output_both_succeed) {
  const char *const words = "--input a.h5 --output o.h5 --checkpoint other";
  check_overlap("one", words, "o.h5.part*");
  check_overlap("two", words, "o.h5.part*");
}

TEST(two_runs_with_one_checkpoint_leave_it_whole) {
  check_overlap("one", "--input a.h5 --output o.h5 --checkpoint state --seed 5", "state.part*");
  assert_holds(run_ok("--input a.h5 --checkpoint state --resume --json").out, "\"resumed\": true");

  const pid_t first = hold_run("one", "--output o.h5 --checkpoint state", "state.part*");
  const struct run second =
      finish_program(start_on("two", ENOSYS, "--input a.h5 --output o.h5 --checkpoint state"));
  assert_held_run_ends(first, 1, "with the same --checkpoint");
  assert_int_equal(second.status, 0);
  assert_holds(run_ok("--input a.h5 --checkpoint state --resume --json").out, "\"resumed\": true");
}

static void kill_run(pid_t child) {
  kill(child, SIGKILL);
  assert_int_equal(waitpid(child, NULL, 0), child);
}

TEST(killed_runs_leave_no_pile_of_files) {
  write_text("k.h5.part-of-mine", "the user's");
  static const char *const nodes[] = {"one", "two", "three", "three"};
  for (int i = 0; i < COUNT_OF(nodes); i++) {
    kill_run(hold_run(nodes[i], "--output k.h5 --checkpoint killed", "killed.part*"));
    assert_int_equal(count_files("k.h5.part*"), 2);
    assert_int_equal(count_files("killed.part*"), 1);
  }
  assert_exits(start_on("one", ENOSYS, "--input a.h5 --output k.h5 --checkpoint ./killed"), 0,
               "wrote");
  kill_run(hold_run("one", "--output k.h5 --checkpoint-every auto", "k.h5.part*"));
  assert_exits(start_on("one", ENOSYS, "--input a.h5 --output k.h5"), 0, "wrote");
  assert_int_equal(remove("k.h5.part-of-mine"), 0);
  assert_int_equal(count_files("k*.part*"), 0);
}

TEST(a_file_system_needs_no_locks) {
  static const int errors[] = {ENOSYS, ENOLCK, EOPNOTSUPP, 524};
  for (int i = 0; i < COUNT_OF(errors); i++) {
    assert_exits(start_on("one", errors[i], "--input a.h5 --checkpoint unlocked --resume"), 0,
                 "wrote     a.rec.h5");
  }
  assert_exits(start_program("export HDF5_USE_FILE_LOCKING=TRUE " ON_CLUSTER_NODE,
                             "--input a.h5 --output unlocked.npy"),
               0, "wrote");
}

TEST(an_input_that_is_being_written_is_refused) {
  const int writer = open("a.h5", O_RDWR | O_CLOEXEC);
  assert_int_equal(flock(writer, LOCK_EX), 0); /* as HDF5 does */
  const struct run refused = run_program("--input a.h5");
  const struct run insisting =
      finish_program(start_program("export HDF5_USE_FILE_LOCKING=FALSE", "--input a.h5"));
  close(writer);
  assert_holds(refused.err, "another program has a.h5 open for writing");
  assert_int_equal(refused.status, 2);
  assert_int_equal(insisting.status, 0);
}

TEST(a_rerun_removes_the_earlier_siblings) {
  run_ok("--input a.h5 --samples 2 --keep-samples --output q.npy");
  assert_int_equal(count_files("q.*"), 6);
  assert_int_equal(run_program("--input a.h5 --mask a.h5:truth --output q.npy").status, 2);
  assert_int_equal(count_files("q.*"), 6);
  assert_string_equal(run_ok("--input a.h5 --output q.npy --quiet").err, "");
  assert_int_equal(count_files("q.*"), 2);

  run_ok("simulate --shape 96x96 --box 1 --power a.h5 --sigma 1 --holes 0.2 --output q.npy");
  assert_int_equal(count_files("q.history.npy"), 0);
  run_ok("simulate --shape 96x96 --box 1 --power a.h5 --exposure 1 --output q.npy");
  assert_int_equal(count_files("q.mask.npy") + count_files("q.sigma.npy"), 0);
  run_ok("--input a.h5 --output q.npy --truth q.truth.npy");
  assert_int_equal(count_files("q.truth.npy"), 1);
  assert_int_equal(count_files("q.*"), 3);
}

TEST(a_rerun_spares_the_users_files) {
  run_ok("simulate --shape 96x96 --box 1 --power a.h5 --sigma 1 --holes 0.2 --output u.npy");
  assert_int_equal(rename("u.npy", "moved.npy"), 0);
  run_ok("--input a.h5 --output u.signal.npy");
  write_text("u.std.npy", "the user's");
  assert_int_equal(symlink("u.signal.history.npy", "u.bands.npy"), 0);
  const size_t files = count_files("u.*");
  for (int i = 0; i < 2; i++) {
    const struct run run = run_ok("--input a.h5 --output u.npy");
    assert_holds(run.err, "note: u.std.npy is not from this run");
    assert_null(strstr(run.err, "u.mask.npy"));
    assert_int_equal(count_files("u.*"), files + 2);
  }
  run_ok("--input moved.npy --box 1 --mask u.mask.npy --sigma u.sigma.npy --power a.h5 --output "
         "u.npy");
  assert_int_equal(count_files("u.*"), files + 2);
  assert_holds(run_program("--input a.h5 --power u.power.npy --output u.npy").err,
               "would replace the input");
}

TEST(the_output_names_the_transforms_and_keeps_a_path_as_text) {
  assert_holds(run_ok("--input a.h5 --output o.h5 --fft simd --json").out, "\"fft\": \"simd\"");
  assert_holds(run_ok("--input a.h5 --output o.h5 --fft fftw --wisdom 007").err, "FFTs by fftw");
  assert_text_attribute("o.h5", "/", "fft", "fftw");
  assert_text_attribute("o.h5", "options", "wisdom", "007");
}

static double chi2_of(const char *file, const char *slice) {
  char words[256] = "--json --max-iterations 3 --output o.h5 ";
  append(words, sizeof words, "--input '%s%s'", file, slice);
  const struct run run = run_program(words);
  assert_int_equal(run.status, 3);
  return json_number(run.out, "chi2");
}

static void check_round_trip(const char *file) {
  char words[256] = "simulate --shape 96x96 --box 1 --power-law 1,-3 --sigma 0.01 --holes 0.3 ";
  append(words, sizeof words, "--output %s", file);
  run_ok(words);
  const struct run full = finish_program(start_program("trap '' XFSZ; ulimit -f 100", words));
  assert_holds(full.err, "cannot write");
  assert_int_equal(full.status, 1);
  assert_int_equal(count_files("b.*"), 1);
  assert_near(chi2_of(file, ""), chi2_of("a.h5", ""), 1e-9);
  assert_near(chi2_of(file, "[80:8:-2,5:]"), chi2_of("a.h5", "[80:8:-2,5:]"), 1e-9);
  remove(file);
}

TEST(a_simulation_in_npz_solves_alike) { check_round_trip("b.npz"); }

TEST(a_simulation_in_netcdf_solves_alike) {
  if (run_program("plan --shape 8x8 --output b.nc").status == 2) {
    skip(); /* built without libnetcdf */
  }
  check_round_trip("b.nc");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_file_system_needs_no_locks),
      cmocka_unit_test(an_input_that_is_being_written_is_refused),
      cmocka_unit_test(two_runs_with_one_output_both_succeed),
      cmocka_unit_test(two_runs_with_one_checkpoint_leave_it_whole),
      cmocka_unit_test(killed_runs_leave_no_pile_of_files),
      cmocka_unit_test(a_rerun_removes_the_earlier_siblings),
      cmocka_unit_test(the_output_names_the_transforms_and_keeps_a_path_as_text),
      cmocka_unit_test(a_rerun_spares_the_users_files),
      cmocka_unit_test(a_simulation_in_npz_solves_alike),
      cmocka_unit_test(a_simulation_in_netcdf_solves_alike),
  };
  return cmocka_run_group_tests(tests, enter, sandbox_leave);
}
