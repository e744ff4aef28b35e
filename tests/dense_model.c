/* The unknowns x are the whitened amplitudes of Hartley's waves, cos + sin, in which every even
 * multiplier is diagonal. Values and gradients are in long double, so that Newton's method ends far
 * below the library's rounding. */
#include "tests/dense_model.h"

typedef long double wide;

enum { MOST_CELLS = 256, MOST_NEWTON_STEPS = 400, MOST_DAMPINGS = 60 };

/* For counts the beam is a Gaussian at the cells, wrapped and normalised. */
static double sampled_beam(const struct sample *sample, int64_t mode) {
  double k[3] = {0};
  wave_vector_of(sample, mode, k);
  double response = sample->factor ? sample->factor(sample, k) : 1;
  for (int axis = 0; axis < sample->shape.ndim; axis++) {
    double wave = 0;
    double total = 0;
    for (int i = -40; i <= 40 && sample->beam[axis] > 0; i++) {
      const double x = i * sample->box[axis] / (double)sample->shape.n[axis];
      const double weight = exp2(-pow(2 * x / sample->beam[axis], 2));
      wave += weight * cos(k[axis] * x);
      total += weight;
    }
    response *= total > 0 ? wave / total : 1;
  }
  return response;
}

static double reionisation_filter(const struct sample *sample, int64_t mode) {
  return 0.593 / pow(1 + wave_vector_of(sample, mode, (double[3]){0}) / 0.185, 0.564);
}

static double *matrix_of(const struct dense_model *model,
                         double (*eigenvalue)(const struct sample *sample, int64_t mode)) {
  const int64_t n = model->sample->cells;
  double *kernel = new_doubles(n);
  for (int64_t mode = 0; mode < n; mode++) {
    const double factor = eigenvalue(model->sample, mode) / sqrt((double)n);
    for (int64_t i = 0; i < n; i++) {
      kernel[i] += factor * model->waves[i * n + mode];
    }
  }
  double *matrix = new_doubles(n * n);
  for (int64_t i = 0; i < n * n; i++) {
    matrix[i] = kernel[separation(model->sample->shape, i / n, i % n)];
  }
  free(kernel);
  return matrix;
}

void dense_model_build(struct dense_model *model) {
  const struct sample *sample = model->sample;
  const int64_t n = sample->cells;
  assert_true(n <= MOST_CELLS);
  model->variance = 0;
  model->waves = new_doubles(n * n);
  for (int64_t mode = 0; mode < n; mode++) {
    model->variance += prior_eigenvalue(sample, mode) / (double)n;
    for (int64_t i = 0; i < n; i++) {
      model->waves[i * n + mode] =
          sqrt(2 / (double)n) * cos(phase(sample->shape, mode, i) - M_PI_4);
    }
  }
  model->filter = matrix_of(model, reionisation_filter);
  model->instrument = matrix_of(model, model->has_counts ? sampled_beam : beam_response);
}

void dense_model_free(struct dense_model *model) {
  free(model->waves);
  free(model->filter);
  free(model->instrument);
}

/* f in one cell, and its derivatives by the field s and the filtered field u. */
struct dense_cell {
  wide f, s, u, ss, su, uu;
};

static struct dense_cell dense_cell(const struct dense_model *model, wide s, wide u) {
  const wide b = model->sample->bias;
  if (model->kind == DENSE_LINEAR) {
    return (struct dense_cell){b * s, .s = b};
  }
  if (model->kind == DENSE_LOGNORMAL) {
    const wide density = expl(b * s - b * b * model->variance / 2);
    return (struct dense_cell){density - 1, .s = b * density, .ss = b * b * density};
  }
  if (model->kind == DENSE_RIPPLE) {
    const wide ripple = expl(sinl(s));
    return (struct dense_cell){ripple - 1 + s * s / 4, .s = ripple * cosl(s) + s / 2,
                               .ss = ripple * (cosl(s) * cosl(s) - sinl(s)) + 0.5L};
  }
  const wide t = tanhl(model->steepness * (model->redshift - (7 + 8 * u)));
  const wide t_u = -8 * model->steepness * (1 - t * t);
  const wide t_uu = 16 * model->steepness * t * t_u;
  const wide half = model->brightness / 2;
  return (struct dense_cell){half * (1 + t) * (1 + s), .s = half * (1 + t),
                             .u = half * t_u * (1 + s), .su = half * t_u,
                             .uu = half * t_uu * (1 + s)};
}

/* Each matrix here is symmetric, the waves too. */
static void multiply(const double *matrix, int64_t n, const wide *in, wide *out) {
  for (int64_t i = 0; i < n; i++) {
    out[i] = 0;
    for (int64_t j = 0; j < n; j++) {
      out[i] += matrix[i * n + j] * in[j];
    }
  }
}

