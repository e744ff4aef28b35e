#include "tests/support.h"

#include "base/text.h"

void check_below(double value, double limit, const char *what, const char *file, int line) {
  if (!(value <= limit)) {
    print_error("%s is %g, over %g\n", what, value, limit);
    _fail(file, line);
  }
}

void check_holds(const char *text, const char *part, const char *file, int line) {
  if (!strstr(text, part)) {
    print_error("'%s' is not in: %s\n", part, text);
    _fail(file, line);
  }
}

double *new_doubles(int64_t count) {
  double *doubles = calloc((size_t)count + 1, sizeof(double));
  if (!doubles) {
    abort();
  }
  return doubles;
}

static uint64_t random_state = 1;

double next_random(void) {
  random_state = random_state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
  return (double)(random_state >> 11) * 0x1p-52 - 1;
}

/* Scrambled, since neighbouring states of this generator give related numbers. */
void seed_random(uint64_t seed) {
  random_state = seed;
  for (int i = 0; i < 3; i++) {
    next_random();
    random_state ^= random_state >> 31;
  }
}

double random_between(double low, double high) {
  return low + (high - low) * (1 + next_random()) / 2;
}

double random_normal(void) {
  const double radius = sqrt(-2 * log(1 - random_between(0, 1)));
  return radius * cos(M_PI * next_random());
}

static int64_t count_cells(struct shape shape) {
  return shape.n[0] * shape.n[1] * (shape.ndim == 3 ? shape.n[2] : 1);
}

void signed_index(struct shape shape, int64_t cell, double index[3]) {
  index[2] = 0;
  for (int axis = shape.ndim - 1; axis >= 0; axis--) {
    const int64_t i = cell % shape.n[axis];
    index[axis] = (double)(2 * i > shape.n[axis] ? i - shape.n[axis] : i);
    cell /= shape.n[axis];
  }
}

static long double wide_phase(struct shape shape, int64_t mode, int64_t cell) {
  double m[3] = {0};
  double x[3] = {0};
  signed_index(shape, mode, m);
  signed_index(shape, cell, x);
  long double turns = 0;
  for (int axis = 0; axis < shape.ndim; axis++) {
    turns += (long double)((int64_t)(m[axis] * x[axis]) % shape.n[axis]) / shape.n[axis];
  }
  return 2 * M_PIl * turns;
}

double phase(struct shape shape, int64_t mode, int64_t cell) {
  return (double)wide_phase(shape, mode, cell);
}

/* One axis after another. Zeros cost nothing, so a long axis wants sparse values. */
double complex *plain_dft(struct shape shape, const double *values) {
  const int64_t cells = count_cells(shape);
  double complex *modes = (double complex *)new_doubles(2 * cells);
  for (int64_t i = 0; i < cells; i++) {
    modes[i] = values[i];
  }
  for (int64_t axis = shape.ndim - 1, stride = 1; axis >= 0; stride *= shape.n[axis--]) {
    const int64_t n = shape.n[axis];
    double complex *turns = (double complex *)new_doubles(2 * n);
    for (int64_t j = 0; j < n; j++) {
      turns[j] = cexp(-2 * M_PI * I * (double)j / (double)n);
    }
    double complex *sums = (double complex *)new_doubles(2 * cells);
    for (int64_t i = 0; i < cells; i++) {
      const int64_t j = i / stride % n;
      for (int64_t k = 0; k < n && modes[i] != 0; k++) {
        sums[i + (k - j) * stride] += modes[i] * turns[j * k % n];
      }
    }
    free(turns);
    free(modes);
    modes = sums;
  }
  return modes;
}

struct sample sample_create(struct shape shape) {
  const int64_t cells = count_cells(shape);
  struct sample sample = {shape,
                          cells,
                          .amplitude = 3,
                          .index = -2.5,
                          .bias = -1.5,
                          .data = new_doubles(cells),
                          .sigma = new_doubles(cells),
                          .mask = new_doubles(cells)};
  for (int axis = 0; axis < shape.ndim; axis++) {
    sample.box[axis] = (double)shape.n[axis] * (0.7 + 0.4 * axis);
  }
  for (int64_t i = 0; i < cells; i++) {
    double x[3] = {0};
    signed_index(shape, i, x);
    const double wave = sin(phase(shape, 1, i)) + cos(phase(shape, cells - 1, i));
    sample.sigma[i] = 0.3 * exp(0.5 * wave + 0.3 * next_random());
    sample.data[i] = 2 + 3 * wave + next_random();
    sample.mask[i] =
        hypot(x[0] / (double)shape.n[0], x[1] / (double)shape.n[1]) > 0.2 && next_random() > -0.7;
  }
  return sample;
}

