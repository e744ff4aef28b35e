#include "model/amplitudes.h"

#include "model/power_function.h"

rec_status find_log_peak(const struct problem *problem, const struct spectrum *spectrum,
                         struct workspace *workspace, double *log_peak) {
  const struct grid *grid = &problem->grid;
  struct engine *engine = &workspace->engine;
  if (!problem->power_function) {
    const struct stretches stretch = anisotropy_stretches(&problem->model.anisotropy, grid->ndim);
    *log_peak =
        spectrum_log_peak(spectrum, stretch.least * grid->k_min, stretch.most * grid->k_max);
    return REC_OK;
  }
  double peak = 0;
  TRY(engine_agree(engine, power_function_peak(problem, workspace, table_length(engine), &peak)));
  engine_reduce(engine, &peak, 1, 0);
  *log_peak = peak > 0 ? log(peak) : -INFINITY;
  return REC_OK;
}

const double *stretched_log_k(const struct engine *engine, const struct anisotropy *anisotropy,
                              const struct strip *strip, const double *log_k, double *room) {
  const struct grid *grid = engine->grid;
  if (!anisotropy->is_set) {
    return log_k;
  }
  const struct wave_products metric = anisotropy_metric(anisotropy);
  int64_t mode[3];
  table_mode(engine, strip->first, mode);
  for (int64_t j = 0; j < strip->count; j++, table_next_mode(engine, mode)) {
    const struct wave_products products = wave_products_of(grid, mode);
    room[j] = strip->k_squared[j] > 0 ? stretched_log(&metric, &products) : log(grid->k_min);
  }
  return room;
}

/* Anything far under the least amplitude is as good as 0, and kinder to exp. */
void strip_amplitudes(const struct engine *engine, const struct spectrum *spectrum, double log_unit,
                      const struct strip *strip, const double *log_k, const double *powers,
                      double *out) {
  if (powers) {
    const double unit = exp(log_unit);
    for (int64_t j = 0; j < strip->count; j++) {
      out[j] = sqrt(powers[j] / unit);
    }
    return;
  }
  const double least_log = 2 * log(LEAST_AMPLITUDE);
  spectrum_log_powers(spectrum, log_k, strip->count, out);
  for (int64_t j = 0; j < strip->count; j++) {
    out[j] = larger((out[j] - log_unit) / 2, least_log);
  }
  engine->double_loops->exps(strip->count, out);
}
