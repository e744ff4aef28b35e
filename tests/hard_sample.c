#include "tests/hard_sample.h"

static double length_of(const double *k) { return hypot(k[0], hypot(k[1], k[2])); }

static double below_one(const double *k) { return length_of(k) < 1; }

static double gaussian_of_three_cells(const double *k) {
  return exp(-pow(3 * length_of(k), 2) / 2);
}

static double outside_wedge(const struct sample *sample, const double *k) {
  const int last = sample->shape.ndim - 1;
  return k[last] != 0 && fabs(k[last]) >= hypot(k[0], last == 2 ? k[1] : 0);
}

const struct hardship hardships[HARDSHIP_COUNT] = {
    [QUIET_BEAM] = {"a quiet beam", -2, .beam = 4, .hole = 0.15, .sigma = 1e-3},
    [WEDGE] = {"a wedge", -2, .has_wedge = true, .hole = 0.15, .sigma = 1e-2},
    [BAND_LIMITED] = {"a limited band", -2, .boost = below_one, .hole = 0.15, .sigma = 1e-2},
    [GAUSSIAN_COVARIANCE] = {"a Gaussian covariance", 0, .boost = gaussian_of_three_cells,
                             .hole = 0.1, .scatter = 0.3, .sigma = 1e-5},
    [SMOOTH_NOISE] = {"smooth noise", -3, .sigma = 0.1, .decades = 5},
    [SMOOTH_AND_ROUGH_NOISE] = {"smooth and rough noise", -3, .hole = 0.15, .sigma = 0.1,
                                .decades = 4, .rough = 0.5},
    [BEAM_AND_UNEVEN_NOISE] = {"a beam and uneven noise", -2, .beam = 4, .hole = 0.1, .sigma = 3e-3,
                               .decades = 0.5, .rough = 0.5}};

static rec_status boosted_power(void *context, int64_t count, const double *k, double *power) {
  const struct sample *sample = context;
  for (int64_t i = 0; i < count; i++) {
    double vector[3] = {0};
    memcpy(vector, k + i * sample->shape.ndim, sizeof(double) * (size_t)sample->shape.ndim);
    const double length = length_of(vector);
    power[i] =
        length > 0 ? sample->amplitude * pow(length, sample->index) * sample->boost(vector) : 0;
  }
  return REC_OK;
}

rec_solver *hard_solver(struct sample *sample, const char *const *options) {
  rec_solver *solver = sample_solver(sample, options);
  assert_ok(sample->boost ? rec_set_power_function(solver, boosted_power, sample) : REC_OK);
  assert_ok(sample->factor ? rec_set(solver, "wedge", "1") : REC_OK);
  return solver;
}

struct sample hard_sample(const struct hardship *hardship, struct shape shape) {
  seed_random(1);
  struct sample sample = sample_create(shape);
  sample.amplitude = sample.bias = 1;
  sample.index = hardship->index;
  sample.boost = hardship->boost;
  sample.factor = hardship->has_wedge ? outside_wedge : NULL;
  for (int axis = 0; axis < shape.ndim; axis++) {
    sample.box[axis] = (double)shape.n[axis];
    sample.beam[axis] = hardship->beam;
  }
  double variance = 0;
  for (int64_t i = 0; i < sample.cells; i++) {
    double x[3] = {0};
    signed_index(shape, i, x);
    const double wave = cos(2 * M_PI * x[0] / sample.box[0]);
    sample.sigma[i] =
        hardship->sigma * pow(10, (hardship->decades * wave + hardship->rough * next_random()) / 2);
    sample.mask[i] =
        length_of(x) >= hardship->hole * sample.box[0] && random_between(0, 1) >= hardship->scatter;
    variance += prior_eigenvalue(&sample, i) / (double)sample.cells;
  }
  sample.amplitude /= variance;

  rec_solver *solver = hard_solver(&sample, NULL);
  assert_ok(rec_simulate(solver) || rec_get_grid(solver, "data", sample.data, REC_FLOAT64, NULL));
  rec_destroy(solver);
  for (int64_t i = 0; i < sample.cells; i++) {
    sample.data[i] = sample.mask[i] > 0 ? sample.data[i] : 0;
  }
  return sample;
}
