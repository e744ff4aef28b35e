/* Runs of the library that are cut short and resumed. */
#include "tests/hard_sample.h"
#include "tests/with_double.h"

#include "base/text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SAMPLES = 3 };

/* Cancels after `patience` new iterations, and folds the solve's history into one number. */
struct watch {
  int64_t patience;
  double history;
};

static int watch_run(void *context, const rec_progress *now) {
  struct watch *watch = context;
  if (now->phase == REC_PHASE_SOLVE) {
    watch->history += (double)(now->iteration * now->ffts) * (now->chi2 + now->gap);
  }
  return !now->is_replayed && --watch->patience <= 0;
}

struct outcome {
  double *grids; /* the field, the std, and the samples */
  double history, iterations;
};

struct scenario {
  const char *const *options;
  int64_t patience;
  bool has_counts, estimates_power, estimates_sigma;
  const struct hardship *hardship; /* or NULL */
};

static rec_status attempt(struct sample *sample, const struct scenario *scenario,
                          const char *const *more, int64_t patience, struct outcome *outcome) {
  rec_solver *solver = hard_solver(sample, scenario->options);
  for (; *more; more += 2) {
    assert_ok(rec_set(solver, more[0], more[1]));
  }
  assert_ok(scenario->has_counts ? rec_set_uniform(solver, "exposure", 3) : REC_OK);
  assert_ok(scenario->estimates_power ? rec_set_power_auto(solver) : REC_OK);
  assert_ok(scenario->estimates_sigma ? rec_set_sigma_auto(solver) : REC_OK);
  struct watch watch = {patience, 0};
  assert_ok(rec_set_progress(solver, watch_run, &watch) ||
            rec_set_number(solver, "samples", SAMPLES));
  memset(outcome->grids, 0, sizeof(double) * (size_t)((2 + SAMPLES) * sample->cells));
  rec_status status = rec_solve(solver);
  for (int drawn = 0; status == REC_OK && drawn < SAMPLES;) {
    status = rec_sample(solver);
    drawn = (int)rec_report(solver, "samples");
    assert_ok(status ? REC_OK
                     : rec_get_grid(solver, "sample", outcome->grids + (1 + drawn) * sample->cells,
                                    REC_FLOAT64, NULL));
  }
  if (status == REC_OK) {
    assert_ok(rec_get_grid(solver, "field", outcome->grids, REC_FLOAT64, NULL) ||
              rec_get_grid(solver, "std", outcome->grids + sample->cells, REC_FLOAT64, NULL));
  } else {
    assert_refused(status, REC_STOPPED_EARLY, "cancelled");
  }
  outcome->history = watch.history;
  outcome->iterations = rec_report(solver, "iterations");
  rec_destroy(solver);
  return status;
}

static void check_scenario(const struct scenario *scenario, const char *backend) {
  struct sample sample = scenario->hardship
                             ? hard_sample(scenario->hardship, (struct shape){2, {48, 40}})
                             : sample_create((struct shape){3, {6, 9, 8}});
  for (int64_t i = 0; i < sample.cells && scenario->has_counts; i++) {
    sample.data[i] = (double)(i * i % 7);
  }
  const int64_t numbers = (2 + SAMPLES) * sample.cells;
  struct outcome whole = {.grids = new_doubles(numbers)};
  struct outcome pieced = {.grids = new_doubles(numbers)};
  assert_ok(attempt(&sample, scenario, OPTIONS("backend", backend), INT64_MAX, &whole));
  remove("state");
  int attempts = 0;
  while (attempt(&sample, scenario,
                 OPTIONS("backend", backend, "checkpoint", "state", "resume", "true",
                         "keep-samples", "true", "threads", attempts % 2 ? "2" : "1"),
                 scenario->patience, &pieced)) {
    assert_below(++attempts, 500);
  }
  assert_below(3, attempts);
  assert_memory_equal(pieced.grids, whole.grids, sizeof(double) * (size_t)numbers);
  assert_near(pieced.history, whole.history, 0);
  assert_near(pieced.iterations, whole.iterations, 0);
  assert_int_equal(count_files("*.part*"), 0);
  free(whole.grids);
  free(pieced.grids);
  sample_free(&sample);
}

