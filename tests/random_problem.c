#include "tests/random_problem.h"

#include "base/text.h"

#define BIT(name) (1U << FEATURE_##name)

enum { MOST_RECIPES = 1500 };

static int one_of(int count) { return (int)random_between(0, count); }
static double decades(double low, double high) { return pow(10, random_between(low, high)); }

/* ---- Recipes ---- */

static bool is_linear(const struct recipe *recipe) { return strcmp(recipe->model, "linear") == 0; }

/* What docs/models.md refuses, and what means nothing. */
static bool is_allowed(const struct recipe *recipe) {
  const bool is_cg = strcmp(recipe->method, "cg") == 0;
  const bool takes_bias = is_linear(recipe) || strcmp(recipe->model, "lognormal") == 0;
  const unsigned refused = (recipe->has_counts ? BIT(wedge) | BIT(transfer) : 0) |
                           (is_cg ? BIT(history) : BIT(noise_power)) | (takes_bias ? 0 : BIT(bias));
  return !(recipe->features & refused) &&
         !(has(recipe, FEATURE_free_mean) && has(recipe, FEATURE_given_mean));
}

/* Few recipes lead to Newton's method, so they come more often. */
static int copies_of(const struct recipe *recipe) {
  const unsigned for_newton =
      BIT(pad) | BIT(bias) | BIT(given_mean) | BIT(anisotropy) | BIT(single);
  const bool is_newton = strcmp(recipe->model, "lognormal") == 0 && recipe->has_counts &&
                         strcmp(recipe->method, "auto") == 0 && !(recipe->features & ~for_newton);
  return !is_allowed(recipe) ? 0 : is_newton ? 6 : 1;
}

static int list_recipes(bool linear, struct recipe *list) {
  static const struct recipe kinds[] = {
      {"linear", "cg", false, 0},      {"linear", "lbfgs", false, 0},
      {"lognormal", "auto", true, 0},  {"lognormal", "lbfgs", true, 0},
      {"lognormal", "auto", false, 0}, {"21cm", "auto", false, 0},
      {"21cm", "auto", true, 0},       {"cell", "auto", false, 0},
      {"cell", "auto", true, 0},       {"grid", "auto", false, 0},
      {"grid", "auto", true, 0},       {"lognormal", "newton", false, 0},
      {"21cm", "newton", false, 0},    {"cell", "newton", true, 0},
      {"grid", "newton", false, 0}};
  int count = 0;
  for (unsigned features = 0; features < 1U << FEATURE_COUNT; features++) {
    for (int i = 0; i < COUNT_OF(kinds) && __builtin_popcount(features) <= 2; i++) {
      struct recipe recipe = kinds[i];
      recipe.features = features;
      for (int copy = 0; is_linear(&recipe) == linear && copy < copies_of(&recipe); copy++) {
        list[count++] = recipe;
      }
    }
  }
  return count;
}

int count_recipes(bool linear) { return list_recipes(linear, (struct recipe[MOST_RECIPES]){{0}}); }

/* ---- The prior and the instrument ---- */

static double instrument_factor(const struct sample *sample, const double *k) {
  const struct random_problem *problem = (const struct random_problem *)sample;
  const int last = sample->shape.ndim - 1;
  const double across = hypot(k[0], last == 2 ? k[1] : 0);
  const double length = hypot(across, k[last]);
  const bool has_wedge = has(&problem->recipe, FEATURE_wedge);
  if ((length == 0 && (has_wedge || has(&problem->recipe, FEATURE_remove_mean))) ||
      (has_wedge && fabs(k[last]) < problem->wedge * across)) {
    return 0;
  }
  if (!has(&problem->recipe, FEATURE_transfer)) {
    return 1;
  }
  const int row = length > problem->transfer_k[1];
  const double *at = problem->transfer_k + row;
  const double share = fmin(fmax((length - at[0]) / (at[1] - at[0]), 0), 1);
  return problem->transfer[row] + share * (problem->transfer[row + 1] - problem->transfer[row]);
}

static double anisotropy(const double *k) {
  return 0.05 + pow(k[0] / hypot(k[0], hypot(k[1], k[2])), 2);
}

static rec_status anisotropic_power(void *context, int64_t count, const double *k, double *power) {
  const struct sample *sample = context;
  for (int64_t i = 0; i < count; i++, k += sample->shape.ndim) {
    const double vector[3] = {k[0], k[1], sample->shape.ndim == 3 ? k[2] : 0};
    power[i] = sample->amplitude * pow(hypot(k[0], hypot(k[1], vector[2])), sample->index) *
               anisotropy(vector);
  }
  return REC_OK;
}

