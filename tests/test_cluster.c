/* The program on a cluster: killed, told to end, and short of disk or of address space. */
#include "tests/sandbox.h"

#include "base/text.h"

#include <signal.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CELLS = 40 * 36 * 32 };

static const char long_run[] = "--input a.h5 --tolerance 1e-7 --samples 12 --keep-samples --json ";
static const char requeued[] = "--checkpoint state --checkpoint-every 3 --resume --output b.h5";

static int enter(void **unused) {
  const int status = sandbox_enter(unused);
  run_ok("simulate --shape 40x36x32 --box 100 --power-law 30,-2 --sigma 0.05 --holes 0.3 --output "
         "a.h5");
  return status;
}

static pid_t start_requeued(const char *before, int threads) {
  char words[256] = "";
  append(words, sizeof words, "%s%s --threads %d", long_run, requeued, threads);
  return start_program(before, words);
}

/* Each checkpoint is a new file, with a later time. */
static int64_t stamp_of(const char *path) {
  struct stat status = {0};
  stat(path, &status);
  return status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

static void await_checkpoint(int64_t earlier) {
  for (int waited = 0; stamp_of("state") == earlier; waited++) {
    assert_below(waited, 60000);
    usleep(500);
  }
}

static void assert_same_result(void) {
  static const struct {
    const char *name;
    int64_t count;
  } grids[] = {{"field", CELLS}, {"std", CELLS}, {"samples", INT64_C(12) * CELLS}};
  for (int i = 0; i < COUNT_OF(grids); i++) {
    double *whole = get_dataset("a.rec.h5", grids[i].name, grids[i].count);
    double *pieced = get_dataset("b.h5", grids[i].name, grids[i].count);
    assert_memory_equal(whole, pieced, sizeof(double) * (size_t)grids[i].count);
    free(whole);
    free(pieced);
  }
  assert_near(get_number("b.h5", "/", "chi2"), get_number("a.rec.h5", "/", "chi2"), 0);
  assert_int_equal(count_files("*.part*"), 0);
}

TEST(twenty_kills_change_no_bit) {
  run_ok(long_run);
  for (int kills = 0; kills < 20; kills++) {
    const int64_t earlier = stamp_of("state");
    const pid_t child = start_requeued("", 1 + kills % 3);
    if (kills % 5 > 0) { /* the others come before or during the resuming */
      await_checkpoint(earlier);
    }
    usleep((useconds_t)(8000 * (1 + next_random())));
    kill(child, SIGKILL);
    int status = 0;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFSIGNALED(status));
  }
  const struct run last = finish_program(start_requeued("", 2));
  assert_int_equal(last.status, 0);
  assert_holds(last.out, "\"resumed\": true");
  assert_same_result();

  /* The job may be queued once too often. */
  assert_int_equal(finish_program(start_requeued("", 2)).status, 0);
  assert_same_result();
}

TEST(a_signal_or_a_full_disk_loses_nothing) {
  run_ok(long_run);
  remove("state");
  for (int i = 0; i < 2; i++) {
    remove("b.h5");
    const int64_t earlier = stamp_of("state");
    const pid_t child = start_requeued("", 1);
    await_checkpoint(earlier);
    kill(child, i ? SIGINT : SIGTERM);
    const struct run run = finish_program(child);
    assert_int_equal(run.status, 3);
    assert_holds(run.err, "--resume goes on");
    assert_int_equal(get_number("b.h5", "/", "converged"), 0);
  }
  const int64_t stamps[] = {stamp_of("state"), stamp_of("b.h5")};
  const struct run full = finish_program(start_requeued("ulimit -f 200", 1));
  assert_int_equal(full.status, 1);
  assert_holds(full.err, "cannot write");
  assert_int_equal(stamp_of("state"), stamps[0]);
  assert_int_equal(stamp_of("b.h5"), stamps[1]);
  assert_int_equal(finish_program(start_requeued("", 2)).status, 0);
  assert_same_result();
}

