#include "io/tables/power.h"

#include "base/grid.h"
#include "io/tables/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_form(const struct power_format *format, const char *form) {
  return format->form && strcmp(format->form, form) == 0;
}

/* Of k and then each spectrum, from 0; or NO_COLUMN. */
struct chosen_columns {
  int count;
  int64_t at[1 + MOST_SPECTRA];
};

enum { NO_COLUMN = -1 };

static bool is_chosen(const struct chosen_columns *columns, int64_t column) {
  for (int i = 0; i < columns->count; i++) {
    if (columns->at[i] == column) {
      return true;
    }
  }
  return false;
}

static rec_status check_numbers(const struct view *view, const struct chosen_columns *columns) {
  for (int64_t i = 0; i < TABLE_MOST_NAMES; i++) {
    const struct word *word = &view->table->words[i];
    if (!word->what.text[0] || !(view->transposed || is_chosen(columns, i))) {
      continue;
    }
    const char *others =
        view->columns > columns->count ? ", or choose others with --power-columns I,J" : "";
    return word->line ? BAD_INPUT("%s, line %lld: '%s' in column %lld is not a finite number; "
                                  "correct it, or start the line with # if it is a comment%s",
                                  view->label, (long long)word->line, word->what.text,
                                  (long long)i + 1, others)
                      : BAD_INPUT("%s has %s in its column '%s'; save one real number to a row%s",
                                  view->label, word->what.text, view_name(view, i), others);
  }
  return REC_OK;
}

/* A column that is named as C overrules the title, and so may one whose name is not known. */
static enum claim claim_for(const struct view *view, int64_t column) {
  const enum meaning meaning = view_meaning(view, column);
  const enum claim claim = claim_of(view->table->title);
  const bool title_applies = view->columns == 2 || *view_name(view, column);
  if (meaning == MEANS_DL || (claim == CLAIMS_DL && title_applies && meaning != MEANS_POWER)) {
    return CLAIMS_DL;
  }
  return meaning == MEANS_CMB || claim != CLAIMS_NOTHING ? MENTIONS_DL : CLAIMS_NOTHING;
}

/* A header that says l(l+1)C/2pi needs that form or its flat limit, and one that may mean it needs
 * some form. */
static rec_status check_multipole_form(const struct view *view, int64_t column,
                                       const struct power_format *format) {
  const enum claim claim = claim_for(view, column);
  const bool is_dl = has_form(format, "dl");
  const bool is_map = format->ndim == 2;
  if (is_dl && !is_map) {
    return BAD_INPUT(
        "--power-form dl is l(l+1)C/2pi of a map, but the grid is a cube; give another "
        "form, or a 2D grid");
  }
  if (is_map && view_meaning(view, column) == MEANS_POTENTIAL && (is_dl || !format->form)) {
    return BAD_INPUT("%s has a column '%s', which CAMB scales by about l^4; save l and C "
                     "themselves, and give --power-form linear",
                     view->label, view_name(view, column));
  }
  if (claim == CLAIMS_DL && !is_dl && !(is_map && has_form(format, "delta2"))) {
    return BAD_INPUT(
        "%s holds l(l+1)C/2pi, by its header; give --power-form dl%s%s, or correct the "
        "header",
        view->label, format->form ? " in place of " : "", format->form ? format->form : "");
  }
  if (claim == MENTIONS_DL && is_map && !format->form) {
    return BAD_INPUT("%s may hold l(l+1)C/2pi, by its header, as CAMB and CLASS write it; give "
                     "--power-form dl if so, or --power-form linear if it holds C",
                     view->label);
  }
  return REC_OK;
}

