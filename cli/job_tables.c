/* The job's functions of k, each from a text table or a dataset; the prior also from a power law.
 */
#include "cli/sources.h"

#include "io/tables/fields.h"
#include "io/tables/source.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* What the flags say of a table. */
struct reading {
  struct power_format format;
  struct column_names names; /* empty for a column that goes by its number */
};

static rec_status parse_form(const char *form, struct power_format *format) {
  static const char *const forms[] = {"linear", "log10", "delta2", "log10-delta2", "dl"};
  for (int i = 0; i < COUNT_OF(forms); i++) {
    format->form = strcmp(form, forms[i]) == 0 ? form : format->form;
  }
  return format->form ? REC_OK : BAD_INPUT("--power-form cannot be '%s'; give " POWER_FORMS, form);
}

/* A cross spectrum may be 0, for none. */
static bool parse_column(const struct phrase *field, int index, struct reading *reading) {
  const bool is_cross = index > 0 && !is_own_spectrum(reading->format.fields, index - 1);
  double number = 0;
  if (!parse_numbers(field->text, ',', &number, 1)) {
    reading->names.each[index] = *field;
    return field->text[0];
  }
  const bool good = number >= !is_cross && number < 1e9 && number == floor(number);
  reading->format.columns[index] = good ? (int)number : 0;
  return good;
}

/* Several fields may well have one spectrum, but none is k. */
static rec_status parse_columns(const char *columns, struct reading *reading) {
  const int fields = reading->format.fields;
  const char *rest = columns;
  struct phrase k;
  bool good = next_field(&rest, ',', &k) && parse_column(&k, 0, reading);
  reading->names.count = 1 + spectra_of(fields);
  for (int i = 1; good && i < reading->names.count; i++) {
    struct phrase field;
    good = next_field(&rest, ',', &field) && strcmp(field.text, k.text) != 0 &&
           parse_column(&field, i, reading);
  }
  if (good && !rest) {
    return REC_OK;
  }
  return fields > 1
             ? BAD_INPUT("--power-columns cannot be '%s' for %d fields; give the columns of %s, by "
                         "name or "
                         "counted from 1, with 0 for a cross spectrum that is zero",
                         columns, fields, cross_column_names(fields).text)
             : BAD_INPUT("--power-columns cannot be '%s'; give the columns of k and P, by name or "
                         "counted from 1, such as k,P or 1,2",
                         columns);
}

/* NULL unless every column that is read goes by its name. */
static const struct column_names *all_names(const struct reading *reading) {
  for (int i = 0; i < reading->names.count; i++) {
    if (reading->format.columns[i] > 0) {
      return NULL;
    }
  }
  return reading->names.count > 0 ? &reading->names : NULL;
}

static rec_status interpret(const struct table *table, const char *label,
                            const struct reading *reading, struct power *power) {
  struct power_format format = reading->format;
  for (int i = 0; i < reading->names.count; i++) {
    const char *name = reading->names.each[i].text;
    if (table->is_pair && all_names(reading)) {
      format.columns[i] = *name ? i + 1 : 0;
    } else if (*name) {
      TRY(table_find_column(table, label, name, &format.columns[i]));
    }
    if (i > 0 && format.columns[i] == format.columns[0]) {
      return BAD_INPUT(
          "--power-columns names column %d of %s twice; give one for k and another for P",
          format.columns[0], label);
    }
  }
  return power_from_table(power, table, label, &format);
}

/* `path` is the flag's value, or NULL for a table in the input. */
static rec_status load_table(struct job *job, const char *path, const struct location *location,
                             const struct reading *reading, struct job_table *loaded) {
  struct dataset *origin = loaded->origin = inputs_add(&job->inputs, false);
  struct table table = {0};
  rec_status status = REC_OK;
  if (!path || format_of(location->file)) {
    status = table_read_file(&table, origin, location, all_names(reading));
  } else {
    snprintf(origin->location.file, sizeof origin->location.file, "%s", path);
    snprintf(origin->label, sizeof origin->label, "%s", path);
    status = table_read_text(&table, path);
  }
  status = status ? status : interpret(&table, origin->label, reading, &loaded->values);
  job->table_bytes += table.reading_bytes +
                      (1 + spectra_of(job->fields)) * loaded->values.rows * (int64_t)sizeof(double);
  table_free(&table);
  TRY(status);
  dataset_add_note(origin, "%s", loaded->values.note);
  return loaded->values.rows > 0
             ? REC_OK
             : BAD_INPUT("%s has no row with %s numbers; give two or more", origin->label,
                         reading->format.fields > 1 ? "all its" : "both");
}