TEST(a_resumed_run_has_the_bits_of_a_whole_one) {
  const struct scenario scenarios[] = {
      {OPTIONS("tolerance", "1e-6"), .patience = 1},
      {OPTIONS("precision", "single", "mean", "1", "beam", "1", "pad", "2"), .patience = 2},
      {OPTIONS("method", "lbfgs", "history", "3", "tolerance", "1e-6"), .patience = 1},
      {OPTIONS("mean", "free", "model", "lognormal"), 2, .has_counts = true},
      {OPTIONS("model", "lognormal", "beam", "1", "tolerance", "0.01"), .patience = 3},
      {OPTIONS("tolerance", "1e-4"), 2, .has_counts = true},
      {OPTIONS("method", "lbfgs", "tolerance", "0.01"), 3, .has_counts = true},
      {OPTIONS("beam", "1", "precision", "single", "tolerance", "0.01"), 5, .has_counts = true},
      {OPTIONS("model", "21cm", "param", "z=7,b0=0.02", "bias", "1"), .patience = 23},
      {OPTIONS("fit", "noise"), .patience = 97},
      {OPTIONS("tolerance", "0.01"), 211, .estimates_power = true},
      {OPTIONS("trend", "1", "pad", "2", "anisotropy", "2,0,0,0,1,0,0,0,0.5"), .patience = 3},
      {OPTIONS("trend", "2", "fit", "noise"), .patience = 97},
      {OPTIONS("auto", "true", "tolerance", "1e-12"), 120, .estimates_power = true,
       .estimates_sigma = true}};
  for (int i = 0; i < COUNT_OF(scenarios); i++) {

    check_scenario(&scenarios[i], "cpu");
  }
}

/* With corrections, zones, the completion, its giving way to the dual, and the turn to double. */
TEST(so_does_one_in_mixed_precision_or_on_a_hard_problem) {
  static const struct hardship steep = {"needs corrections", -5, .hole = 0.03, .sigma = 0.01};
  static const struct hardship wide_hole = {"ends in the dual", -4, .hole = 0.4, .scatter = 0.3,
                                            .sigma = 1e-3};
  const struct scenario scenarios[] = {
      {OPTIONS("precision", "mixed"), .patience = 1},
      {OPTIONS("precision", "mixed", "fit", "noise", "beam", "1"), .patience = 97},
      {OPTIONS("precision", "mixed", "trend", "1"), .patience = 2},
      {OPTIONS("precision", "mixed", "tolerance", "1e-5"), 1, .hardship = &steep},
      {OPTIONS("precision", "mixed"), 7, .hardship = &hardships[SMOOTH_AND_ROUGH_NOISE]},
      {OPTIONS("precision", "mixed"), 3, .hardship = &hardships[QUIET_BEAM]},
      {OPTIONS("mean", "0"), 2, .hardship = &hardships[GAUSSIAN_COVARIANCE]},
      {OPTIONS("mean", "free"), 5, .hardship = &wide_hole}};
  for (int i = 0; i < COUNT_OF(scenarios); i++) {
    check_scenario(&scenarios[i], "cpu");
  }
}

TEST(so_does_one_on_a_gpu) {
  check_scenario(&(struct scenario){OPTIONS("tolerance", "1e-5"), .patience = 3}, "cuda");
  check_scenario(&(struct scenario){OPTIONS("tolerance", "0.01"), 4, .has_counts = true}, "cuda");
}

static rec_solver *stopped_solver(const struct sample *sample, const char *method) {
  remove("state");
  rec_solver *solver = sample_solver(sample, OPTIONS("checkpoint", "state", "resume", "true",
                                                     "max-iterations", "2", "method", method));
  assert_refused(rec_solve(solver), REC_STOPPED_EARLY, "after 2 iterations");
  assert_int_equal(rec_report(solver, "resumed"), 0);
  assert_ok(rec_set(solver, "max-iterations", NULL));
  return solver;
}

