#include "model/prior.h"

#include "base/real_math.h"
#include "model/amplitudes.h"
#include "model/power_function.h"

#include <math.h>

/* The sums of a tabulation, then a histogram of C, in octaves down from 1. */
enum {
  OF_FIELD,
  OF_SIGNAL,
  OF_DATA,
  OF_CROSS,
  OF_FILTERED,
  OF_GAIN_SQUARED,
  OF_OCTAVES,
  OCTAVES = 104
};

enum { TABLE_ROOT, TABLE_RESPONSE, TABLE_EXTRA, TABLE_FILTERED };

struct shape {
  const struct problem *problem;
  const struct posterior_layout *layout;
  spectral_filter filter;
  const struct gains *gains;
  const struct engine *engine;
  const double *powers; /* of the block, from the caller's function; or NULL */
  double log_peak, instrument_unit, log_noise_unit;
};

/* Under the constraint of a free mean, C at k = 0 has no effect on the answer. The preconditioner
 * is better if it continues its neighbours. */
static void find_roots(const struct shape *shape, const struct strip *strip, double *root,
                       double *noise_root) {
  const struct problem *problem = shape->problem;
  const bool has_zero_mode = strip->k_squared[0] == 0;
  double log_k[STRIP_ENTRIES];
  double stretched[STRIP_ENTRIES];
  strip_log_k(shape->engine, strip, log_k);
  strip_amplitudes(
      shape->engine, &problem->spectrum, shape->log_peak, strip,
      stretched_log_k(shape->engine, &problem->model.anisotropy, strip, log_k, stretched),
      shape->powers ? shape->powers + strip->first % REC_BLOCK_CELLS : NULL, root);
  if (has_zero_mode && !shape->layout->constrains_mean) {
    root[0] = problem->model.free_mean && !is_linear(&problem->model);
  }
  if (shape->layout->has_noise_power) {
    strip_amplitudes(shape->engine, &problem->noise_spectrum, shape->log_noise_unit, strip, log_k,
                     NULL, noise_root);
    noise_root[0] = has_zero_mode ? 0 : noise_root[0];
  }
}

static void find_instrument(const struct shape *shape, const struct strip *strip, double *out) {
  const struct problem *problem = shape->problem;
  if (!shape->layout->has_instrument) {
    for (int64_t j = 0; j < strip->count; j++) {
      out[j] = 1 / shape->instrument_unit;
    }
    return;
  }
  int64_t mode[3];
  table_mode(shape->engine, strip->first, mode);
  for (int64_t j = 0; j < strip->count; j++, table_next_mode(shape->engine, mode)) {
    double k[3];
    wave_vector(&problem->grid, mode, k);
    out[j] = instrument_at(&problem->model.instrument, &problem->grid, k) / shape->instrument_unit;
    if (shape->gains->components > 0) {
      const struct complex_number gain = gain_at(shape->gains, strip->first + j, 0);
      out[j] *= sqrt(gain.real * gain.real + gain.imaginary * gain.imaginary);
    }
  }
}

/* Of a positive normal number. */
static int binary_exponent(double x) { return (int)(bits_of(x) >> MANTISSA_BITS) - EXPONENT_BIAS; }