static double variance_of(const struct sample *sample,
                          double (*eigenvalue)(const struct sample *sample, int64_t mode)) {
  double variance = 0;
  for (int64_t mode = 0; mode < sample->cells; mode++) {
    variance += eigenvalue(sample, mode) / (double)sample->cells;
  }
  return variance;
}

/* The last axis has at least three cells, so that a wedge leaves some modes. */
static void choose_grid(struct random_problem *problem) {
  struct shape shape = {one_of(2) ? 3 : 2, {1, 1, 1}};
  const int longest = (shape.ndim == 2 ? 10 : 4) + is_linear(&problem->recipe);
  for (int i = 0; i < shape.ndim; i++) {
    shape.n[i] = 1 + one_of(longest) + (i == shape.ndim - 1 ? 2 : 0);
  }
  problem->window = shape;
  if (has(&problem->recipe, FEATURE_pad)) {
    shape.n[one_of(shape.ndim)] += 1 + one_of(2);
  }
  problem->sample = sample_create(shape);
}

static void choose_instrument(struct random_problem *problem, double cell) {
  struct sample *sample = &problem->sample;
  sample->factor = instrument_factor;
  for (int i = 0; i < sample->shape.ndim && has(&problem->recipe, FEATURE_beam); i++) {
    sample->beam[i] = cell * random_between(0, 3);
  }
  problem->wedge = random_between(0, 1.5);
  const double peak = decades(-1, 1);
  for (int i = 0; i < COUNT_OF(problem->transfer); i++) {
    problem->transfer_k[i] = (2 * i + random_between(0, 1)) / cell;
    problem->transfer[i] = peak * random_between(i ? -0.3 : 0.3, 1);
  }
}

/* Returns the size of f. A linear problem comes in any units. */
static double choose_model(struct random_problem *problem) {
  const struct recipe *recipe = &problem->recipe;
  struct sample *sample = &problem->sample;
  struct dense_model *model = &problem->model;
  *model = (struct dense_model){sample, .has_counts = recipe->has_counts};
  model->kind = is_linear(recipe)                         ? DENSE_LINEAR
                : strcmp(recipe->model, "lognormal") == 0 ? DENSE_LOGNORMAL
                : strcmp(recipe->model, "21cm") == 0      ? DENSE_21CM
                                                          : DENSE_RIPPLE;
  const double cell = model->kind == DENSE_LINEAR ? decades(-3, 4) : decades(-0.5, 1);
  const double rms = model->kind == DENSE_LINEAR ? decades(-8, 8)
                     : model->kind == DENSE_21CM ? decades(-1.3, -0.5)
                                                 : decades(-1, 0.1);
  for (int i = 0; i < sample->shape.ndim; i++) {
    /* With few digits, so that the library's padded box has the same bits. */
    sample->box[i] = (float)(cell * random_between(0.5, 2)) * (double)sample->shape.n[i];
  }
  sample->index = random_between(-4, 1);
  sample->boost = has(recipe, FEATURE_anisotropy) ? anisotropy : NULL;
  sample->amplitude *= rms * rms / variance_of(sample, prior_eigenvalue);
  sample->bias = has(recipe, FEATURE_bias) ? random_between(0.3, 2) * (one_of(3) ? 1 : -1) : 1;
  choose_instrument(problem, cell);
  if (has(recipe, FEATURE_noise_power)) {
    sample->noise_amplitude = 1;
    sample->noise_amplitude = rms * rms * decades(-3, 2) / variance_of(sample, noise_eigenvalue);
  }
  model->mean = has(recipe, FEATURE_given_mean) ? rms * next_random() : 0;
  if (has(recipe, FEATURE_free_mean) && beam_response(sample, 0) != 0) {
    model->mean = NAN;
  }
  model->redshift = random_between(6.5, 8);
  model->steepness = random_between(0.5, 2);
  model->brightness = recipe->has_counts ? random_between(0.5, 2) : random_between(5, 30);
  dense_model_build(model);
  return rms * (model->kind == DENSE_21CM ? model->brightness : fabs(sample->bias));
}

/* ---- Data ---- */

/* Whole, scattered, cut across, in rows, cut along, on a sparse lattice, or a few cells. */
static void choose_mask(struct random_problem *problem) {
  struct sample *sample = &problem->sample;
  const struct shape window = problem->window;
  const int64_t cells = window.n[0] * window.n[1] * window.n[2];
  const int64_t row = window.n[window.ndim - 1];
  const int pattern = one_of(7);
  const double share = random_between(0.1, 0.9);
  memset(sample->mask, 0, sizeof(double) * (size_t)sample->cells);
  for (int64_t i = 0; i < cells; i++) {
    const bool choices[] = {true,
                            random_between(0, 1) < share,
                            (double)i < share * (double)cells,
                            i / row % 3 == 0,
                            (double)(i % row) < share * (double)row,
                            i / row % 4 == 0 && i % row % 4 == 0,
                            random_between(0, (double)cells) < 3};
    sample->mask[place_in(sample->shape, window, i)] = i == 0 || i == 2 || choices[pattern];
  }
}

