#include "cli/record_tables.h"

#include "cli/set_report.h"

#include <string.h>

static rec_status record_array(struct job *job, const char *name, int ndim, const int64_t *shape,
                               const double *values) {
  return output_block(&job->output,
                      output_dataset(&job->output, name, H5T_NATIVE_DOUBLE, ndim, shape),
                      (int64_t[]){0, 0}, shape, values);
}

rec_status record_power(struct job *job, int64_t rows, const double *k, const double *power) {
  const int spectra = spectra_of(job->fields);
  const hid_t dataset =
      output_dataset(&job->output, "power", H5T_NATIVE_DOUBLE, 2, (int64_t[]){rows, 1 + spectra});
  TRY(output_block(&job->output, dataset, (int64_t[]){0, 0}, (int64_t[]){rows, 1}, k));
  return output_block(&job->output, dataset, (int64_t[]){0, 1}, (int64_t[]){rows, spectra}, power);
}

static rec_status record_estimated_power(struct job *job) {
  int64_t rows = 0;
  const double *errors = rec_column(job->solver, "power_error", &rows);
  if (!errors) {
    return REC_OK;
  }
  const double *power = rec_column(job->solver, "power", &rows);
  const double *k = rec_column(job->solver, "power_k", &rows);
  TRY(record_power(job, rows, k, power));
  return record_array(job, "power_error", job->fields > 1 ? 2 : 1,
                      (int64_t[]){rows, spectra_of(job->fields)}, errors);
}

static rec_status record_matrix(struct job *job, const char *name) {
  const double *entries = rec_column(job->solver, name, &(int64_t){0});
  return entries ? record_array(job, name, 2, (int64_t[]){job->ndim, job->ndim}, entries) : REC_OK;
}

const double *band_column(const struct job *job, const char *name, int field, int64_t *rows) {
  const bool is_common = strcmp(name, "k") == 0 || strcmp(name, "modes") == 0;
  struct phrase column = {"band_"};
  append(column.text, sizeof column.text, "%s",
         layer_name(name, field, is_common ? 1 : job->fields).text);
  return rec_column(job->solver, column.text, rows);
}

static void record_bands(struct job *job, int field) {
  static const char *const names[] = {"k",         "modes", "prior",      "result",
                                      "predicted", "truth", "correlation"};
  const double *columns[COUNT_OF(names)];
  int64_t rows = 0;
  for (int i = 0; i < COUNT_OF(names); i++) {
    if (!(columns[i] = band_column(job, names[i], field, &rows))) {
      return;
    }
  }
  output_columns(&job->output, numbered_name("bands", field).text, COUNT_OF(names), names, columns,
                 rows);
}

/* In the file, sets and components count from 1, as they do on the command line. */
static void record_components(struct job *job) {
  static const char *const names[] = {"set", "component", "chi2", "observed_cells"};
  double places[2][REC_MOST_SETS * MOST_LAYERS];
  int64_t rows = 0;
  const double *columns[] = {places[0], places[1], rec_column(job->solver, "component_chi2", &rows),
                             rec_column(job->solver, "component_observed", &rows)};
  for (int i = 0, row = 0; i < job->set_count; i++) {
    for (int j = 0; j < job->sets[i].components; j++, row++) {
      places[0][row] = i + 1;
      places[1][row] = j + 1;
    }
  }
  if (columns[2] && columns[3]) {
    output_columns(&job->output, "components", COUNT_OF(names), names, columns, rows);
  }
}

static void record_sets(struct job *job) {
  enum { MOST_COLUMNS = 16 };
  const char *names[MOST_COLUMNS] = {"set"};
  const double *columns[MOST_COLUMNS];
  double values[MOST_COLUMNS][REC_MOST_SETS];
  int count = 0;
  for (; names[count]; count++) {
    for (int i = 0; i < job->set_count; i++) {
      values[count][i] = count == 0 ? i + 1 : set_number(job, &job->sets[i], names[count]);
    }
    columns[count] = values[count];
    names[count + 1] = set_number_at(count);
  }
  output_columns(&job->output, "sets", count, names, columns, job->set_count);
}

rec_status record_tables(struct job *job) {
  for (int field = 0; field < job->fields; field++) {
    record_bands(job, field);
  }
  if (!is_one_map(job) && job->arguments->command == SOLVE) {
    record_components(job);
    record_sets(job);
  }
  TRY(record_estimated_power(job));
  TRY(record_matrix(job, "anisotropy"));
  return record_matrix(job, "anisotropy_error");
}
