/* Random problems against dense algebra. For other cases than these, set LINEAR_CASES or
 * NONLINEAR_CASES in the environment to COUNT, or to COUNT,FIRST. */
#include "base/text.h"
#include "tests/random_problem.h"

static rec_status solve_or_stop(rec_solver *solver) {
  const rec_status status = rec_solve(solver);
  assert_ok(status == REC_STOPPED_EARLY ? REC_OK : status);
  return status;
}

/* From nearly the same field to an unrelated one. The mean stays. */
static void disturb_truth(struct random_problem *problem) {
  const double change = pow(10, random_between(-3, 0));
  double *other = dense_draw(&problem->model, prior_eigenvalue);
  for (int64_t i = 0; i < problem->sample.cells; i++) {
    problem->truth[i] += change * other[i];
  }
  free(other);
}

/* Padding starts at the given mean. */
static void lend_initial(struct random_problem *problem, rec_solver *const *solvers, int count) {
  double *initial = new_doubles(problem->sample.cells);
  const struct shape window = problem->window;
  for (int64_t i = 0; i < problem->sample.cells; i++) {
    initial[i] = isnan(problem->model.mean) ? 0 : problem->model.mean;
  }
  for (int64_t i = 0; i < window.n[0] * window.n[1] * window.n[2]; i++) {
    const int64_t place = place_in(problem->sample.shape, window, i);
    initial[place] = problem->truth[place];
  }
  free(problem->truth);
  problem->truth = initial;
  for (int i = 0; i < count; i++) {
    problem_lend(problem, solvers[i], "initial", initial);
  }
}

static void prepare_start(struct random_problem *problem, rec_solver *const *solvers, int count) {
  disturb_truth(problem);
  if (problem->start == START_INITIAL) {
    lend_initial(problem, solvers, count);
  } else if (problem->start == START_WARM) {
    for (int i = 0; i < count; i++) {
      solve_or_stop(solvers[i]);
      assert_ok(rec_set(solvers[i], "warm-start", "true"));
    }
    problem_observe(problem);
  }
}

/* The exact answer, or the local minimum; NULL if there is none. */
static double *exact_near(const struct random_problem *problem, const double *field) {
  return problem->model.kind == DENSE_LINEAR
             ? dense_solve(&problem->sample, problem->model.mean, &(double){0})
             : dense_minimum(&problem->model, field);
}

static void paste_window(const struct random_problem *problem, const double *window,
                         double *field) {
  const struct shape shape = problem->window;
  for (int64_t i = 0; i < shape.n[0] * shape.n[1] * shape.n[2]; i++) {
    field[place_in(problem->sample.shape, shape, i)] = window[i];
  }
}

/* A result that lacks its padding is pasted into `field`, only to start the search for a minimum.
 */
static double error_in_window(const struct random_problem *problem, rec_solver *solver,
                              double *field) {
  const int64_t cells = problem->sample.cells;
  double *window = new_doubles(cells);
  assert_ok(rec_get_grid(solver, "field", window, REC_FLOAT64, NULL));
  paste_window(problem, window, field);
  double *exact = exact_near(problem, field);
  double error = INFINITY;
  if (exact) {
    memcpy(field, exact, sizeof(double) * (size_t)cells);
    paste_window(problem, window, field);
    error = dense_distance(&problem->model, field, exact);
  }
  free(window);
  free(exact);
  return error;
}

/* Where there is padding, the second solver has it and the first a mask in its place. */
static double error_of(const struct random_problem *problem, rec_solver *const *solvers) {
  double *field = new_doubles(problem->sample.cells);
  assert_ok(rec_get_grid(solvers[0], "field", field, REC_FLOAT64, NULL));
  double *exact = exact_near(problem, field);
  double error = exact ? dense_distance(&problem->model, field, exact) : INFINITY;
  if (solvers[1] && error <= problem->tolerance) {
    error = error_in_window(problem, solvers[1], field);
  }
  free(exact);
  free(field);
  return error;
}

struct record {
  int converged, missed;
};

static void check_case(bool linear, int number, struct record *record) {
  struct random_problem problem;
  problem_create(&problem, linear, number);
  const int count = 1 + has(&problem.recipe, FEATURE_pad);
  rec_solver *solvers[2] = {problem_solver(&problem, false),
                            count > 1 ? problem_solver(&problem, true) : NULL};
  const bool mixes =
      linear && number / count_recipes(linear) % 2 && !has(&problem.recipe, FEATURE_single);
  for (int i = 0; i < count && mixes; i++) {
    assert_ok(rec_set(solvers[i], "precision", "mixed"));
  }
  prepare_start(&problem, solvers, count);
  bool has_converged = true;
  for (int i = 0; i < count; i++) {
    has_converged &= solve_or_stop(solvers[i]) == REC_OK;
  }
  const double error = has_converged ? error_of(&problem, solvers) : 0;
  if (!(error <= problem.tolerance)) {
    char text[256] = "";
    problem_describe(&problem, text, sizeof text);
    print_error("case %d (%s) is called converged to %g after %.0f iterations, but is off by %g\n",
                number, text, problem.tolerance, rec_report(solvers[0], "iterations"), error);
    record->missed++;
  }
  record->converged += has_converged;
  rec_destroy(solvers[0]);
  rec_destroy(solvers[1]);
  problem_free(&problem);
}

/* A solver that never claimed to converge would miss nothing, so most cases must. */
static void check_cases(bool linear, int rounds, double least_share) {
  double asked[2] = {rounds * count_recipes(linear), 0};
  const char *text = getenv(linear ? "LINEAR_CASES" : "NONLINEAR_CASES");
  assert_true(!text || parse_numbers(text, ',', asked, 2) > 0);
  struct record record = {0};
  for (int i = 0; i < (int)asked[0]; i++) {
    check_case(linear, (int)asked[1] + i, &record);
  }
  print_message("%d of %.0f cases converged\n", record.converged, asked[0]);
  assert_int_equal(record.missed, 0);
  assert_below(least_share * asked[0], record.converged);
}

TEST(no_wrong_linear_answer_is_called_converged) { check_cases(true, 15, 0.9); }
TEST(no_wrong_nonlinear_answer_is_called_converged) { check_cases(false, 2, 0.9); }

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(no_wrong_linear_answer_is_called_converged),
      cmocka_unit_test(no_wrong_nonlinear_answer_is_called_converged)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
