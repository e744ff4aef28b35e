#include "cli/record.h"

#include "cli/chain_report.h"
#include "cli/placement.h"
#include "cli/record_options.h"
#include "cli/record_placement.h"
#include "cli/record_tables.h"
#include "cli/set_report.h"
#include "cli/siblings.h"
#include "io/netcdf/format.h"
#include "io/tables/names.h"

#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

static struct axes axes_of_layers(const struct job *job, int layers) {
  struct axes axes = {layers > 1, {layers}};
  for (int i = 0; i < job->ndim; i++) {
    axes.shape[axes.ndim++] = job->shape[i];
  }
  return axes;
}

struct grid_writer record_grid(struct job *job, const char *name, hid_t type, int layers) {
  const struct axes axes = axes_of_layers(job, layers);
  return (struct grid_writer){&job->output,
                              output_dataset(&job->output, name, type, axes.ndim, axes.shape),
                              job->ndim, .leading = layers > 1};
}

struct grid_writer record_samples(struct job *job, hid_t type) {
  const struct axes axes = axes_of_layers(job, job->fields);
  return (struct grid_writer){
      &job->output,
      output_stack(&job->output, "samples", type, axes.ndim, axes.shape, job_samples(job)),
      job->ndim, .leading = 1 + (job->fields > 1)};
}

void shorten_samples(const struct job *job, const struct grid_writer *samples, int64_t count) {
  const struct axes axes = axes_of_layers(job, job->fields);
  hsize_t sides[MOST_AXES] = {(hsize_t)count};
  memcpy(sides + 1, axes.shape, sizeof *sides * (size_t)axes.ndim);
  output_check(samples->output, H5Dset_extent(samples->dataset, sides));
}

rec_status record_block(void *writer, const int64_t *start, const int64_t *count,
                        const double *values) {
  const struct grid_writer *grid = writer;
  int64_t starts[MOST_AXES] = {grid->place[0], grid->place[1]};
  int64_t counts[MOST_AXES] = {1, 1};
  memcpy(starts + grid->leading, start, sizeof *start * (size_t)grid->ndim);
  memcpy(counts + grid->leading, count, sizeof *count * (size_t)grid->ndim);
  return output_block(grid->output, grid->dataset, starts, counts, values);
}

rec_status record_layers(const struct job *job, const char *result, int layers,
                         struct grid_writer *writer) {
  for (int i = 0; i < layers; i++) {
    if (layers > 1) {
      writer->place[writer->leading - 1] = i;
    }
    TRY(rec_stream_grid(job->solver, layer_name(result, i, layers).text, record_block, writer));
  }
  return REC_OK;
}

rec_status record_fields(struct job *job, const char *result, hid_t type) {
  struct grid_writer writer = record_grid(job, result, type, job->fields);
  return record_layers(job, result, job->fields, &writer);
}

const char *reported_word(const struct job *job, int index) {
  static const char *const names[] = {"model",     "likelihood", "backend",    "fft",
                                      "precision", "method",     "stop_reason"};
  return index < COUNT_OF(names) - (job->arguments->command == SOLVE ? 0 : 2) ? names[index] : NULL;
}

static bool is_linear(const struct job *job, const struct data_set *set) {
  return strcmp(set_word(job, set, "model").text, "linear") == 0 && !is_under_gravity(job);
}

static rec_status record_of_set(struct job *job, const struct data_set *set, const char *result,
                                hid_t type) {
  struct grid_writer writer = record_grid(job, numbered_name(result, set->index).text, type, 1);
  return rec_stream_grid(job_select(job, set), result, record_block, &writer);
}

rec_status record_signals(struct job *job, hid_t type) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    TRY(is_linear(job, set) ? REC_OK : record_of_set(job, set, "signal", type));
    TRY(is_under_gravity(job) ? record_of_set(job, set, "density", type) : REC_OK);
  }
  job_select(job, job->sets);
  return REC_OK;
}

rec_status record_moments(struct job *job, hid_t type) {
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    TRY(record_of_set(job, set, "signal_mean", type));
    TRY(record_of_set(job, set, "signal_std", type));
  }
  job_select(job, job->sets);
  return record_fields(job, "mean", type);
}