static rec_status check_default_form(const struct view *view,
                                     const struct chosen_columns *columns) {
  static const char remedy[] = "say what it holds with --power-form " POWER_FORMS;
  for (int i = 0; i < columns->count; i++) {
    const enum meaning meaning =
        columns->at[i] == NO_COLUMN ? MEANS_UNKNOWN : view_meaning(view, columns->at[i]);
    if (meaning == MEANS_LOGARITHM || meaning == MEANS_DELTA2) {
      return BAD_INPUT("%s has a column '%s'; %s", view->label, view_name(view, columns->at[i]),
                       remedy);
    }
  }
  for (int64_t row = 0; row < view->rows; row++) {
    if (view_entry(view, row, columns->at[0]) < 0) {
      return BAD_INPUT("%s has a negative k, %g, so it may hold logarithms; %s", view->label,
                       view_entry(view, row, columns->at[0]), remedy);
    }
  }
  return REC_OK;
}

static void reverse(double *numbers, int64_t rows, int width) {
  for (int64_t i = 0; i < rows / 2 * width; i++) {
    const int64_t opposite = (rows - 1 - i / width) * width + i % width;
    const double kept = numbers[i];
    numbers[i] = numbers[opposite];
    numbers[opposite] = kept;
  }
}

static bool is_logarithmic(const struct power_format *format) {
  return has_form(format, "log10") || has_form(format, "log10-delta2");
}

/* What the form multiplies P by. */
static double form_factor(const struct power_format *format, double k) {
  if (has_form(format, "dl")) {
    return k * (k + 1) / (2 * M_PI);
  }
  if (has_form(format, "delta2") || has_form(format, "log10-delta2")) {
    return format->ndim == 3 ? k * k * k / (2 * M_PI * M_PI) : k * k / (2 * M_PI);
  }
  return 1;
}

static double linear_entry(const struct view *view, int64_t row, int64_t column,
                           const struct power_format *format) {
  if (column == NO_COLUMN) {
    return 0;
  }
  return is_logarithmic(format) ? pow(10, view_entry(view, row, column))
                                : view_entry(view, row, column);
}

static void convert_rows(struct power *power, const struct view *view,
                         const struct chosen_columns *columns, const struct power_format *format) {
  const int spectra = columns->count - 1;
  for (int64_t row = 0; row < view->rows; row++) {
    const double k = power->k[power->rows] = linear_entry(view, row, columns->at[0], format);
    bool is_kept = !isnan(k) && (k != 0 || format->keeps_zero);
    for (int i = 0; i < spectra; i++) {
      const double value = linear_entry(view, row, columns->at[1 + i], format);
      power->power[power->rows * spectra + i] = value / form_factor(format, k);
      is_kept = is_kept && !isnan(value);
    }
    power->rows += is_kept;
  }
  if (power->rows > 1 && power->k[0] > power->k[power->rows - 1]) {
    reverse(power->k, power->rows, 1);
    reverse(power->power, power->rows, spectra);
  }
}

static PRINTF_LIKE(2) void add_note(struct power *power, const char *format, ...) {
  append(power->note, sizeof power->note, "%s", power->note[0] ? "; " : "");
  const size_t used = strlen(power->note);
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(power->note + used, sizeof power->note - used, format, arguments);
  va_end(arguments);
}

/* Every whole number from 2 or less, as in CAMB's files, whose older ones have no header. */
static bool lists_multipoles(const struct power *power) {
  return power->rows >= 100 && (power->k[0] == 1 || power->k[0] == 2) &&
         power->k[power->rows - 1] == power->k[0] + (double)(power->rows - 1);
}

/* A few long rows are k, P and perhaps an error, as numpy.savetxt(f, [k, P]) saves them. */
static struct view view_of(const struct table *table, const char *label, int fields) {
  const bool is_few =
      fields > 1 ? table->rows == 1 + spectra_of(fields) && table->columns > table->rows
                 : table->rows >= 2 && table->rows <= 3 && table->columns > 2 * table->rows;
  const bool transposed = !table->has_fields && is_few;
  return (struct view){table, label, transposed, transposed ? table->columns : table->rows,
                       transposed ? table->rows : table->columns};
}