/* From a thousandth of the signal to ten times it, and even or spread over up to three decades. */
static void choose_noise(struct random_problem *problem, double signal) {
  struct sample *sample = &problem->sample;
  const double typical = signal * decades(-3, 1);
  const double spread = one_of(2) * random_between(0, 1.5);
  for (int64_t i = 0; i < sample->cells; i++) {
    const double sigma = typical * decades(-spread, spread);
    sample->sigma[i] = problem->recipe.has_counts ? 1 / (sigma * sigma) : sigma;
  }
}

/* By Knuth's product for a small mean, and as a Gaussian for a large one. */
static double random_count(double mean) {
  if (mean > 50) {
    return round(mean + sqrt(mean) * random_normal());
  }
  int count = -1;
  for (double product = 1; product >= exp(-mean); count++) {
    product *= random_between(0, 1);
  }
  return count;
}

void problem_observe(struct random_problem *problem) {
  struct sample *sample = &problem->sample;
  double *clean = dense_observe(&problem->model, problem->truth);
  double *correlated = dense_draw(&problem->model, noise_eigenvalue);
  for (int64_t i = 0; i < sample->cells; i++) {
    sample->data[i] = problem->recipe.has_counts
                          ? random_count(sample->sigma[i] * fmax(1 + clean[i], 0))
                          : clean[i] + correlated[i] + sample->sigma[i] * random_normal();
  }
  free(clean);
  free(correlated);
}

void problem_create(struct random_problem *problem, bool linear, int number) {
  static struct recipe recipes[MOST_RECIPES];
  *problem = (struct random_problem){.recipe = recipes[number % list_recipes(linear, recipes)]};
  seed_random(2 * (uint64_t)number + linear);
  choose_grid(problem);
  const double signal = choose_model(problem);
  choose_mask(problem);
  choose_noise(problem, signal);
  problem->truth = dense_draw(&problem->model, prior_eigenvalue);
  const double free_mean = sqrt(problem->model.variance) * next_random() * (linear ? 5 : 1);
  for (int64_t i = 0; i < problem->sample.cells; i++) {
    problem->truth[i] += isnan(problem->model.mean) ? free_mean : problem->model.mean;
  }
  problem_observe(problem);
  const bool is_cg = strcmp(problem->recipe.method, "cg") == 0;
  problem->start = one_of(2) ? START_COLD : is_cg || one_of(2) ? START_WARM : START_INITIAL;
  problem->tolerance =
      has(&problem->recipe, FEATURE_single) || one_of(2) ? 1e-3 : decades(-6, -1.5);
}

void problem_free(struct random_problem *problem) {
  free(problem->truth);
  dense_model_free(&problem->model);
  sample_free(&problem->sample);
}

/* ---- What the library is told ---- */

/* The caller's own model, DENSE_RIPPLE. */
static double ripple(double s) { return expm1(sin(s)) + s * s / 4; }

static double ripple_slope(double s) { return exp(sin(s)) * cos(s) + s / 2; }

static rec_status own_cells(__attribute__((unused)) void *model,
                            __attribute__((unused)) int64_t first, int64_t count,
                            const double *field, double *signal, double *derivative) {
  for (int64_t i = 0; i < count; i++) {
    signal[i] = ripple(field[i]);
    derivative[i] = ripple_slope(field[i]);
  }
  return REC_OK;
}

static rec_status own_forward(void *model, const double *field, double *signal) {
  for (int64_t i = 0; i < ((const struct dense_model *)model)->sample->cells; i++) {
    signal[i] = ripple(field[i]);
  }
  return REC_OK;
}

static rec_status own_adjoint(void *model, const double *field, const double *weights,
                              double *gradient) {
  for (int64_t i = 0; i < ((const struct dense_model *)model)->sample->cells; i++) {
    gradient[i] = weights[i] * ripple_slope(field[i]);
  }
  return REC_OK;
}

static void set_model(struct random_problem *problem, rec_solver *solver) {
  struct dense_model *model = &problem->model;
  const char *name = problem->recipe.model;
  assert_ok(strcmp(name, "cell") == 0   ? rec_set_cell_model(solver, own_cells, model)
            : strcmp(name, "grid") == 0 ? rec_set_model(solver, own_forward, own_adjoint, model)
                                        : rec_set(solver, "model", name));
  char parameters[128] = "";
  append(parameters, sizeof parameters, "z=%.17g,a=%.17g,T0=%.17g", model->redshift,
         model->steepness, model->brightness);
  assert_ok(rec_set(solver, "param", model->kind == DENSE_21CM ? parameters : NULL));
}

