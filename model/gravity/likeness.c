#include "model/gravity/likeness.h"

/* In cells. The clouds' own is 0.5, but short waves are moved about too much to be measured that
 * well. It is empirical. */
static const double cloud_width = 0.67;

void gaussian_window(const struct engine *engine, double width, const struct strip *strip,
                     double *window) {
  const struct grid *grid = engine->grid;
  struct strip_waves waves;
  describe_waves(engine, strip, &waves);
  for (int64_t j = 0; j < strip->count; j++) {
    double squared_phase = 0;
    for (int axis = 0; axis < grid->ndim; axis++) {
      const double phase = waves.k[axis][j] * width * grid->box[axis] / (double)grid->shape[axis];
      squared_phase += phase * phase;
    }
    window[j] = exp(-squared_phase / 2);
  }
}

/* About an observer, mu^2 takes its mean. */
void likeness_of_gravity(const struct engine *engine, const struct gravity_settings *gravity,
                         const struct strip *strip, double *gain) {
  const int ndim = engine->grid->ndim;
  struct strip_waves waves;
  describe_waves(engine, strip, &waves);
  gaussian_window(engine, cloud_width, strip, gain);
  for (int64_t j = 0; j < strip->count; j++) {
    const double along = waves.k[ndim - 1][j];
    const double mu_squared = along == 0 ? 0 : along * along / strip->k_squared[j];
    gain[j] *= 1 + gravity->growth_rate * (gravity->layout.is_radial ? 1.0 / ndim : mu_squared);
  }
}

double mean_likeness(const struct grid *grid) {
  const double along_an_axis = erf(M_PI * cloud_width) / (2 * sqrt(M_PI) * cloud_width);
  return pow(along_an_axis, (grid->n[0] > 1) + (grid->n[1] > 1) + 1);
}