/* The input's /power, or its k and P if the user named those. Unnamed, they may well be something
 * else than the prior, such as the data's own spectrum. */
static bool find_prior_in_input(struct dataset *data, const struct reading *reading,
                                struct location *location) {
  if (!data || !data->format->find_beside) {
    return false;
  }
  if (find_beside(data, "power", location)) {
    return true;
  }
  *location = data->location;
  location->is_default = true;
  location->slice.text[0] = '\0';
  strrchr(location->dataset, '/')[1] = '\0';
  append(location->dataset, sizeof location->dataset, "power");
  if (all_names(reading)) {
    return true;
  }
  struct pair pair;
  const bool has_k = find_beside(data, "k", &pair.k) || find_beside(data, "ell", &pair.k);
  if (has_k && pair_find(&pair, location, NULL)) {
    dataset_add_note(
        data,
        "the spectrum is estimated, although the file has %s and %s (--power %s:%s uses those)",
        pair.k.dataset, pair.power.dataset, location->file, pair.power.dataset);
  }
  return false;
}

/* Leaves job->power empty if neither the flag nor the input gives it. */
static rec_status load_power_table(struct job *job) {
  const char *const *flag = job->arguments->flag;
  struct reading reading = {.format = {.ndim = job->ndim, .fields = job->fields}};
  TRY(flag[FLAG_POWER_FORM] ? parse_form(flag[FLAG_POWER_FORM], &reading.format) : REC_OK);
  TRY(flag[FLAG_POWER_COLUMNS] ? parse_columns(flag[FLAG_POWER_COLUMNS], &reading) : REC_OK);
  struct location location;
  if (flag[FLAG_POWER]) {
    location_parse(&location, flag[FLAG_POWER], "power");
  } else if (!find_prior_in_input(job->sets->data.grid[0], &reading, &location)) {
    return REC_OK;
  }
  TRY(load_table(job, flag[FLAG_POWER], &location, &reading, &job->power));
  TRY(rec_set_label(job->solver, "power", job->power.origin->label));
  const struct power *table = &job->power.values;
  return job->fields > 1 ? rec_set_cross_power_table(job->solver, job->fields, table->rows,
                                                     table->k, table->power)
                         : rec_set_power_table(job->solver, table->rows, table->k, table->power);
}

rec_status job_load_prior(struct job *job) {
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
  TRY(load_power_table(job));
  if (job->power.origin || job->arguments->command == SIMULATE) {
    return job->power.origin ? REC_OK
                             : BAD_INPUT("the simulation has no power spectrum; give --power "
                                         "FILE or --power-law A,INDEX");
  }
  return names_data(job->arguments) ? rec_set_power_auto(job->solver) : REC_OK;
}

static rec_status load_instrument_table(struct job *job, const struct data_set *set, enum flag flag,
                                        struct job_table *table) {
  const char *path = set->arguments->flag[flag];
  const bool is_transfer = flag == FLAG_TRANSFER;
  if (!path) {
    return REC_OK;
  }
  struct location location;
  location_parse(&location, path, is_transfer ? "transfer" : "noise_power");
  const struct reading reading = {.format = {.has_no_flags = true, .keeps_zero = is_transfer}};
  TRY(load_table(job, path, &location, &reading, table));
  TRY(rec_set_label(job->solver, flags[flag].name, table->origin->label));
  return (is_transfer ? rec_set_transfer_table : rec_set_noise_power_table)(
      job->solver, table->values.rows, table->values.k, table->values.power);
}

rec_status job_load_tables(struct job *job, struct data_set *set) {
  TRY(load_instrument_table(job, set, FLAG_TRANSFER, &set->transfer));
  return load_instrument_table(job, set, FLAG_NOISE_POWER, &set->noise_power);
}