void sample_free(struct sample *sample) {
  free(sample->data);
  free(sample->sigma);
  free(sample->mask);
}

rec_solver *sample_solver(const struct sample *sample, const char *const *options) {
  rec_solver *solver = NULL;
  assert_ok(rec_create(&solver, sample->shape.ndim, sample->shape.n, sample->box));
  assert_ok(rec_set_power_law(solver, sample->amplitude, sample->index));
  assert_ok(rec_set_number(solver, "bias", sample->bias));
  char beam[96] = "";
  for (int axis = 0; axis < sample->shape.ndim; axis++) {
    append(beam, sizeof beam, "%s%s", axis ? "," : "", number_text(sample->beam[axis]).text);
  }
  assert_ok(rec_set(solver, "beam", beam));
  assert_ok(rec_set_grid(solver, "data", sample->data, REC_FLOAT64, NULL));
  assert_ok(rec_set_grid(solver, "sigma", sample->sigma, REC_FLOAT64, NULL));
  assert_ok(rec_set_grid(solver, "mask", sample->mask, REC_FLOAT64, NULL));
  for (; options && options[0]; options += 2) {
    assert_ok(rec_set(solver, options[0], options[1]));
  }
  return solver;
}

double *solve_field(rec_solver *solver) {
  assert_ok(rec_solve(solver));
  double *field = new_doubles((int64_t)rec_report(solver, "cells"));
  assert_ok(rec_get_grid(solver, "field", field, REC_FLOAT64, NULL));
  return field;
}

double *solve_sample(const struct sample *sample, const char *const *options) {
  rec_solver *solver = sample_solver(sample, options);
  double *field = solve_field(solver);
  rec_destroy(solver);
  return field;
}

double wave_vector_of(const struct sample *sample, int64_t mode, double k[3]) {
  signed_index(sample->shape, mode, k);
  for (int axis = 0; axis < sample->shape.ndim; axis++) {
    k[axis] *= 2 * M_PI / sample->box[axis];
  }
  return hypot(k[0], hypot(k[1], k[2]));
}

double cell_volume(const struct sample *sample) {
  return sample->box[0] * sample->box[1] * (sample->shape.ndim == 3 ? sample->box[2] : 1) /
         (double)sample->cells;
}

double prior_eigenvalue(const struct sample *sample, int64_t mode) {
  double k[3] = {0};
  const double length = wave_vector_of(sample, mode, k);
  return mode ? sample->amplitude * pow(length, sample->index) *
                    (sample->boost ? sample->boost(k) : 1) / cell_volume(sample)
              : 0;
}

double noise_eigenvalue(const struct sample *sample, int64_t mode) {
  return mode ? sample->noise_amplitude / wave_vector_of(sample, mode, (double[3]){0}) /
                    cell_volume(sample)
              : 0;
}

double beam_response(const struct sample *sample, int64_t mode) {
  double k[3] = {0};
  wave_vector_of(sample, mode, k);
  double exponent = 0;
  for (int axis = 0; axis < sample->shape.ndim; axis++) {
    exponent += pow(k[axis] * sample->beam[axis], 2);
  }
  return exp(-exponent / (16 * log(2))) * (sample->factor ? sample->factor(sample, k) : 1);
}

int64_t separation(struct shape shape, int64_t a, int64_t b) {
  int64_t cell = 0;
  int64_t stride = 1;
  for (int axis = shape.ndim - 1; axis >= 0; axis--) {
    const int64_t n = shape.n[axis];
    cell += (a / stride % n - b / stride % n + n) % n * stride;
    stride *= n;
  }
  return cell;
}

