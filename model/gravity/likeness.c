#include "model/gravity/likeness.h"

/* In cells. The clouds' own is 0.5, but short waves are moved about too much to be measured that
 * well. It is empirical. */
static const double cloud_width = 0.67;

/* A long wave's flow is 1 / kh cells for a unit of its density, so it moves the structure by this
 * times the field's variance, over (kh)^2, in power. It is empirical. */
static const double stiffness_of_flows = 0.03;

/* (k h)^2, for the sides h of a cell. */
static double squared_phase(const struct grid *grid, const struct strip_waves *waves, int64_t j) {
  double sum = 0;
  for (int axis = 0; axis < grid->ndim; axis++) {
    const double phase = waves->k[axis][j] * grid->box[axis] / (double)grid->shape[axis];
    sum += phase * phase;
  }
  return sum;
}

void gaussian_window(const struct engine *engine, double width, const struct strip *strip,
                     double *window) {
  struct strip_waves waves;
  describe_waves(engine, strip, &waves);
  for (int64_t j = 0; j < strip->count; j++) {
    window[j] = exp(-width * width * squared_phase(engine->grid, &waves, j) / 2);
  }
}

/* About an observer, mu^2 takes its mean. */
void likeness_of_gravity(const struct engine *engine, const struct gravity_settings *gravity,
                         const struct prior *units, const struct strip *strip, double *gain) {
  const int ndim = engine->grid->ndim;
  const double variance = units->field_variance * units->field_unit * units->field_unit;
  struct strip_waves waves;
  describe_waves(engine, strip, &waves);
  gaussian_window(engine, cloud_width, strip, gain);
  for (int64_t j = strip->k_squared[0] == 0; j < strip->count; j++) {
    const double along = waves.k[ndim - 1][j];
    const double mu_squared =
        gravity->layout.is_radial ? 1.0 / ndim : along * along / strip->k_squared[j];
    gain[j] *= (1 + gravity->growth_rate * mu_squared) *
               sqrt(1 + stiffness_of_flows * variance / squared_phase(engine->grid, &waves, j));
  }
}

double mean_likeness(const struct grid *grid) {
  const double along_an_axis = erf(M_PI * cloud_width) / (2 * sqrt(M_PI) * cloud_width);
  return pow(along_an_axis, (grid->n[0] > 1) + (grid->n[1] > 1) + 1);
}
