/* A fault on a coarse grid leaves the answer right, and shows only in the work on the finer one. */
#include "api/handle.h"
#include "tests/support.h"

enum { ROWS = 512, COLUMNS = 540, CELLS = ROWS * COLUMNS };

/* Noisy shear with a wide hole, simulated into `data`. */
static rec_solver *shear_solver(double *mask, double *data) {
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < COLUMNS; x++) {
      mask[y * COLUMNS + x] = hypot(y - 200, x - 300) > 120;
    }
  }
  rec_solver *solver = NULL;
  assert_ok(rec_create(&solver, 2, (int64_t[]){ROWS, COLUMNS}, (double[]){ROWS, COLUMNS}));
  assert_ok(rec_set_power_law(solver, 1, -2));
  assert_ok(rec_set(solver, "response", "shear"));
  assert_ok(rec_set_uniform(solver, "sigma", 1));
  assert_ok(rec_set_grid(solver, "mask", mask, REC_FLOAT64, NULL));
  assert_ok(rec_simulate(solver));
  assert_ok(rec_get_grid(solver, "data[0]", data, REC_FLOAT64, NULL));
  assert_ok(rec_get_grid(solver, "data[1]", data + CELLS, REC_FLOAT64, NULL));
  assert_ok(rec_set_grid(solver, "data[0]", data, REC_FLOAT64, NULL));
  assert_ok(rec_set_grid(solver, "data[1]", data + CELLS, REC_FLOAT64, NULL));
  return solver;
}

TEST(each_coarse_grid_saves_transforms_on_the_one_above) {
  double *mask = new_doubles(CELLS);
  double *data = new_doubles(2 * (int64_t)CELLS);
  rec_solver *solver = shear_solver(mask, data);
  assert_ok(rec_solve(solver));
  const struct workspace *workspace = &solver->assembly.workspace;
  assert_int_equal(workspace->coarse_count, 2);
  const double transforms[] = {rec_report(solver, "ffts"), (double)workspace->coarse[0].engine.ffts,
                               (double)workspace->coarse[1].engine.ffts};
  const double as_measured[] = {40, 262, 713};
  for (int i = 0; i < COUNT_OF(transforms); i++) {
    print_message("grid %d: %.0f transforms\n", i, transforms[i]);
    assert_below(transforms[i], 1.15 * as_measured[i]);
  }
  rec_destroy(solver);
  free(mask);
  free(data);
}

/* Every channel sees every field through a complex multiplier, and three have correlated noise. */
TEST(the_workspace_has_room_for_the_tables_of_the_largest_problem) {
  rec_solver *solver = NULL;
  assert_ok(rec_create(&solver, 3, (int64_t[]){128, 128, 128}, (double[]){1, 1, 1}));
  assert_ok(rec_set_number(solver, "fields", REC_MOST_FIELDS));
  assert_ok(rec_set_number(solver, "samples", 2));
  for (int set = 0; set < REC_MOST_SETS; set++) {
    assert_ok(rec_select_set(solver, set));
    assert_ok(rec_set(solver, "response", "velocity"));
    assert_ok(rec_set(solver, "mix", "1,1,1,1,1,1,1,1"));
    assert_ok(rec_set_psf(solver, (int64_t[]){1, 1, 3}, (double[]){1, 2, 4}));
  }
  assert_ok(rec_set_noise_power_table(solver, 2, (double[]){1, 1e3}, (double[]){1, 1}));
  int64_t bytes = 0;
  assert_ok(rec_plan(solver, &bytes));
  assert_int_equal(solver->draft.workspace.coarse_count, 2);
  rec_destroy(solver);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_coarse_grid_saves_transforms_on_the_one_above),
      cmocka_unit_test(the_workspace_has_room_for_the_tables_of_the_largest_problem),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