static void prior_strip(const void *context, const struct strip *strip, double *const *values,
                        double *sums) {
  const struct shape *shape = context;
  const struct model *model = &shape->problem->model;
  const bool has_noise_power = shape->layout->has_noise_power;
  const bool of_linear_model = is_linear(model);
  double noise_root[STRIP_ENTRIES];
  find_roots(shape, strip, values[TABLE_ROOT], noise_root);
  find_instrument(shape, strip, values[TABLE_EXTRA]);
  double *filters = values[TABLE_FILTERED];
  for (int64_t j = 0; j < strip->count; j++) {
    filters[j] = shape->filter ? shape->filter(model->parameter, sqrt(strip->k_squared[j])) : 0;
  }
  double own[OF_OCTAVES] = {0};
  for (int64_t j = 0; j < strip->count; j++) {
    const double root = values[TABLE_ROOT][j] = unless_negligible(values[TABLE_ROOT][j]);
    const double response = values[TABLE_RESPONSE][j] =
        unless_negligible(root * values[TABLE_EXTRA][j]);
    const double filter = filters[j];
    values[TABLE_FILTERED][j] = unless_negligible(root * filter);
    const double signal = response * response;
    double data = signal;
    if (has_noise_power) {
      values[TABLE_EXTRA][j] = unless_negligible(noise_root[j]);
      data += values[TABLE_EXTRA][j] * values[TABLE_EXTRA][j];
    }
    /* In data space, response^2 is C, root response is S B, and root^2 + extra^2 is S. */
    if (has_noise_power && shape->layout->in_data_space && data > signal) {
      values[TABLE_RESPONSE][j] = sqrt(data);
      values[TABLE_ROOT][j] = root * response / sqrt(data);
      values[TABLE_EXTRA][j] *= root / sqrt(data);
    }
    if (strip->k_squared[j] > 0) {
      const double copies = strip->copies[j];
      own[OF_FIELD] += copies * root * root;
      own[OF_SIGNAL] += copies * signal;
      own[OF_DATA] += copies * data;
      own[OF_CROSS] += copies * signal * filter;
      own[OF_FILTERED] += copies * signal * filter * filter;
      own[OF_GAIN_SQUARED] += copies * root * root * (of_linear_model ? signal : root * root);
      if (data > 0) {
        sums[OF_OCTAVES - least(binary_exponent(data), 0)] += copies;
      }
    }
  }
  for (int i = 0; i < OF_OCTAVES; i++) {
    sums[i] += own[i];
  }
}

/* Octave i holds eigenvalues from 2^-i to 2^(1 - i). */
static void read_histogram(struct prior *prior, const double *counts) {
  double total = 0;
  for (int i = OCTAVES - 1; i >= 0; i--) {
    total += counts[i];
    prior->largest_signal = counts[i] > 0 ? exp2(1 - i) : prior->largest_signal;
  }
  double left = total / 2;
  int octave = 0;
  for (; left > counts[octave]; octave++) {
    left -= counts[octave];
  }
  prior->median_signal = exp2(1 - octave - left / counts[octave]);
}

void prior_set_signal_unit(struct prior *prior, const struct problem *problem, double unit) {
  prior->signal_unit = unit;
  prior->data_unit = unit * instrument_peak(&problem->model.instrument);
}

static rec_status choose_units(struct prior *prior, struct shape *shape,
                               struct workspace *workspace) {
  const struct problem *problem = shape->problem;
  const struct model *model = &problem->model;
  const struct grid *grid = &problem->grid;
  TRY(find_log_peak(problem, &problem->spectrum, workspace, &shape->log_peak));
  shape->instrument_unit = instrument_peak(&model->instrument);
  if (shape->layout->has_noise_power) {
    const double log_ratio =
        spectrum_log_peak(&problem->noise_spectrum, grid->k_min, grid->k_max) - shape->log_peak;
    shape->instrument_unit = hypot(shape->instrument_unit, exp(log_ratio / 2) / model->bias);
    shape->log_noise_unit = shape->log_peak + 2 * log(fabs(model->bias) * shape->instrument_unit);
  }
  *prior = (struct prior){prior->layout,
                          prior->tables,
                          prior->exact,
                          prior->filter,
                          .filter_gain = 1,
                          prior->gains,
                          .field_unit = exp((shape->log_peak - log(grid->cell_volume)) / 2)};
  prior->data_unit = model->bias * prior->field_unit * shape->instrument_unit;
  const double at_zero = instrument_at(&model->instrument, grid, (const double[3]){0});
  prior->mean_gain = model->bias * at_zero;
  prior->mean_unit = at_zero != 0 && is_linear(model) ? shape->instrument_unit / at_zero : 1;
  if (!is_linear(model)) {
    prior_set_signal_unit(prior, problem, 1);
  }
  return REC_OK;
}

static void store_tables(const struct prior_tables *tables, struct workspace *workspace,
                         int64_t first, int64_t count) {
  const struct vector *const in_order[MOST_TABLES] = {
      [TABLE_ROOT] = tables->root,
      [TABLE_RESPONSE] = tables->response != tables->root ? tables->response : NULL,
      [TABLE_EXTRA] = tables->noise_root ? tables->noise_root : tables->instrument,
      [TABLE_FILTERED] = tables->filtered_root};
  store_block(workspace, in_order, first, count);
}