static rec_status set_per_axis(rec_solver *solver, const char *name, int ndim,
                               const double *numbers) {
  char text[96] = "";
  for (int axis = 0; axis < ndim; axis++) {
    append(text, sizeof text, "%s%.17g", axis ? "," : "", numbers[axis]);
  }
  return rec_set(solver, name, text);
}

static rec_status set_feature(struct random_problem *problem, rec_solver *solver,
                              enum feature feature) {
  struct sample *sample = &problem->sample;
  const double noise = sample->noise_amplitude;
  switch (feature) {
  case FEATURE_beam:
    return set_per_axis(solver, "beam", sample->shape.ndim, sample->beam);
  case FEATURE_wedge:
    return rec_set_number(solver, "wedge", problem->wedge);
  case FEATURE_transfer:
    return rec_set_transfer_table(solver, 3, problem->transfer_k, problem->transfer);
  case FEATURE_remove_mean:
    return rec_set(solver, "remove-mean", "true");
  case FEATURE_noise_power:
    return rec_set_noise_power_table(solver, 2, (double[]){1e-8, 1e8},
                                     (double[]){noise * 1e8, noise * 1e-8});
  case FEATURE_bias:
    return rec_set_number(solver, "bias", sample->bias);
  case FEATURE_free_mean:
    return rec_set(solver, "mean", "free");
  case FEATURE_given_mean:
    return rec_set_number(solver, "mean", problem->model.mean);
  case FEATURE_anisotropy:
    return rec_set_power_function(solver, anisotropic_power, sample);
  case FEATURE_single:
    return rec_set(solver, "precision", "single");
  case FEATURE_history:
    return rec_set(solver, "history", sample->cells % 2 ? "1" : "12");
  default: /* the padding comes with the grid */
    return REC_OK;
  }
}

void problem_lend(const struct random_problem *problem, rec_solver *solver, const char *name,
                  const double *grid) {
  const struct shape shape = problem->sample.shape;
  int64_t strides[3] = {0};
  for (int64_t axis = shape.ndim - 1, step = sizeof *grid; axis >= 0; step *= shape.n[axis--]) {
    strides[axis] = step;
  }
  assert_ok(rec_set_grid(solver, name, grid, REC_FLOAT64, strides));
}

rec_solver *problem_solver(struct random_problem *problem, bool pads) {
  const struct sample *sample = &problem->sample;
  const struct shape shape = pads ? problem->window : sample->shape;
  double box[3] = {0};
  double padding[3] = {0};
  for (int i = 0; i < shape.ndim; i++) {
    box[i] = sample->box[i] / (double)sample->shape.n[i] * (double)shape.n[i];
    padding[i] = (double)(sample->shape.n[i] - shape.n[i]);
  }
  rec_solver *solver = NULL;
  assert_ok(rec_create(&solver, shape.ndim, shape.n, box) ||
            set_per_axis(solver, "pad", shape.ndim, padding) ||
            rec_set_power_law(solver, sample->amplitude, sample->index) ||
            rec_set(solver, "mean", "0") || rec_set(solver, "method", problem->recipe.method) ||
            rec_set(solver, "max-iterations", "2000") ||
            rec_set_number(solver, "tolerance", problem->tolerance));
  set_model(problem, solver);
  for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
    assert_ok(has(&problem->recipe, feature) ? set_feature(problem, solver, feature) : REC_OK);
  }
  problem_lend(problem, solver, "data", sample->data);
  problem_lend(problem, solver, problem->recipe.has_counts ? "exposure" : "sigma", sample->sigma);
  problem_lend(problem, solver, "mask", sample->mask);
  return solver;
}

void problem_describe(const struct random_problem *problem, char *text, size_t size) {
#define FEATURE_TEXT(name) #name,
  static const char *const names[] = {FEATURES(FEATURE_TEXT)};
  static const char *const starts[] = {"cold", "warm", "initial"};
  const struct recipe *recipe = &problem->recipe;
  append(text, size, "%s %s, %s, %s, %s", recipe->model, recipe->has_counts ? "counts" : "noise",
         recipe->method, starts[problem->start],
         integers_text(problem->window.n, problem->window.ndim, "x").text);
  for (enum feature feature = 0; feature < FEATURE_COUNT; feature++) {
    append(text, size, has(recipe, feature) ? ", %s" : "%.0s", names[feature]);
  }
}
