#include "cli/record.h"

#include "cli/siblings.h"
#include "io/netcdf/format.h"

#include <math.h>
#include <string.h>

enum { FORMAT_VERSION = 1 };

struct grid_writer record_grid(struct job *job, const char *name, hid_t type) {
  return (struct grid_writer){&job->output,
                              output_dataset(&job->output, name, type, job->ndim, job->shape)};
}

rec_status record_block(void *writer, const int64_t *start, const int64_t *count,
                        const double *values) {
  const struct grid_writer *grid = writer;
  return output_block(grid->output, grid->dataset, start, count, values);
}

static void record_value(struct output *output, hid_t group, const char *name, const char *text) {
  double numbers[3];
  const int count = parse_numbers(text, ',', numbers, 3);
  if (count == 1 && !text[strspn(text, "0123456789")] && numbers[0] < 0x1p53) {
    output_integer(output, group, name, (int64_t)numbers[0]);
  } else if (count > 0) {
    output_numbers(output, group, name, numbers, count);
  } else {
    output_text(output, group, name, text);
  }
}

/* The dataset that the flag, or the input file in its place, supplied; else empty. */
static const char *origin_of(const struct job *job, enum flag flag) {
  const enum flag flag_of[ROLE_COUNT] = {FLAG_INPUT,    job->noise_flag, FLAG_MASK,
                                         FLAG_TRUTH,    FLAG_INITIAL,    FLAG_POWER,
                                         FLAG_TRANSFER, FLAG_NOISE_POWER};
  for (int role = 0; role < ROLE_COUNT; role++) {
    if (flag == flag_of[role]) {
      return job->dataset[role].label;
    }
  }
  return flag == FLAG_OUTPUT ? job->output.name : "";
}

static const char *value_that_ran(const struct job *job, const char *name) {
  const char *value = rec_get(job->solver, name);
  const bool is_chosen =
      strcmp(name, "pad") == 0 || strcmp(name, "anisotropy") == 0 || strcmp(name, "trend") == 0;
  return is_chosen && strcmp(value, "auto") == 0 ? rec_report_text(job->solver, name) : value;
}

static void record_options(struct job *job) {
  struct output *output = &job->output;
  const hid_t group = output_group(output, "options");
  for (int flag = 0; flag < FLAG_HELP; flag++) {
    const char *given = job->arguments->flag[flag];
    if (*origin_of(job, (enum flag)flag)) {
      output_text(output, group, flags[flag].name, origin_of(job, (enum flag)flag));
    } else if (flag == FLAG_BOX) {
      output_numbers(output, group, "box", job->box, job->ndim);
    } else if (given || !flags[flag].argument) {
      record_value(output, group, flags[flag].name, given ? given : "false");
    }
  }
  for (int i = 0; rec_option_at(i); i++) {
    const char *name = rec_option_at(i)->name;
    if (rec_option_at(i)->argument && strcmp(rec_option_at(i)->argument, "FILE") == 0) {
      output_text(output, group, name, rec_get(job->solver, name));
    } else if (rec_option_at(i)->is_flag) {
      record_value(output, group, name, value_that_ran(job, name));
    }
  }
}

const char *reported_word(const struct job *job, int index) {
  static const char *const names[] = {"model",     "likelihood", "backend",    "fft",
                                      "precision", "method",     "stop_reason"};
  return index < COUNT_OF(names) - (job->arguments->command == SOLVE ? 0 : 2) ? names[index] : NULL;
}

rec_status record_signal(struct job *job, hid_t type) {
  if (strcmp(rec_report_text(job->solver, "model"), "linear") == 0) {
    return REC_OK;
  }
  struct grid_writer signal = record_grid(job, "signal", type);
  return rec_stream_grid(job->solver, "signal", record_block, &signal);
}

rec_status record_power(struct job *job, int64_t rows, const double *k, const double *power) {
  const hid_t dataset =
      output_dataset(&job->output, "power", H5T_NATIVE_DOUBLE, 2, (int64_t[]){rows, 2});
  TRY(output_block(&job->output, dataset, (int64_t[]){0, 0}, (int64_t[]){rows, 1}, k));
  return output_block(&job->output, dataset, (int64_t[]){0, 1}, (int64_t[]){rows, 1}, power);
}

static rec_status record_matrix(struct job *job, const char *name) {
  const double *entries = rec_column(job->solver, name, &(int64_t){0});
  const int64_t shape[] = {job->ndim, job->ndim};
  return entries ? output_block(&job->output,
                                output_dataset(&job->output, name, H5T_NATIVE_DOUBLE, 2, shape),
                                (int64_t[]){0, 0}, shape, entries)
                 : REC_OK;
}

static rec_status record_tables(struct job *job) {
  static const char *const names[] = {"k",         "modes", "prior",      "result",
                                      "predicted", "truth", "correlation"};
  const double *columns[COUNT_OF(names)];
  int64_t rows = 0;
  for (int i = 0; i < COUNT_OF(names); i++) {
    struct phrase name = {"band_"};
    append(name.text, sizeof name.text, "%s", names[i]);
    columns[i] = rec_column(job->solver, name.text, &rows);
  }
  if (columns[0]) {
    output_columns(&job->output, "bands", COUNT_OF(names), names, columns, rows);
  }
  const double *errors = rec_column(job->solver, "power_error", &rows);
  if (!errors) {
    return REC_OK;
  }
  TRY(record_power(job, rows, rec_column(job->solver, "power_k", &rows),
                   rec_column(job->solver, "power", &rows)));
  return output_block(&job->output,
                      output_dataset(&job->output, "power_error", H5T_NATIVE_DOUBLE, 1, &rows),
                      (int64_t[]){0}, &rows, errors);
}

/* Under a nonlinear model it is the signal that has the data's unit, and not the field. */
static void record_units(struct job *job) {
  static const char *const names[] = {"signal", "field", "std", "samples"};
  struct output *output = &job->output;
  const char *unit = job->dataset[ROLE_DATA].unit.text;
  if (!*unit || strcmp(rec_report_text(job->solver, "likelihood"), "gaussian") != 0) {
    return;
  }
  const bool is_linear = strcmp(rec_report_text(job->solver, "model"), "linear") == 0;
  for (int i = 0; i < (is_linear ? COUNT_OF(names) : 1); i++) {
    const hid_t grid = H5Dopen2(output->file, names[i], H5P_DEFAULT);
    if (grid >= 0) {
      output_text(output, grid, "units", unit);
    }
  }
}

static rec_status commit(struct job *job) {
  struct output *output = &job->output;
  const struct format *format = output_format(output->name);
  const char *leader = job->arguments->command == SOLVE ? "field" : "data";
  TRY(output_status(output));
  if (format == &netcdf_format) {
    return export_netcdf(output, leader, &job->dataset[ROLE_DATA], job->stated_box.unit.text);
  }
  if (format == &fits_format) {
    return export_fits(output, leader, &job->dataset[ROLE_DATA]);
  }
  if (format == &npy_format) {
    return siblings_export(job, leader);
  }
  return format == &npz_format ? export_npz(output, leader) : output_commit(output);
}

rec_status record_and_commit(struct job *job) {
  struct output *output = &job->output;
  TRY(record_tables(job));
  TRY(record_matrix(job, "anisotropy"));
  TRY(record_matrix(job, "anisotropy_error"));
  output_integer(output, output->file, "format_version", FORMAT_VERSION);
  output_text(output, output->file, "version", rec_version());
  output_numbers(output, output->file, "box", job->box, job->ndim);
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