TEST(a_bad_place_for_the_checkpoint_is_found_before_the_solve) {
  static const char *const cases[][2] = {
      {"--checkpoint no/state", "No such file"},
      {"--checkpoint a.h5", "is not a checkpoint"},
      {"--checkpoint .", "is not a checkpoint"},
      {"--checkpoint ./c.h5 --output c.h5", "both the output and"},
      {"--checkpoint-every 5", "give --checkpoint FILE"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    char words[256] = "--input a.h5 ";
    append(words, sizeof words, "%s", cases[i][0]);
    const struct run run = run_program(words);
    assert_int_equal(run.status, 2);
    assert_holds(run.err, cases[i][1]);
    assert_null(strstr(run.err, "iteration"));
  }
}

/* Each was written part of the way through this run. */
TEST(released_checkpoints_still_resume) {
  static const char *const runs[][3] = {
      {"cg", "input", ""},
      {"lbfgs", "input", "--method lbfgs --precision single"},
      {"samples", "input", "--samples 3"},
      {"fit", "input", "--fit bias"},
      {"newton", "counts", ""},
      {"nonlinear", "counts", "--beam 0.1"},
      {"two-sets", "input", "--and --input \"$RELEASED_FILES/format1-input.h5\" --bias 2"},
      {"two-fields", "input", "--fields 2 --power-law 1,-2 --mix 1,0.5 --truth none"},
      {"counts-and-map", "input",
       "--and --input \"$RELEASED_FILES/format1-input.h5\" --model lognormal --bias 0.3"}};
  for (int i = 0; i < COUNT_OF(runs); i++) {
    char before[256] = "";
    char words[512] = "";
    append(before, sizeof before, "cat \"$RELEASED_FILES/format1-%s.checkpoint\" >released",
           runs[i][0]);
    append(words, sizeof words,
           "--input \"$RELEASED_FILES/format1-%s.h5\" %s --json --output whole.h5", runs[i][1],
           runs[i][2]);
    const double whole = json_number(run_ok(words).out, "chi2");
    append(words, sizeof words,
           " --checkpoint released --resume --truth whole.h5:field --output pieced.h5");
    const struct run run = finish_program(start_program(before, words));
    assert_int_equal(run.status, 0);
    assert_holds(run.out, "\"resumed\": true");
    assert_below(json_number(run.out, "truth_error"), 2e-3);
    assert_near(json_number(run.out, "chi2"), whole, 1e-2);
  }
}

/* Its fit had ended, with a bias that a fresh one misses by 0.2%. */
TEST(a_released_joint_fit_is_kept) {
  const struct run run =
      finish_program(start_program("cat \"$RELEASED_FILES/format1-joint-fit.checkpoint\" >released",
                                   "--input \"$RELEASED_FILES/format1-input.h5\" --fit bias "
                                   "--and --input \"$RELEASED_FILES/format1-input.h5\" --bias 2 "
                                   "--checkpoint released --resume --json --output pieced.h5"));
  assert_int_equal(run.status, 0);
  assert_holds(run.out, "\"resumed\": true");
  assert_near(json_number(run.out, "bias"), 1.4175000257515793, 1e-12);
}

/* Each is of a finished run, whose answer was far off. */
/* It was stopped at its 40th sample, with a fit behind it. */
TEST(released_chains_go_on) {
  const struct run run = finish_program(start_program(
      "cat \"$RELEASED_FILES/format1-chains.checkpoint\" >released",
      "--input \"$RELEASED_FILES/format1-counts.h5\" --sampler mcmc --chains 2 --power auto "
      "--fit level --seed 4 --checkpoint released --resume --json --output pieced.h5"));
  assert_int_equal(run.status, 0);
  assert_holds(run.out, "\"resumed\": true");
  assert_near(json_number(run.out, "samples"), 400, 0);
}

TEST(released_checkpoints_of_wrong_answers_give_right_ones) {
  static const char *const runs[][4] = {
      {"noise-power", "input", "--noise-power \"$RELEASED_FILES/format1-input.h5:power\"",
       "starts afresh"},
      {"small-steps", "sparse", "--method lbfgs", "resumed from a checkpoint"}};
  for (int i = 0; i < COUNT_OF(runs); i++) {
    char before[256] = "";
    char words[512] = "";
    append(before, sizeof before, "cat \"$RELEASED_FILES/format1-%s.checkpoint\" >released",
           runs[i][0]);
    append(words, sizeof words,
           "--input \"$RELEASED_FILES/format1-%s.h5\" %s --json --output whole.h5", runs[i][1],
           runs[i][2]);
    run_ok(words);
    append(words, sizeof words,
           " --checkpoint released --resume --truth whole.h5:field --output pieced.h5");
    const struct run run = finish_program(start_program(before, words));
    assert_int_equal(run.status, 0);
    assert_holds(run.err, runs[i][3]);
    assert_below(json_number(run.out, "truth_error"), 2e-3);
    assert_holds(run_ok(words).out, "\"resumed\": true");
  }
}

static struct run run_within(const char *limit, int kibibytes, const char *words) {
  char before[64] = "";
  append(before, sizeof before, "ulimit %s %d; ulimit -t 20", limit, kibibytes);
  return finish_program(start_program(before, words));
}

/* From the least limit in which the libraries load, to well past the first success. */
static void sweep(const char *limit, const char *words) {
  int kibibytes = 4096;
  while (run_within(limit, kibibytes, "--version").status != 4) {
    assert_below(kibibytes += 4096, 1 << 20);
  }
  for (int successes = 0; successes < 4; kibibytes += 2500) {
    const struct run run = run_within(limit, kibibytes, words);
    if (run.status != 0 && (run.status != 4 || !strstr(run.err, "reconstruct: "))) {
      fail_msg("%s under ulimit %s %d exits %d: %s", words, limit, kibibytes, run.status, run.err);
    }
    successes += run.status == 0;
    assert_below(kibibytes, 1 << 20);
  }
}

TEST(under_any_address_limit_a_run_succeeds_or_exits_4) {
#ifdef __SANITIZE_ADDRESS__
  skip(); /* the sanitizer reserves terabytes */
#endif
  run_ok(
      "simulate --shape 3x16411 --box 1 --power-law 1,-2 --sigma 1 --holes 0.3 --output primes.h5");
  sweep("-v", "--input primes.h5 --threads 6 --output out.fits");
  sweep("-v", "--input a.h5 --threads 2 --checkpoint swept --samples 1 --plot a.png");
  sweep("-d", "--input primes.h5 --threads 3");
}

TEST(what_is_past_a_limit_is_refused_in_little_memory_and_time) {
  const hid_t type = H5T_NATIVE_DOUBLE;
  put_dataset("vast.h5", "data", (struct shape){3, {1 << 20, 1 << 20, 1 << 20}}, H5T_NATIVE_UINT8,
              H5P_DEFAULT, NULL);
  put_dataset("long.h5", "data", (struct shape){2, {2, 1 << 29}}, type, H5P_DEFAULT, NULL);
  put_dataset("large.h5", "data", (struct shape){3, {1 << 15, 1 << 15, 1 << 15}}, type, H5P_DEFAULT,
              NULL);
  put_dataset("rows.h5", "power", (struct shape){2, {1 << 30, 2}}, type, H5P_DEFAULT, NULL);
  static const struct {
    const char *before, *words;
    int status;
    const char *message;
  } cases[] = {
      {"", "--input vast.h5 --power-law 1,-2", 2, "2^48"},
      {"", "--input long.h5 --power-law 1,-2", 2, "2^28"},
      {"", "--input large.h5 --power-law 1,-2", 4, "this run needs"},
      {"", "--input a.h5 --power rows.h5", 2, "rows.h5"},
      {"", "--input a.h5 --power /dev/zero", 2, "over 64 MiB"},
      {"yes 1 | head -c 3000000 | tr '\\n' ' ' >wide.txt", "--input a.h5 --power wide.txt", 2,
       "over 1 MiB long"},
      {"yes '1 2' | head -n 2100000 >tall.txt", "--input a.h5 --power tall.txt", 2, "fewer rows"},
      {"printf '\\223NUMPY\\2\\0\\377\\377\\377\\177' >head.npy", "--input head.npy", 2,
       "over 64 KiB"}};
  for (int i = 0; i < COUNT_OF(cases); i++) {
    char before[256] = "ulimit -t 20\n";
    char words[256] = "--box 100 --sigma 1 ";
    append(before, sizeof before, "%s", cases[i].before);
#ifndef __SANITIZE_ADDRESS__
    append(before, sizeof before, "\nulimit -v 300000");
#endif
    append(words, sizeof words, "%s", cases[i].words);
    const struct run run = finish_program(start_program(before, words));
    assert_holds(run.err, cases[i].message);
    assert_int_equal(run.status, cases[i].status);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(twenty_kills_change_no_bit),
      cmocka_unit_test(a_signal_or_a_full_disk_loses_nothing),
      cmocka_unit_test(a_bad_place_for_the_checkpoint_is_found_before_the_solve),
      cmocka_unit_test(released_checkpoints_still_resume),
      cmocka_unit_test(a_released_joint_fit_is_kept),
      cmocka_unit_test(released_chains_go_on),
      cmocka_unit_test(released_checkpoints_of_wrong_answers_give_right_ones),
      cmocka_unit_test(under_any_address_limit_a_run_succeeds_or_exits_4),
      cmocka_unit_test(what_is_past_a_limit_is_refused_in_little_memory_and_time),
  };
  return cmocka_run_group_tests(tests, enter, sandbox_leave);
}