/* Sets *are_known unless they are simply the first. */
static rec_status choose_columns(const struct view *view, const struct power_format *format,
                                 struct chosen_columns *columns, bool *are_known) {
  const bool are_given = format->columns[0] > 0;
  columns->count = 1 + spectra_of(format->fields);
  for (int i = 0; i < columns->count; i++) {
    columns->at[i] = are_given ? format->columns[i] - 1 : i;
  }
  if (format->fields > 1 && !are_given &&
      !cross_columns_by_name(view, format->fields, columns->at)) {
    TRY(check_cross_columns(view, format->fields));
  }
  *are_known =
      are_given || format->fields > 1 || view->table->is_pair || columns_by_name(view, columns->at);
  int64_t last = 0;
  for (int i = 0; i < columns->count; i++) {
    last = greatest(last, columns->at[i]);
  }
  return last < view->columns
             ? REC_OK
             : BAD_INPUT(
                   "%s has no column %lld; give a table of k and P, or choose among its %lld with "
                   "--power-columns",
                   view->label, (long long)last + 1, (long long)view->columns);
}

static rec_status check_form(const struct view *view, const struct chosen_columns *columns,
                             const struct power_format *format) {
  if (format->fields > 1 && is_logarithmic(format)) {
    for (int i = 1; i < columns->count; i++) {
      if (columns->at[i] != NO_COLUMN && !is_own_spectrum(format->fields, i - 1)) {
        return BAD_INPUT(
            "--power-form %s cannot hold the cross spectra of %s, which may be zero or "
            "negative; save the spectra themselves",
            format->form, view->label);
      }
    }
  }
  for (int i = 1; i < columns->count; i++) {
    TRY(columns->at[i] == NO_COLUMN ? REC_OK : check_multipole_form(view, columns->at[i], format));
  }
  return format->form ? REC_OK : check_default_form(view, columns);
}

static rec_status interpret(struct power *power, const struct table *table, const char *label,
                            const struct power_format *format) {
  const struct view view = view_of(table, label, format->fields);
  struct chosen_columns columns = {0};
  bool are_known = false;
  TRY(choose_columns(&view, format, &columns, &are_known));
  TRY(check_numbers(&view, &columns));
  TRY(are_known ? REC_OK : check_first_columns(&view, !format->has_no_flags));
  TRY(check_form(&view, &columns, format));

  const size_t bytes = (size_t)view.rows * sizeof(double);
  *power = (struct power){.k = malloc(bytes),
                          .power = malloc(bytes * (size_t)spectra_of(format->fields))};
  if (!power->k || !power->power) {
    return NO_MEMORY(label);
  }
  convert_rows(power, &view, &columns, format);
  if (!are_known && view.columns > 2) {
    add_note(power, "the first two of %lld columns are used%s", (long long)view.columns,
             format->has_no_flags ? "" : " as k and P (--power-columns chooses others)");
  }
  if (power->rows < view.rows + table->empty_rows) {
    add_note(power, "rows left out for %san empty value: %lld",
             format->keeps_zero ? "" : "k = 0 or ",
             (long long)(view.rows + table->empty_rows - power->rows));
  }
  if (has_form(format, "delta2") && claim_for(&view, columns.at[1]) == CLAIMS_DL) {
    add_note(power, "it holds l(l+1)C/2pi, for which --power-form dl is exact and delta2 is not");
  }
  if (!format->form && format->ndim == 2 && lists_multipoles(power) &&
      view_meaning(&view, columns.at[1]) != MEANS_POWER) {
    add_note(power, "it is read as l and C (for l(l+1)C/2pi, give --power-form dl)");
  }
  return REC_OK;
}

rec_status power_from_table(struct power *power, const struct table *table, const char *label,
                            const struct power_format *format) {
  struct power_format whole = *format;
  whole.fields += whole.fields == 0;
  const rec_status status = interpret(power, table, label, &whole);
  const char *remedy = strrchr(rec_error(), ';');
  if (status == REC_BAD_INPUT && format->has_no_flags && remedy) {
    set_error("%.*s; save it as two plain columns, k and then its value",
              (int)(remedy - rec_error()), rec_error());
  }
  return status;
}

void power_free(struct power *power) {
  free(power->k);
  free(power->power);
  power->k = power->power = NULL;
}
