/* A mass map from weak lensing: draw a convergence field, observe its shear around the holes that
 * bright stars leave, and reconstruct it. */
#include <math.h>
#include <reconstruct.h>
#include <stdio.h>

enum { ROWS = 80, COLUMNS = 96 };

int main(void) {
  static uint8_t mask[ROWS][COLUMNS];
  static double kappa[ROWS][COLUMNS];
  static double g1[ROWS][COLUMNS];
  static double g2[ROWS][COLUMNS];
  const int64_t shape[] = {ROWS, COLUMNS}; /* y, then x */
  const double box[] = {0.04, 0.048};      /* radians, so that k is the multipole ell */
  for (int y = 0; y < ROWS; y++) {
    for (int x = 0; x < COLUMNS; x++) {
      mask[y][x] = hypot(y % 27 - 13, x % 32 - 16) > 3;
    }
  }

  /* The noise and the mask have no number, so each serves both components. */
  rec_solver *solver = NULL;
  const int failed =
      rec_create(&solver, 2, shape, box) || rec_set_power_law(solver, 1e-3, -2) ||
      rec_set(solver, "response", "shear") || rec_set_uniform(solver, "sigma", 0.02) ||
      rec_set_grid(solver, "mask", mask, REC_UINT8, NULL) ||

      rec_simulate(solver) || rec_get_grid(solver, "truth", kappa, REC_FLOAT64, NULL) ||
      rec_get_grid(solver, "data[0]", g1, REC_FLOAT64, NULL) ||
      rec_get_grid(solver, "data[1]", g2, REC_FLOAT64, NULL) ||

      rec_set_grid(solver, "truth", kappa, REC_FLOAT64, NULL) ||
      rec_set_grid(solver, "data[0]", g1, REC_FLOAT64, NULL) ||
      rec_set_grid(solver, "data[1]", g2, REC_FLOAT64, NULL) || rec_solve(solver);
  if (failed) {
    fprintf(stderr, "%s\n", rec_error());
    rec_destroy(solver);
    return 1;
  }

  const double error = rec_report(solver, "truth_error");
  printf("%s: error %.3f of the field's rms\n", rec_report_text(solver, "stop_reason"), error);
  int64_t rows = 0;
  const double *chi2 = rec_column(solver, "component_chi2", &rows);
  const double *observed = rec_column(solver, "component_observed", &rows);
  for (int i = 0; i < rows; i++) {
    printf("g%d: chi2 %.0f for %.0f cells\n", i + 1, chi2[i], observed[i]);
  }

  /* Lensing makes no B modes, so far more than the noise's points to a wrong sign. */
  const double b_mode = *rec_column(solver, "set_b_mode", &rows);
  const double b_mode_error = *rec_column(solver, "set_b_mode_error", &rows);
  printf("the B modes have %.2f +- %.2f times the power of the noise\n", b_mode, b_mode_error);
  for (int i = 0; rec_note(solver, i); i++) {
    printf("note: %s\n", rec_note(solver, i));
  }
  rec_destroy(solver);
  return !(error < 0.6 && fabs(b_mode - 1) < 4 * b_mode_error);
}