static rec_status fill_tables(struct shape *shape, const struct prior *prior,
                              struct workspace *workspace, double *sums) {
  const int64_t length = prior->tables.root->length;
  double *powers = workspace->blocks[MOST_TABLES];
  for (int64_t first = 0; first < length; first += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, length - first);
    if (shape->problem->power_function) {
      TRY(power_function_block(shape->problem, &workspace->engine, first, count, powers));
      shape->powers = powers;
    }
    tabulate_block(workspace, prior_strip, shape, first, count, sums, OF_OCTAVES + OCTAVES);
    store_tables(&prior->tables, workspace, first, count);
    store_tables(&prior->exact, workspace, first, count);
  }
  return REC_OK;
}

void prior_plan(struct prior *prior, struct workspace *workspace,
                const struct posterior_layout *layout) {
  static const char name[] = "prior and instrument";
  *prior = (struct prior){.layout = *layout};
  prior->gains = workspace_state(workspace, sizeof *prior->gains);
  gains_plan(prior->gains, workspace, layout->has_psf);
  struct prior_tables *tables = &prior->tables;
  tables->root = tables->response = workspace_vector(workspace, name, VECTOR_TABLE);
  if (layout->has_instrument || layout->has_noise_power) {
    tables->response = workspace_vector(workspace, name, VECTOR_TABLE);
  }
  if (layout->has_instrument && layout->kind->compose) {
    tables->instrument = workspace_vector(workspace, name, VECTOR_TABLE);
  }
  if (layout->has_noise_power && (layout->samples || layout->simulates)) {
    tables->noise_root =
        workspace_vector(workspace, layout->samples ? "samples" : "correlated noise", VECTOR_TABLE);
  }
}

const struct vector *prior_plan_filter(struct prior *prior, struct workspace *workspace,
                                       spectral_filter filter) {
  prior->filter = filter;
  return prior->tables.filtered_root = workspace_vector(workspace, "model's filter", VECTOR_TABLE);
}

rec_status refuse_empty_spectrum(const struct problem *problem) {
  const struct grid *grid = &problem->grid;
  return BAD_INPUT("%s is zero, or beyond the range of a double, on every mode of the grid (k "
                   "from %.4g to %.4g); check its units and the box",
                   problem->spectrum_label, grid->k_min, grid->k_max);
}

rec_status refuse_empty_signal(const struct problem *problem) {
  const struct grid *grid = &problem->grid;
  return BAD_INPUT("the instrument leaves no signal on the grid (k from %.4g to %.4g); give "
                   "--beam, --transfer and --noise-power in the units of the box",
                   grid->k_min, grid->k_max);
}

rec_status prior_build(struct prior *prior, const struct problem *problem,
                       struct workspace *workspace) {
  const struct grid *grid = &problem->grid;
  if (prior->is_built && prior->revision == problem->revision) {
    return REC_OK;
  }
  struct shape shape = {problem, &prior->layout, prior->filter, prior->gains,
                        .engine = &workspace->engine};
  TRY(choose_units(prior, &shape, workspace));
  double sums[OF_OCTAVES + OCTAVES] = {0};
  if (isnormal(prior->field_unit) && isnormal(prior->data_unit)) {
    TRY(engine_agree(&workspace->engine, fill_tables(&shape, prior, workspace, sums)));
    engine_reduce(&workspace->engine, sums, COUNT_OF(sums), COUNT_OF(sums));
  }
  if (sums[OF_FIELD] == 0) {
    return refuse_empty_spectrum(problem);
  }
  if (sums[OF_SIGNAL] == 0) {
    return refuse_empty_signal(problem);
  }
  const double cells = (double)grid->cells;
  prior->field_variance = sums[OF_FIELD] / cells;
  prior->signal_variance = sums[OF_SIGNAL] / cells;
  prior->data_variance = sums[OF_DATA] / cells;
  prior->filtered_covariance = sums[OF_CROSS] / cells;
  prior->filtered_variance = sums[OF_FILTERED] / cells;
  prior->gain_rms = sqrt(sums[OF_GAIN_SQUARED] / cells);
  read_histogram(prior, sums + OF_OCTAVES);
  prior->is_built = true;
  prior->revision = problem->revision;
  return REC_OK;
}