static double *narrowed(const wide *values, int64_t n) {
  double *doubles = new_doubles(n);
  for (int64_t i = 0; i < n; i++) {
    doubles[i] = (double)values[i];
  }
  return doubles;
}

double *dense_draw(const struct dense_model *model,
                   double (*eigenvalue)(const struct sample *sample, int64_t mode)) {
  const int64_t n = model->sample->cells;
  wide amplitudes[MOST_CELLS] = {0};
  wide field[MOST_CELLS];
  for (int64_t mode = 0; mode < n; mode++) {
    amplitudes[mode] = sqrt(eigenvalue(model->sample, mode)) * random_normal();
  }
  multiply(model->waves, n, amplitudes, field);
  return narrowed(field, n);
}

/* All that follows from a field. The last two are derivatives of deviance / 2 by B f. */
struct point {
  wide x[MOST_CELLS], field[MOST_CELLS], signal[MOST_CELLS], observed[MOST_CELLS];
  struct dense_cell cells[MOST_CELLS];
  wide chi2;
  wide slope[MOST_CELLS], curvature[MOST_CELLS];
};

/* The field's amplitude in a wave, for a unit of x. */
static double amplitude_of(const struct dense_model *model, int64_t mode) {
  return mode ? sqrt(prior_eigenvalue(model->sample, mode)) : isnan(model->mean);
}

static void add_likelihood(const struct dense_model *model, struct point *point, int64_t i) {
  const wide d = model->sample->data[i];
  const wide noise = model->sample->sigma[i];
  const wide m = point->observed[i];
  if (model->has_counts) {
    const wide mean = 1 + m >= 0 ? noise * (1 + m) : NAN;
    point->chi2 += 2 * (mean - d + (d > 0 ? d * logl(d / mean) : 0));
    point->slope[i] = noise - (d > 0 ? d / (1 + m) : 0);
    point->curvature[i] = d > 0 ? d / ((1 + m) * (1 + m)) : 0;
  } else {
    point->chi2 += (m - d) * (m - d) / (noise * noise);
    point->slope[i] = (m - d) / (noise * noise);
    point->curvature[i] = 1 / (noise * noise);
  }
}

/* From its x and its field. */
static void evaluate(const struct dense_model *model, struct point *point) {
  const int64_t n = model->sample->cells;
  wide filtered[MOST_CELLS];
  multiply(model->filter, n, point->field, filtered);
  for (int64_t i = 0; i < n; i++) {
    point->cells[i] = dense_cell(model, point->field[i], filtered[i]);
    point->signal[i] = point->cells[i].f;
  }
  multiply(model->instrument, n, point->signal, point->observed);
  point->chi2 = 0;
  for (int64_t i = 0; i < n; i++) {
    point->chi2 += i > 0 ? point->x[i] * point->x[i] : 0;
    point->slope[i] = point->curvature[i] = 0;
    if (model->sample->mask[i] > 0) {
      add_likelihood(model, point, i);
    }
  }
}

static void evaluate_field(const struct dense_model *model, const double *field,
                           struct point *point) {
  const int64_t n = model->sample->cells;
  for (int64_t i = 0; i < n; i++) {
    point->field[i] = field[i];
  }
  multiply(model->waves, n, point->field, point->x);
  for (int64_t mode = 0; mode < n; mode++) {
    const double amplitude = amplitude_of(model, mode);
    point->x[mode] = amplitude > 0 ? point->x[mode] / amplitude : 0;
  }
  evaluate(model, point);
}

static void evaluate_x(const struct dense_model *model, struct point *point) {
  const int64_t n = model->sample->cells;
  wide amplitudes[MOST_CELLS] = {0};
  for (int64_t mode = 0; mode < n; mode++) {
    amplitudes[mode] = amplitude_of(model, mode) * point->x[mode];
  }
  amplitudes[0] += isnan(model->mean) ? 0 : model->mean * sqrtl((wide)n);
  multiply(model->waves, n, amplitudes, point->field);
  evaluate(model, point);
}

double *dense_signal(const struct dense_model *model, const double *field) {
  struct point point = {0};
  evaluate_field(model, field, &point);
  return narrowed(point.signal, model->sample->cells);
}

double *dense_observe(const struct dense_model *model, const double *field) {
  struct point point = {0};
  evaluate_field(model, field, &point);
  return narrowed(point.observed, model->sample->cells);
}

double dense_chi2(const struct dense_model *model, const double *field) {
  struct point point = {0};
  evaluate_field(model, field, &point);
  return (double)point.chi2;
}