/* Quiet data make the dense solve ill-conditioned. */
static long double *new_wide(int64_t count) {
  return (long double *)new_doubles(count * (int64_t)(sizeof(long double) / sizeof(double)));
}

/* Of S (b B)^power, by separation; for a power of 2, with the correlated noise. */
static long double *correlation(const struct sample *sample, int power) {
  long double *function = new_wide(sample->cells);
  for (int64_t mode = 0; mode < sample->cells; mode++) {
    const double noise = power == 2 ? noise_eigenvalue(sample, mode) : 0;
    const double eigenvalue = noise + prior_eigenvalue(sample, mode) *
                                          pow(sample->bias * beam_response(sample, mode), power);
    for (int64_t cell = 0; cell < sample->cells; cell++) {
      function[cell] += eigenvalue * cosl(wide_phase(sample->shape, mode, cell)) / sample->cells;
    }
  }
  return function;
}

/* Gauss-Jordan on `size` rows, each with its right-hand side last. No pivoting: the matrix is
 * positive definite but for its last row. */
static void eliminate(long double *matrix, int64_t size) {
  const int64_t width = size + 1;
  for (int64_t pivot = 0; pivot < size; pivot++) {
    const long double *source = matrix + pivot * width;
    for (int64_t row = 0; row < size; row++) {
      const long double factor = row == pivot ? 0 : matrix[row * width + pivot] / source[pivot];
      for (int64_t column = pivot; column < width; column++) {
        matrix[row * width + column] -= factor * source[column];
      }
    }
  }
  for (int64_t row = 0; row < size; row++) {
    matrix[row * width + size] /= matrix[row * width + row];
  }
}

/* The unknowns are y in each cell, which is 0 where unobserved, and then the mean. */
double *dense_solve(const struct sample *sample, double mean, double *chi2) {
  const int64_t cells = sample->cells;
  const int64_t width = cells + 2;
  long double *signal = correlation(sample, 2);
  long double *matrix = new_wide((cells + 1) * width);
  const double mean_gain = sample->bias * beam_response(sample, 0);
  long double *last = matrix + cells * width;
  for (int64_t i = 0; i < cells; i++) {
    long double *row = matrix + i * width;
    for (int64_t j = 0; j < cells; j++) {
      row[j] = sample->mask[i] * sample->mask[j] * signal[separation(sample->shape, i, j)];
    }
    row[i] += sample->sigma[i] * sample->sigma[i];
    row[cells] = sample->mask[i] * mean_gain;
    row[cells + 1] = sample->mask[i] * sample->data[i];
    last[i] = isnan(mean) ? sample->mask[i] : 0;
  }
  last[cells] = isnan(mean) ? 0 : 1;
  last[cells + 1] = isnan(mean) ? 0 : mean;
  eliminate(matrix, cells + 1);

  long double *gain = correlation(sample, 1);
  double *field = new_doubles(cells);
  *chi2 = 0;
  for (int64_t i = 0; i < cells; i++) {
    long double sum = last[cells + 1];
    for (int64_t j = 0; j < cells; j++) {
      sum += gain[separation(sample->shape, i, j)] * matrix[j * width + cells + 1];
    }
    field[i] = (double)sum;
    *chi2 +=
        (double)(matrix[i * width + cells + 1] * (sample->data[i] - mean_gain * last[cells + 1]));
  }
  free(signal);
  free(gain);
  free(matrix);
  return field;
}

int64_t place_in(struct shape outer, struct shape inner, int64_t cell) {
  int64_t place = 0;
  for (int64_t axis = inner.ndim - 1, stride = 1; axis >= 0;
       stride *= outer.n[axis], cell /= inner.n[axis--]) {
    place += cell % inner.n[axis] * stride;
  }
  return place;
}

double relative_error(const double *field, const double *exact, int64_t cells) {
  double mean = 0;
  for (int64_t i = 0; i < cells; i++) {
    mean += exact[i] / (double)cells;
  }
  double error = 0;
  double scatter = 0;
  for (int64_t i = 0; i < cells; i++) {
    error += pow(field[i] - exact[i], 2);
    scatter += pow(exact[i] - mean, 2);
  }
  return sqrt(error / scatter);
}
