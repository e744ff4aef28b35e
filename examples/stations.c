/* Krige scattered stations under a known spectrum, and predict along a road, with error bars. The
 * library reads the members of the structs in place, and chooses the grid. */
#include <math.h>
#include <reconstruct.h>
#include <stdio.h>

enum { STATIONS = 500, STOPS = 9, SAMPLES = 20 };

struct site {
  double y, x, value;
};

static double true_value(const struct site *site) { return sin(site->x / 9) * cos(site->y / 7); }

static int set_sites(rec_solver *solver, const char *table, const struct site *sites, int count) {
  const int64_t stride = sizeof *sites;
  return rec_set_points(solver, table, count) ||
         rec_set_point_column(solver, table, "coordinate[0]", &sites->y, REC_FLOAT64, &stride) ||
         rec_set_point_column(solver, table, "coordinate[1]", &sites->x, REC_FLOAT64, &stride);
}

int main(void) {
  static struct site stations[STATIONS];
  for (int i = 0; i < STATIONS; i++) {
    stations[i] = (struct site){60 * fmod(i * 0.56984, 1), 100 * fmod(i * 0.75488, 1), 0};
    stations[i].value = true_value(&stations[i]) + 0.14 * sin(i * i); /* noise of rms 0.1 */
  }
  struct site road[STOPS];
  for (int i = 0; i < STOPS; i++) {
    road[i] = (struct site){10 + 5 * i, 10 + 10 * i, 0};
  }

  const int64_t stride = sizeof *stations;
  int64_t shape[2] = {0}; /* these three are to be chosen */
  double box[2] = {0};
  double origin[2] = {NAN};
  rec_solver *solver = NULL;
  int failed = rec_create_for_points(&solver, 2) || rec_set_number(solver, "samples", SAMPLES) ||
               rec_set_power_law(solver, 0.02, -4) ||
               set_sites(solver, "points", stations, STATIONS) ||
               set_sites(solver, "predict", road, STOPS) ||
               rec_set_grid(solver, "data", &stations->value, REC_FLOAT64, &stride) ||
               rec_set_uniform(solver, "sigma", 0.1) ||
               rec_choose_grid(solver, shape, box, origin) || rec_solve(solver);
  for (int i = 0; i < SAMPLES && !failed; i++) {
    failed = rec_sample(solver);
  }
  double predicted[STOPS];
  double std[STOPS];
  if (failed || rec_get_grid(solver, "predicted", predicted, REC_FLOAT64, NULL) ||
      rec_get_grid(solver, "predicted_std", std, REC_FLOAT64, NULL)) {
    fprintf(stderr, "%s\n", rec_error());
    rec_destroy(solver);
    return 1;
  }

  printf("%.0f stations, on %d x %d cells\n", rec_report(solver, "points_used"), (int)shape[0],
         (int)shape[1]);
  int misses = 0;
  for (int i = 0; i < STOPS; i++) {
    printf("at x = %2.0f, y = %2.0f: %5.2f +- %.2f, and the truth is %5.2f\n", road[i].x, road[i].y,
           predicted[i], std[i], true_value(&road[i]));
    misses += !(fabs(predicted[i] - true_value(&road[i])) < 3 * std[i] && std[i] < 0.2);
  }
  rec_destroy(solver);
  return misses > 0;
}