/* Of chi2 / 2, by x. */
static void differentiate(const struct dense_model *model, const struct point *point,
                          wide *gradient, double *hessian) {
  const int64_t n = model->sample->cells;
  wide by_signal[MOST_CELLS];
  multiply(model->instrument, n, point->slope, by_signal);
  double amplitudes[MOST_CELLS];
  double filters[MOST_CELLS];
  double *columns = new_doubles(n * n); /* of d(B f) / dx, times the root of the curvature */
  for (int64_t a = 0; a < n; a++) {
    amplitudes[a] = amplitude_of(model, a);
    filters[a] = reionisation_filter(model->sample, a);
    wide of_signal[MOST_CELLS] = {0};
    wide of_observed[MOST_CELLS];
    gradient[a] = a > 0 ? point->x[a] : 0;
    for (int64_t i = 0; i < n; i++) {
      of_signal[i] = (point->cells[i].s + point->cells[i].u * filters[a]) * amplitudes[a] *
                     model->waves[a * n + i];
      gradient[a] += by_signal[i] * of_signal[i];
    }
    multiply(model->instrument, n, of_signal, of_observed);
    for (int64_t i = 0; i < n; i++) {
      columns[a * n + i] = (double)(of_observed[i] * sqrtl(point->curvature[i]));
    }
  }
  for (int64_t a = 0; a < n; a++) {
    for (int64_t b = 0; b <= a; b++) {
      wide sum = a == b && (a > 0 || amplitudes[0] == 0);
      for (int64_t i = 0; i < n; i++) {
        const struct dense_cell *cell = &point->cells[i];
        const wide bend =
            cell->ss + cell->su * (filters[a] + filters[b]) + cell->uu * filters[a] * filters[b];
        sum +=
            columns[a * n + i] * columns[b * n + i] +
            by_signal[i] * bend *
                (amplitudes[a] * model->waves[a * n + i] * amplitudes[b] * model->waves[b * n + i]);
      }
      hessian[a * n + b] = (double)sum;
    }
  }
  free(columns);
}

/* step = -(hessian + damping)^-1 gradient, by Cholesky; false unless that matrix is positive. */
static bool newton_step(const double *hessian, int64_t n, double damping, const wide *gradient,
                        wide *step) {
  double *lower = new_doubles(n * n);
  bool is_positive = true;
  for (int64_t a = 0; a < n && is_positive; a++) {
    step[a] = -gradient[a];
    for (int64_t b = 0; b <= a; b++) {
      double sum = hessian[a * n + b] + (a == b ? damping : 0);
      for (int64_t c = 0; c < b; c++) {
        sum -= lower[a * n + c] * lower[b * n + c];
      }
      is_positive = a > b || sum > 0;
      lower[a * n + b] = a > b ? sum / lower[b * n + b] : sqrt(sum);
      step[a] = a > b ? step[a] - lower[a * n + b] * step[b] : step[a] / lower[a * n + a];
    }
  }
  for (int64_t a = n - 1; a >= 0 && is_positive; a--) {
    for (int64_t b = a + 1; b < n; b++) {
      step[a] -= lower[b * n + a] * step[b];
    }
    step[a] /= lower[a * n + a];
  }
  free(lower);
  return is_positive;
}

double dense_distance(const struct dense_model *model, const double *field, const double *exact) {
  const int64_t n = model->sample->cells;
  double squares = 0;
  for (int64_t i = 0; i < n; i++) {
    squares += pow(field[i] - exact[i], 2);
  }
  return fmin(relative_error(field, exact, n), 1e6 * sqrt(squares / (double)n / model->variance));
}

enum outcome { MOVED, ARRIVED, STUCK };

/* Levenberg's damping, raised until chi2 falls. Only an undamped step can end the search. */
static enum outcome descend(const struct dense_model *model, struct point *point, double *hessian) {
  const int64_t n = model->sample->cells;
  wide gradient[MOST_CELLS];
  differentiate(model, point, gradient, hessian);
  struct point next;
  for (int i = 0; i < MOST_DAMPINGS; i++) {
    if (!newton_step(hessian, n, i ? 1e-6 * pow(3, i) : 0, gradient, next.x)) {
      continue;
    }
    for (int64_t a = 0; a < n; a++) {
      next.x[a] += point->x[a];
    }
    evaluate_x(model, &next);
    double *before = narrowed(point->field, n);
    double *after = narrowed(next.field, n);
    const double move = dense_distance(model, before, after);
    free(before);
    free(after);
    if (next.chi2 < point->chi2 || (i == 0 && move < 1e-5 && isfinite(next.chi2))) {
      *point = next;
      return i == 0 && move < 1e-9 ? ARRIVED : MOVED;
    }
  }
  return STUCK;
}

double *dense_minimum(const struct dense_model *model, const double *start) {
  const int64_t n = model->sample->cells;
  struct point point = {0};
  evaluate_field(model, start, &point);
  evaluate_x(model, &point);
  double *hessian = new_doubles(n * n);
  enum outcome outcome = MOVED;
  for (int step = 0; step < MOST_NEWTON_STEPS && outcome == MOVED; step++) {
    outcome = descend(model, &point, hessian);
  }
  free(hessian);
  return outcome == ARRIVED ? narrowed(point.field, n) : NULL;
}
