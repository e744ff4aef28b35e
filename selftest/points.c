#include "selftest/points.h"

#include "base/random.h"
#include "selftest/solves.h"

#include <stdlib.h>

enum { POINTS = 300, CELLS = 360, COLUMNS = 4 }; /* the last column holds the values */

static const struct scene {
  const char *name;
  int ndim;
  int64_t shape[3];
  const char *response, *observer;
} scenes[] = {{"points", 2, {18, 20}, "scalar", "none"},
              {"points, radial", 3, {6, 5, 12}, "velocity", "0.4,0.5,0.6"}};

struct trial {
  const struct scene *scene;
  double table[COLUMNS][POINTS];
  double reference[CELLS];
};

static rec_status set_scene(rec_solver *solver, const struct trial *trial) {
  TRY(rec_set(solver, "response", trial->scene->response));
  TRY(rec_set(solver, "observer", trial->scene->observer));
  TRY(rec_set_power_law(solver, 1, -2));
  TRY(rec_set_points(solver, "points", POINTS));
  for (int axis = 0; axis < trial->scene->ndim; axis++) {
    TRY(rec_set_point_column(solver, "points", numbered("coordinate", axis).text,
                             trial->table[axis], REC_FLOAT64, NULL));
  }
  TRY(rec_set_grid(solver, "data", trial->table[COLUMNS - 1], REC_FLOAT64, NULL));
  return rec_set_uniform(solver, "sigma", 0.2);
}

static rec_status solve(rec_solver *solver, const char *backend, const char *precision,
                        const char *tolerance) {
  TRY(rec_set(solver, "backend", backend));
  TRY(rec_set(solver, "precision", precision));
  TRY(rec_set(solver, "tolerance", tolerance));
  const rec_status status = rec_solve(solver);
  return status == REC_STOPPED_EARLY ? REC_OK : status;
}

static rec_status compare_scene(rec_solver *solver, struct trial *trial, bool has_gpu, FILE *out,
                                int *mismatches) {
  static const char *const settings[][2] = {{"double", "1e-8"}, {"single", "1e-3"}};
  TRY(set_scene(solver, trial));
  TRY(solve(solver, "cpu", "double", "1e-11"));
  TRY(rec_get_grid(solver, "field", trial->reference, REC_FLOAT64, NULL));
  TRY(rec_set_grid(solver, "truth", trial->reference, REC_FLOAT64, NULL));
  for (int i = 0; i < (has_gpu ? 2 : 1) * COUNT_OF(settings); i++) {
    const char *const *setting = settings[i % COUNT_OF(settings)];
    const char *backend = i < COUNT_OF(settings) ? "cpu" : "cuda";
    TRY(solve(solver, backend, setting[0], setting[1]));
    const struct mock_result result = mock_result_of(solver);
    *mismatches += !print_solve(out, (const char *[]){trial->scene->name, setting[0], backend},
                                &result, strtod(setting[1], NULL));
  }
  return REC_OK;
}

rec_status compare_solves_at_points(bool has_gpu, FILE *out, int *mismatches) {
  struct trial trial;
  for (int i = 0; i < COLUMNS * POINTS; i++) {
    double pair[2];
    random_uniform_pair(0, STREAM_FIELD, i, pair);
    trial.table[i / POINTS][i % POINTS] = pair[0];
  }
  for (trial.scene = scenes; trial.scene < scenes + COUNT_OF(scenes); trial.scene++) {
    rec_solver *solver = NULL;
    TRY(rec_create(&solver, trial.scene->ndim, trial.scene->shape, (const double[]){1, 1, 1}));
    const rec_status status = compare_scene(solver, &trial, has_gpu, out, mismatches);
    rec_destroy(solver);
    TRY(status);
  }
  return REC_OK;
}
