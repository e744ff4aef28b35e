/* Writes a file that a solve takes as its input. */
#include "cli/commands.h"
#include "cli/record.h"
#include "cli/record_tables.h"
#include "cli/signals.h"
#include "cli/simulated_points.h"
#include "cli/summary.h"

#include <math.h>

enum { POWER_LAW_ROWS = 64 };

struct observed_writer {
  const struct job *job;
  const struct data_set *set;
  int component;
  struct grid_writer data, mask, noise; /* the last two are unused if they have no output */
};

static double block[REC_BLOCK_CELLS];

/* The library marks an unobserved cell by NaN; an HDF5 file has 0 there, in the data and the mask.
 * Other formats keep the NaN, since their mask is easily left behind. */
static rec_status write_observed(void *context, const int64_t *start, const int64_t *count,
                                 const double *values) {
  struct observed_writer *writer = context;
  const bool is_hdf5 = output_format(writer->job->output.name) == &hdf5_format;
  const int64_t cells = count[0] * count[1] * (writer->job->ndim == 3 ? count[2] : 1);
  for (int64_t i = 0; i < cells; i++) {
    block[i] = isnan(values[i]) && is_hdf5 ? 0 : values[i];
  }
  TRY(record_block(&writer->data, start, count, block));
  if (writer->mask.output && (writer->mask.leading || writer->component == 0)) {
    for (int64_t i = 0; i < cells; i++) {
      block[i] = !isnan(values[i]);
    }
    TRY(record_block(&writer->mask, start, count, block));
  }
  const struct layers *noise = &writer->set->noise;
  if (writer->noise.output && writer->component < noise->count) {
    struct dataset *grid = noise->grid[writer->component];
    for (int64_t i = 0; !grid && i < cells; i++) {
      block[i] = noise->number[writer->component];
    }
    TRY(grid ? dataset_read(grid, start, count, block) : REC_OK);
    TRY(record_block(&writer->noise, start, count, block));
  }
  return REC_OK;
}

static bool has_grid(const struct layers *layers) {
  bool has = false;
  for (int i = 0; i < layers->count; i++) {
    has = has || layers->grid[i];
  }
  return has;
}

static struct phrase noise_name(const struct data_set *set) {
  return numbered_name(flags[set->noise_flag].name, set->index);
}

/* If one set has a mask then all do, or a solve would take the first's for the others. */
static bool needs_masks(const struct job *job) {
  bool needs = rec_report(job->solver, "observed_fraction") < 1;
  for (int i = 0; i < job->set_count; i++) {
    const char *const *flag = job->sets[i].arguments->flag;
    needs = needs || flag[FLAG_MASK] || flag[FLAG_HOLES];
  }
  return needs;
}

static rec_status write_set(struct job *job, const struct data_set *set) {
  struct observed_writer writer = {job, set,
                                   .data = record_grid(job, numbered_name("data", set->index).text,
                                                       H5T_NATIVE_DOUBLE, set->components)};
  if (needs_masks(job)) {
    const bool may_differ = set->mask.count > 1 || (set->noise.count > 1 && has_grid(&set->noise));
    writer.mask = record_grid(job, numbered_name("mask", set->index).text, H5T_NATIVE_UINT8,
                              may_differ ? set->components : 1);
  }
  if (has_grid(&set->noise)) {
    writer.noise = record_grid(job, noise_name(set).text, H5T_NATIVE_DOUBLE, set->noise.count);
  }
  for (; writer.component < set->components; writer.component++) {
    writer.data.place[0] = writer.mask.place[0] = writer.noise.place[0] = writer.component;
    TRY(rec_stream_grid(job_select(job, set),
                        layer_name("data", writer.component, set->components).text, write_observed,
                        &writer));
  }
  return REC_OK;
}

static rec_status write_grids(struct job *job) {
  TRY(record_fields(job, "truth", H5T_NATIVE_DOUBLE));
  TRY(record_signals(job, H5T_NATIVE_DOUBLE));
  for (int i = 0; i < job->set_count; i++) {
    TRY(job->sets[i].points.rows ? REC_OK : write_set(job, &job->sets[i]));
  }
  job_select(job, job->sets);
  return REC_OK;
}

/* A power law is written as a table that reaches past the grid's modes. */
static rec_status write_spectrum(struct job *job) {
  const struct power *table = &job->power.values;
  if (table->rows > 0) {
    return record_power(job, table->rows, table->k, table->power);
  }
  double k[POWER_LAW_ROWS];
  double power[POWER_LAW_ROWS * MOST_SPECTRA] = {0};
  const double first = rec_report(job->solver, "k_min") / 2;
  const double last = rec_report(job->solver, "k_max") * 2;
  for (int i = 0; i < POWER_LAW_ROWS; i++) {
    k[i] = first * pow(last / first, (double)i / (POWER_LAW_ROWS - 1));
    for (int field = 0; field < job->fields; field++) {
      power[i * spectra_of(job->fields) + own_spectrum_at(job->fields, field)] =
          job->power_law[0] * pow(k[i], job->power_law[1]);
    }
  }
  return record_power(job, POWER_LAW_ROWS, k, power);
}

static rec_status write_rest(struct job *job) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    const int64_t count = set->noise.count;
    if (!has_grid(&set->noise) && !set->points.rows) {
      const hid_t numbers =
          output_dataset(&job->output, noise_name(set).text, H5T_NATIVE_DOUBLE, count > 1, &count);
      TRY(output_block(&job->output, numbers, (int64_t[]){0}, &count, set->noise.number));
    }
  }
  TRY(write_spectrum(job));
  return record_and_commit(job);
}

rec_status command_simulate(struct job *job) {
  handle_signals(job->output.temporary, false);
  TRY(job_create_output(job));
  TRY(rec_simulate(job->solver));
  TRY(processes_share(&job->output));
  TRY(write_grids(job));
  TRY(processes_unshare(&job->output));
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    TRY(set->points.rows ? record_simulated_points(job, set) : REC_OK);
  }
  TRY(processes_agree(is_first_process() ? write_rest(job) : REC_OK));
  print_summary(job);
  return REC_OK;
}