static const char *unit_of_data(const struct data_set *set) {
  return set->data.column[0] ? row_column_unit(set->data.column[0]) : data_of(set)->unit.text;
}

/* That of the data, unless they are counts or the response has a length in it; else empty. */
static const char *unit_of_signal(const struct job *job, const struct data_set *set) {
  const bool is_kept = strcmp(set_word(job, set, "likelihood").text, "gaussian") == 0 &&
                       is_among(set_word(job, set, "response").text, " scalar shear polarisation ");
  return is_kept ? unit_of_data(set) : "";
}

static void record_unit(struct output *output, const char *name, const char *unit) {
  const hid_t grid = *unit ? H5Dopen2(output->file, name, H5P_DEFAULT) : H5I_INVALID_HID;
  if (grid >= 0) {
    output_text(output, grid, "units", unit);
  }
}

/* Under a nonlinear model it is the signal that has the data's unit, and not the field. Several
 * fields have one only if all the sets agree on it. */
static void record_units(struct job *job) {
  static const char *const of_field[] = {"field", "mean", "std", "samples"};
  static const char *const of_signal[] = {"signal", "signal_mean", "signal_std"};
  static const char *const of_prediction[] = {"predicted", "predicted_mean", "predicted_std"};
  const char *unit = is_linear(job, job->sets) ? unit_of_signal(job, job->sets) : "";
  for (const struct data_set *set = job->sets; set < job->sets + job->set_count; set++) {
    const char *own = unit_of_signal(job, set);
    for (int i = 0; i < COUNT_OF(of_signal); i++) {
      record_unit(&job->output, numbered_name(of_signal[i], set->index).text, own);
    }
    for (int i = 0; set->predict.rows && i < COUNT_OF(of_prediction); i++) {
      record_unit(&job->output, prediction_name(job, set, of_prediction[i]).text,
                  unit_of_data(set));
    }
    unit = job->fields == 1 || (is_linear(job, set) && strcmp(own, unit) == 0) ? unit : "";
  }
  for (int i = 0; i < COUNT_OF(of_field); i++) {
    record_unit(&job->output, of_field[i], unit);
  }
}

static rec_status commit(struct job *job) {
  struct output *output = &job->output;
  const struct format *format = output_format(output->name);
  const char *leader = job->arguments->command == SOLVE ? "field"
                       : job->sets->points.rows         ? "truth"
                                                        : "data";
  TRY(output_status(output));
  if (format == &netcdf_format) {
    return export_netcdf(output, leader, first_grid_of(job), unit_of_box(job));
  }
  if (format == &fits_format) {
    return export_fits(output, leader, first_grid_of(job));
  }
  if (format == &npy_format) {
    return siblings_export(job, leader);
  }
  return format == &npz_format ? export_npz(output, leader) : output_commit(output);
}

rec_status record_and_commit(struct job *job) {
  struct output *output = &job->output;
  TRY(record_tables(job));
  record_chains(job);
  output_integer(output, output->file, "format_version", FORMAT_VERSION);
  output_text(output, output->file, "version", rec_version());
  output_numbers(output, output->file, "box", job->box, job->ndim);
  record_placement(job);
  for (int i = 0; rec_quantity_at(i); i++) {
    const rec_quantity *quantity = rec_quantity_at(i);
    const double value = rec_report(job->solver, quantity->name);
    const bool broke_down = rec_stop_reason(job->solver) == REC_STOP_FAILED;
    if (quantity->is_integer && !isnan(value)) {
      output_integer(output, output->file, quantity->name, (int64_t)value);
    } else if (!isnan(value) || (broke_down && !quantity->is_integer)) {
      output_numbers(output, output->file, quantity->name, &value, 1);
    }
  }
  for (int i = 0; reported_word(job, i); i++) {
    output_text(output, output->file, reported_word(job, i),
                rec_report_text(job->solver, reported_word(job, i)));
  }
  record_options(job);
  record_units(job);
  return commit(job);
}