TEST(a_checkpoint_moves_between_back_ends_unless_it_holds_modes) {
  struct sample sample = sample_create((struct shape){2, {9, 12}});
  double *exact = dense_solve(&sample, NAN, &(double){0});
  rec_solver *solver = stopped_solver(&sample, "cg");
  assert_ok(rec_set(solver, "backend", "cuda"));
  double *field = solve_field(solver);
  assert_int_equal(rec_report(solver, "resumed"), 1);
  assert_below(relative_error(field, exact, sample.cells), 1e-3);
  rec_destroy(solver);
  solver = stopped_solver(&sample, "lbfgs");
  assert_ok(rec_set(solver, "backend", "cuda"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "L-BFGS on --backend 'cpu'");
  rec_destroy(solver);
  free(field);
  free(exact);
  sample_free(&sample);
}

TEST(another_runs_checkpoint_is_refused_by_the_difference) {
  struct sample sample = sample_create((struct shape){2, {9, 12}});
  rec_solver *solver = stopped_solver(&sample, "cg");
  static const char *const options[][3] = {
      {"tolerance", "1e-4", "--tolerance '0.001', but this run has '0.0001'"},
      {"precision", "single", "--precision 'double'"},
      {"pad", "1", "--pad '0'"},
      {"mean", "0", "--mean"}};
  for (int i = 0; i < COUNT_OF(options); i++) {
    assert_ok(rec_set(solver, options[i][0], options[i][1]));
    assert_refused(rec_solve(solver), REC_BAD_INPUT, options[i][2]);
    assert_ok(rec_set(solver, options[i][0], NULL));
  }
  const struct {
    double *grid;
    const char *message;
  } grids[] = {
      {sample.data, "other data"}, {sample.sigma, "another sigma"}, {sample.mask, "another mask"}};
  for (int i = 0; i < COUNT_OF(grids); i++) {
    const double was = grids[i].grid[50];
    grids[i].grid[50] = was == 1 ? 0 : 1;
    assert_refused(rec_solve(solver), REC_BAD_INPUT, grids[i].message);
    grids[i].grid[50] = was;
  }
  assert_ok(rec_set_power_law(solver, 1.001 * sample.amplitude, sample.index));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "another power spectrum");

  assert_ok(rec_set_power_law(solver, sample.amplitude, sample.index) ||
            rec_set(solver, "tolerance", "1e-3"));
  assert_ok(rec_set(solver, "samples", "3") || rec_solve(solver));
  assert_int_equal(rec_report(solver, "resumed"), 1);
  assert_ok(rec_sample(solver) || rec_sample(solver) || rec_sample(solver) ||
            rec_set(solver, "samples", "2"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "has reached sample 3");
  assert_ok(rec_set(solver, "checkpoint", NULL));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "--resume has no file");
  rec_destroy(solver);
  sample_free(&sample);
}

TEST(any_damage_is_noticed) {
  struct sample sample = sample_create((struct shape){2, {4, 5}});
  rec_solver *solver = stopped_solver(&sample, "cg");
  const int file = open("state", O_RDWR | O_CLOEXEC);
  const off_t size = lseek(file, 0, SEEK_END);
  assert_below(1000, (double)size);
  for (off_t at = 0; at < size; at += 3) {
    char byte = 0;
    assert_int_equal(
        pread(file, &byte, 1, at) + pwrite(file, &(char){(char)(byte ^ 1 << at % 7)}, 1, at), 2);
    assert_refused(rec_solve(solver), REC_BAD_INPUT, at < 24 ? "not a checkpoint" : "damaged");
    assert_int_equal(pwrite(file, &byte, 1, at), 1);
  }
  for (off_t length = size - 1; length > 0; length = length * 9 / 10) {
    assert_int_equal(ftruncate(file, length), 0);
    assert_refused(rec_solve(solver), REC_BAD_INPUT, "truncated");
  }
  close(file);
  rec_destroy(solver);
  sample_free(&sample);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_resumed_run_has_the_bits_of_a_whole_one),
      cmocka_unit_test(so_does_one_in_mixed_precision_or_on_a_hard_problem),
      DOUBLE_TEST(so_does_one_on_a_gpu),
      DOUBLE_TEST(a_checkpoint_moves_between_back_ends_unless_it_holds_modes),
      cmocka_unit_test(another_runs_checkpoint_is_refused_by_the_difference),
      cmocka_unit_test(any_damage_is_noticed),
  };
  return cmocka_run_group_tests(tests, sandbox_enter, sandbox_leave);
}
