#include "model/prior.h"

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
  const double *powers; /* of the block, from the caller's function; or NULL */
  double log_peak, instrument_unit, log_noise_unit;
};

/* The square of a smaller amplitude would leave the range of single precision. */
static const double least_amplitude = 1e-15;

static double unless_negligible(double amplitude) {
  return fabs(amplitude) < least_amplitude ? 0 : amplitude;
}

/* Under the constraint of a free mean, C at k = 0 has no effect on the answer. The preconditioner
 * is better if it continues its neighbours. */
static double root_at(const struct shape *shape, const struct table_entry *entry, double k) {
  if (k == 0 && !shape->layout->constrains_mean) {
    return shape->problem->model.free_mean && !is_linear(&shape->problem->model);
  }
  if (shape->powers) {
    return sqrt(shape->powers[entry->index] / exp(shape->log_peak));
  }
  const double log_k = log(k > 0 ? k : shape->problem->grid.k_min);
  return exp((spectrum_log_power(&shape->problem->spectrum, log_k, entry->hint) - shape->log_peak) /
             2);
}

static void prior_entry(const void *context, const struct table_entry *entry, double *values,
                        double *sums) {
  const struct shape *shape = context;
  const struct problem *problem = shape->problem;
  const struct model *model = &problem->model;
  double vector[3];
  wave_vector(&problem->grid, entry->mode, vector);
  const double k = sqrt(vector[0] * vector[0] + vector[1] * vector[1] + vector[2] * vector[2]);
  const double root = values[TABLE_ROOT] = unless_negligible(root_at(shape, entry, k));
  const double instrument =
      shape->layout->has_instrument ? instrument_at(&model->instrument, &problem->grid, vector) : 1;
  values[TABLE_EXTRA] = instrument / shape->instrument_unit;
  const double response = values[TABLE_RESPONSE] = unless_negligible(root * values[TABLE_EXTRA]);
  const double filter = shape->filter ? shape->filter(model->parameter, k) : 0;
  values[TABLE_FILTERED] = unless_negligible(root * filter);
  const double signal = response * response;
  double data = signal;
  if (shape->layout->has_noise_power) {
    const double log_noise =
        k > 0 ? spectrum_log_power(&problem->noise_spectrum, log(k), &(int64_t){0}) : -INFINITY;
    values[TABLE_EXTRA] = unless_negligible(exp((log_noise - shape->log_noise_unit) / 2));
    data += values[TABLE_EXTRA] * values[TABLE_EXTRA];
  }
  /* In data space, response^2 is C, root response is S B, and root^2 + extra^2 is S. */
  if (shape->layout->has_noise_power && shape->layout->in_data_space && data > signal) {
    values[TABLE_RESPONSE] = sqrt(data);
    values[TABLE_ROOT] = root * response / sqrt(data);
    values[TABLE_EXTRA] *= root / sqrt(data);
  }
  if (k > 0) {
    const double copies = entry->copies;
    sums[OF_FIELD] += copies * root * root;
    sums[OF_SIGNAL] += copies * signal;
    sums[OF_DATA] += copies * data;
    sums[OF_CROSS] += copies * signal * filter;
    sums[OF_FILTERED] += copies * signal * filter * filter;
    sums[OF_GAIN_SQUARED] += copies * root * root * (is_linear(model) ? signal : root * root);
    if (data > 0) {
      sums[OF_OCTAVES - ilogb(fmin(data, 1))] += copies;
    }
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
  if (problem->power_function) {
    double peak = 0;
    TRY(engine_agree(&workspace->engine,
                     power_function_peak(problem, workspace, prior->tables.root->length, &peak)));
    engine_reduce(&workspace->engine, &peak, 1, 0);
    shape->log_peak = peak > 0 ? log(peak) : -INFINITY;
  } else {
    shape->log_peak = spectrum_log_peak(&problem->spectrum, grid->k_min, grid->k_max);
  }
  shape->instrument_unit = instrument_peak(&model->instrument);
  if (shape->layout->has_noise_power) {
    const double log_ratio =
        spectrum_log_peak(&problem->noise_spectrum, grid->k_min, grid->k_max) - shape->log_peak;
    shape->instrument_unit = hypot(shape->instrument_unit, exp(log_ratio / 2) / model->bias);
    shape->log_noise_unit = shape->log_peak + 2 * log(fabs(model->bias) * shape->instrument_unit);
  }
  *prior = (struct prior){prior->layout, prior->tables, prior->exact, prior->filter,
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

static rec_status fill_tables(struct shape *shape, const struct prior *prior,
                              struct workspace *workspace, double *sums) {
  const struct prior_tables *tables = &prior->tables;
  const struct prior_tables *exact = &prior->exact;
  const struct tabulation tabulation = {
      prior_entry,
      shape,
      {[TABLE_ROOT] = tables->root,
       [TABLE_RESPONSE] = tables->response != tables->root ? tables->response : NULL,
       [TABLE_EXTRA] = tables->noise_root ? tables->noise_root : tables->instrument,
       [TABLE_FILTERED] = tables->filtered_root}};
  double *powers = workspace->blocks[MOST_TABLES];
  for (int64_t first = 0; first < tables->root->length; first += REC_BLOCK_CELLS) {
    const int64_t count = least(REC_BLOCK_CELLS, tables->root->length - first);
    if (shape->problem->power_function) {
      TRY(power_function_block(shape->problem, &workspace->engine, first, count, powers));
      shape->powers = powers;
    }
    tabulate_block(workspace, &tabulation, first, count, sums, OF_OCTAVES + OCTAVES);
    if (exact->root) {
      engine_write(&workspace->engine, exact->root, first, count, workspace->blocks[TABLE_ROOT]);
    }
    if (exact->response && exact->response != exact->root) {
      engine_write(
          &workspace->engine, exact->response, first, count,
          workspace->blocks[tabulation.tables[TABLE_RESPONSE] ? TABLE_RESPONSE : TABLE_ROOT]);
    }
  }
  return REC_OK;
}

void prior_plan(struct prior *prior, struct workspace *workspace,
                const struct posterior_layout *layout) {
  static const char name[] = "prior and instrument";
  *prior = (struct prior){.layout = *layout};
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

rec_status prior_build(struct prior *prior, const struct problem *problem,
                       struct workspace *workspace) {
  const struct grid *grid = &problem->grid;
  if (prior->is_built && prior->revision == problem->revision) {
    return REC_OK;
  }
  struct shape shape = {problem, &prior->layout, .filter = prior->filter};
  TRY(choose_units(prior, &shape, workspace));
  double sums[OF_OCTAVES + OCTAVES] = {0};
  if (isnormal(prior->field_unit) && isnormal(prior->data_unit)) {
    TRY(engine_agree(&workspace->engine, fill_tables(&shape, prior, workspace, sums)));
    engine_reduce(&workspace->engine, sums, COUNT_OF(sums), COUNT_OF(sums));
  }
  if (sums[OF_FIELD] == 0) {
    return BAD_INPUT("%s is zero, or beyond the range of a double, on every mode of the grid (k "
                     "from %.4g to %.4g); check its units and the box",
                     problem->spectrum_label, grid->k_min, grid->k_max);
  }
  if (sums[OF_SIGNAL] == 0) {
    return BAD_INPUT("the instrument leaves no signal on the grid (k from %.4g to %.4g); give "
                     "--beam, --transfer and --noise-power in the units of the box",
                     grid->k_min, grid->k_max);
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
