/* The job's functions of k, each from a text table or a dataset; the prior also from a power law.
 */
#include "cli/job.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static rec_status parse_format(const struct job *job, struct power_format *format) {
  static const char *const forms[] = {"linear", "log10", "delta2", "log10-delta2"};
  const char *form = job->arguments->flag[FLAG_POWER_FORM];
  const char *columns = job->arguments->flag[FLAG_POWER_COLUMNS];
  *format = (struct power_format){.ndim = job->ndim};
  for (int i = 0; form && i < COUNT_OF(forms); i++) {
    format->form = strcmp(form, forms[i]) == 0 ? form : format->form;
  }
  if (form && !format->form) {
    return BAD_INPUT("--power-form cannot be '%s'; give linear, log10, delta2 or log10-delta2",
                     form);
  }
  if (!columns) {
    return REC_OK;
  }
  double numbers[2] = {0, 0};
  bool good = parse_numbers(columns, ',', numbers, 2) == 2 && numbers[0] != numbers[1];
  for (int i = 0; i < 2; i++) {
    good = good && numbers[i] >= 1 && numbers[i] < 1e9 && numbers[i] == floor(numbers[i]);
    format->columns[i] = good ? (int)numbers[i] : 0;
  }
  return good ? REC_OK
              : BAD_INPUT("--power-columns cannot be '%s'; give the columns of k and P, counted "
                          "from 1, such as 1,2",
                          columns);
}

struct table_use {
  enum flag flag;
  enum role role;
  const char *dataset;
  rec_status (*set)(rec_solver *solver, int64_t rows, const double *k, const double *values);
};

static rec_status read_table(struct job *job, const struct table_use *use,
                             const struct location *location, struct table *table) {
  struct dataset *origin = &job->dataset[use->role];
  if (format_of(location->file)) {
    TRY(dataset_open(origin, location, MISSING_OR_FILL));
    return table_read_dataset(table, origin);
  }
  const char *path = job->arguments->flag[use->flag];
  snprintf(origin->location.file, sizeof origin->location.file, "%s", path);
  snprintf(origin->label, sizeof origin->label, "%s", path);
  return table_read_text(table, path);
}

/* Leaves `power` empty if neither a flag nor the input gives the table. */
static rec_status load_table(struct job *job, const struct table_use *use,
                             const struct power_format *format, struct power *power) {
  struct location location;
  if (job->arguments->flag[use->flag]) {
    location_parse(&location, job->arguments->flag[use->flag], use->dataset);
  } else if (use->flag != FLAG_POWER || !job_find_in_input(job, use->dataset, &location)) {
    return REC_OK;
  }
  const char *label = job->dataset[use->role].label;
  struct table table = {0};
  rec_status status = read_table(job, use, &location, &table);
  status = status ? status : power_from_table(power, &table, label, format);
  job->table_bytes += table.reading_bytes + 2 * power->rows * (int64_t)sizeof(double);
  table_free(&table);
  TRY(status);
  if (power->rows == 0) {
    return BAD_INPUT("%s has no row with both numbers; give two or more", label);
  }
  TRY(rec_set_label(job->solver, flags[use->flag].name, label));
  return use->set(job->solver, power->rows, power->k, power->power);
}

static rec_status load_prior(struct job *job) {
  const char *law = job->arguments->flag[FLAG_POWER_LAW];
  if (law) {
    if (parse_numbers(law, ',', job->power_law, 2) != 2) {
      return BAD_INPUT("--power-law cannot be '%s'; give A,INDEX for P = A k^INDEX, such as 0.1,-2",
                       law);
    }
    TRY(rec_set_label(job->solver, "power", "--power-law"));
    return rec_set_power_law(job->solver, job->power_law[0], job->power_law[1]);
  }

  const char *path = job->arguments->flag[FLAG_POWER];
  if (path && strcmp(path, "auto") == 0) {
    return job->arguments->command == SIMULATE
               ? BAD_INPUT("simulate has no data to estimate a spectrum from; give --power FILE or "
                           "--power-law A,INDEX")
               : rec_set_power_auto(job->solver);
  }
  struct power_format format;
  TRY(parse_format(job, &format));
  TRY(load_table(job, &(struct table_use){FLAG_POWER, ROLE_POWER, "power", rec_set_power_table},
                 &format, &job->power));
  if (job->power.rows > 0 || job->arguments->command == SIMULATE) {
    return job->power.rows > 0 ? REC_OK
                               : BAD_INPUT("the simulation has no power spectrum; give --power "
                                           "FILE or --power-law A,INDEX");
  }
  return job->arguments->flag[FLAG_INPUT] ? rec_set_power_auto(job->solver) : REC_OK;
}

rec_status job_load_tables(struct job *job) {
  TRY(load_prior(job));
  TRY(load_table(
      job, &(struct table_use){FLAG_TRANSFER, ROLE_TRANSFER, "transfer", rec_set_transfer_table},
      &(struct power_format){.has_no_flags = true, .keeps_zero = true}, &job->transfer));
  return load_table(job,
                    &(struct table_use){FLAG_NOISE_POWER, ROLE_NOISE_POWER, "noise_power",
                                        rec_set_noise_power_table},
                    &(struct power_format){.has_no_flags = true}, &job->noise_power);
}
