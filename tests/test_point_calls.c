/* Points through the C interface: calls out of order, and a solver that is used again. */
#include "tests/support.h"

enum { ROWS = 40, CELLS = 8 * 10 };

static double ys[ROWS], xs[ROWS], values[ROWS];

static void scatter(void) {
  for (int row = 0; row < ROWS; row++) {
    ys[row] = random_between(0, 4);
    xs[row] = random_between(0, 5);
    values[row] = random_normal();
  }
}

static void set_table(rec_solver *solver, const char *table) {
  assert_ok(rec_set_points(solver, table, ROWS));
  assert_ok(rec_set_point_column(solver, table, "coordinate[0]", ys, REC_FLOAT64, NULL));
  assert_ok(rec_set_point_column(solver, table, "coordinate[1]", xs, REC_FLOAT64, NULL));
}

static void set_stations(rec_solver *solver) {
  set_table(solver, "points");
  assert_ok(rec_set_grid(solver, "data", values, REC_FLOAT64, NULL));
  assert_ok(rec_set_uniform(solver, "sigma", 0.2));
}

static rec_solver *solver_on_grid(void) {
  rec_solver *solver = NULL;
  assert_ok(rec_create(&solver, 2, (const int64_t[]){8, 10}, (const double[]){4, 5}));
  assert_ok(rec_set_power_law(solver, 1, -2));
  assert_ok(rec_set(solver, "tolerance", "1e-9"));
  return solver;
}

TEST(tables_and_columns_are_checked_by_name) {
  rec_solver *solver = solver_on_grid();
  assert_refused(rec_set_points(solver, "stations", ROWS), REC_BAD_INPUT, "there is no table");
  assert_refused(rec_set_points(solver, "points", -1), REC_BAD_INPUT, "cannot have -1 rows");
  assert_refused(rec_set_point_column(solver, "points", "ra", xs, REC_FLOAT64, NULL), REC_BAD_INPUT,
                 "call rec_set_points first");
  set_stations(solver);
  static const char *const wrong[] = {"coordinate[2]", "z", "weight"};
  for (int i = 0; i < COUNT_OF(wrong); i++) {
    assert_refused(rec_set_point_column(solver, "points", wrong[i], xs, REC_FLOAT64, NULL),
                   REC_BAD_INPUT, "can have no column");
  }
  assert_ok(rec_set_point_column(solver, "points", "coordinate[1]", NULL, REC_FLOAT64, NULL));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "lacks the column \"coordinate[1]\"");
  assert_ok(rec_set_point_column(solver, "points", "dec", ys, REC_FLOAT64, NULL));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "lacks the column \"ra\"");
  assert_ok(rec_set_point_column(solver, "points", "ra", xs, REC_FLOAT64, NULL));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "has no centre");
  rec_destroy(solver);
}

TEST(a_grid_is_chosen_after_the_points_and_before_inputs_on_it) {
  scatter();
  int64_t shape[2] = {0};
  double box[2] = {0};
  double origin[2] = {NAN};
  rec_solver *solver = NULL;
  assert_ok(rec_create_for_points(&solver, 2));
  set_stations(solver);
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "call rec_choose_grid");
  rec_destroy(solver);

  static const double exposure[CELLS] = {1};
  solver = solver_on_grid();
  set_table(solver, "catalogue");
  assert_ok(rec_set_grid(solver, "exposure", exposure, REC_FLOAT64, NULL));
  assert_refused(rec_choose_grid(solver, shape, box, origin), REC_BAD_INPUT, "present shape");
  rec_destroy(solver);
}

TEST(what_cannot_go_with_points_is_refused) {
  scatter();
  rec_solver *solver = solver_on_grid();
  set_stations(solver);
  set_table(solver, "catalogue");
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "the set has other data too");
  rec_destroy(solver);

  solver = solver_on_grid();
  set_table(solver, "catalogue");
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "give --randoms or --exposure");
  set_table(solver, "randoms");
  assert_ok(rec_set_uniform(solver, "exposure", 1));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "an exposure too");
  assert_ok(rec_set_points(solver, "catalogue", 0));
  set_stations(solver);
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "are randoms for a catalogue");
  assert_ok(rec_set_points(solver, "randoms", 0));
  assert_ok(rec_set(solver, "observer", "0,0"));
  assert_refused(rec_solve(solver), REC_BAD_INPUT, "give --response velocity");
  rec_destroy(solver);
}

static void set_catalogue(rec_solver *solver) {
  set_table(solver, "catalogue");
  assert_ok(rec_set_uniform(solver, "exposure", 0.5));
}

static void solve_into(rec_solver *solver, double *field) {
  assert_ok(rec_solve(solver));
  assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
}

TEST(a_second_solve_sees_that_the_points_have_moved_in_their_arrays) {
  void (*const setters[])(rec_solver *) = {set_stations, set_catalogue};
  for (int i = 0; i < COUNT_OF(setters); i++) {
    rec_solver *used = solver_on_grid();
    rec_solver *fresh = solver_on_grid();
    setters[i](used);
    setters[i](fresh);
    double before[CELLS];
    double after[CELLS];
    double expected[CELLS];
    scatter();
    solve_into(used, before);
    scatter();
    solve_into(used, after);
    solve_into(fresh, expected);
    assert_below(0.5, relative_error(before, expected, CELLS));
    assert_below(relative_error(after, expected, CELLS), 1e-7);
    rec_destroy(used);
    rec_destroy(fresh);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(tables_and_columns_are_checked_by_name),
      cmocka_unit_test(a_grid_is_chosen_after_the_points_and_before_inputs_on_it),
      cmocka_unit_test(what_cannot_go_with_points_is_refused),
      cmocka_unit_test(a_second_solve_sees_that_the_points_have_moved_in_their_arrays),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
