/* The job's functions of k, each from a text table or a dataset; the prior also from a power law.
 */
#include "cli/job.h"

#include "cli/job_header.h"
#include "io/tables/fields.h"
#include "io/tables/pair.h"
#include "io/tables/source.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* What the flags say of a table. */
struct reading {
  struct power_format format;
  struct phrase names[2]; /* of k and P; empty for a column that goes by its number */
};

static rec_status parse_form(const char *form, struct power_format *format) {
  static const char *const forms[] = {"linear", "log10", "delta2", "log10-delta2", "dl"};
  for (int i = 0; i < COUNT_OF(forms); i++) {
    format->form = strcmp(form, forms[i]) == 0 ? form : format->form;
  }
  return format->form ? REC_OK : BAD_INPUT("--power-form cannot be '%s'; give " POWER_FORMS, form);
}

static rec_status parse_columns(const char *columns, struct reading *reading) {
  const char *rest = columns;
  struct phrase fields[2];
  bool good = next_field(&rest, ',', &fields[0]) && next_field(&rest, ',', &fields[1]) && !rest &&
              strcmp(fields[0].text, fields[1].text) != 0;
  for (int i = 0; good && i < 2; i++) {
    double number = 0;
    if (parse_numbers(fields[i].text, ',', &number, 1)) {
      good = number >= 1 && number < 1e9 && number == floor(number);
      reading->format.columns[i] = good ? (int)number : 0;
    } else {
      good = fields[i].text[0];
      reading->names[i] = fields[i];
    }
  }
  return good ? REC_OK
              : BAD_INPUT("--power-columns cannot be '%s'; give the columns of k and P, by name or "
                          "counted from 1, such as k,P or 1,2",
                          columns);
}

static const struct phrase *both_names(const struct reading *reading) {
  return reading->names[0].text[0] && reading->names[1].text[0] ? reading->names : NULL;
}

struct table_use {
  enum flag flag;
  enum role role;
  const char *dataset;
  rec_status (*set)(rec_solver *solver, int64_t rows, const double *k, const double *values);
};

static rec_status read_table(struct job *job, const struct table_use *use,
                             const struct location *location, const struct reading *reading,
                             struct table *table) {
  struct dataset *origin = &job->dataset[use->role];
  if (format_of(location->file)) {
    return table_read_file(table, origin, location, both_names(reading));
  }
  const char *path = job->arguments->flag[use->flag];
  snprintf(origin->location.file, sizeof origin->location.file, "%s", path);
  snprintf(origin->label, sizeof origin->label, "%s", path);
  return table_read_text(table, path);
}

static rec_status interpret(const struct table *table, const char *label,
                            const struct reading *reading, struct power *power) {
  struct power_format format = reading->format;
  for (int i = 0; i < 2 && !(table->is_pair && both_names(reading)); i++) {
    const char *name = reading->names[i].text;
    TRY(*name ? table_find_column(table, label, name, &format.columns[i]) : REC_OK);
  }
  if (format.columns[0] > 0 && format.columns[0] == format.columns[1]) {
    return BAD_INPUT(
        "--power-columns names column %d of %s twice; give one for k and another for P",
        format.columns[0], label);
  }
  return power_from_table(power, table, label, &format);
}

/* The input's /power, or its k and P if the user named those. Unnamed, they may well be something
 * else than the prior, such as the data's own spectrum. */
static bool find_prior_in_input(struct job *job, const struct reading *reading,
                                struct location *location) {
  struct dataset *data = &job->dataset[ROLE_DATA];
  if (job_find_in_input(job, "power", location)) {
    return true;
  }
  if (!data->format || !data->format->find_beside) {
    return false;
  }
  *location = data->location;
  location->is_default = true;
  location->slice.text[0] = '\0';
  strrchr(location->dataset, '/')[1] = '\0';
  append(location->dataset, sizeof location->dataset, "power");
  if (both_names(reading)) {
    return true;
  }
  struct pair pair;
  const bool has_k = job_find_in_input(job, "k", &pair.k) || job_find_in_input(job, "ell", &pair.k);
  if (has_k && pair_find(&pair, location, NULL)) {
    dataset_add_note(
        data,
        "the spectrum is estimated, although the file has %s and %s (--power %s:%s uses those)",
        pair.k.dataset, pair.power.dataset, location->file, pair.power.dataset);
  }
  return false;
}

/* Leaves `power` empty if neither a flag nor the input gives the table. */
static rec_status load_table(struct job *job, const struct table_use *use,
                             const struct reading *reading, struct power *power) {
  struct location location;
  if (job->arguments->flag[use->flag]) {
    location_parse(&location, job->arguments->flag[use->flag], use->dataset);
  } else if (use->flag != FLAG_POWER || !find_prior_in_input(job, reading, &location)) {
    return REC_OK;
  }
  const char *label = job->dataset[use->role].label;
  struct table table = {0};
  rec_status status = read_table(job, use, &location, reading, &table);
  status = status ? status : interpret(&table, label, reading, power);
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
  const char *form = job->arguments->flag[FLAG_POWER_FORM];
  const char *columns = job->arguments->flag[FLAG_POWER_COLUMNS];
  struct reading reading = {.format.ndim = job->ndim};
  TRY(form ? parse_form(form, &reading.format) : REC_OK);
  TRY(columns ? parse_columns(columns, &reading) : REC_OK);
  TRY(load_table(job, &(struct table_use){FLAG_POWER, ROLE_POWER, "power", rec_set_power_table},
                 &reading, &job->power));
  if (job->power.rows > 0 || job->arguments->command == SIMULATE) {
    return job->power.rows > 0 ? REC_OK
                               : BAD_INPUT("the simulation has no power spectrum; give --power "
                                           "FILE or --power-law A,INDEX");
  }
  return job->arguments->flag[FLAG_INPUT] ? rec_set_power_auto(job->solver) : REC_OK;
}

rec_status job_load_tables(struct job *job) {
  TRY(job_read_header(job));
  TRY(load_prior(job));
  TRY(load_table(
      job, &(struct table_use){FLAG_TRANSFER, ROLE_TRANSFER, "transfer", rec_set_transfer_table},
      &(struct reading){.format = {.has_no_flags = true, .keeps_zero = true}}, &job->transfer));
  return load_table(job,
                    &(struct table_use){FLAG_NOISE_POWER, ROLE_NOISE_POWER, "noise_power",
                                        rec_set_noise_power_table},
                    &(struct reading){.format.has_no_flags = true}, &job->noise_power);
}
