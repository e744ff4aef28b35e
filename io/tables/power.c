#include "io/tables/power.h"

#include "base/grid.h"
#include "io/tables/columns.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool has_form(const struct power_format *format, const char *form) {
  return format->form && strcmp(format->form, form) == 0;
}

static rec_status check_numbers(const struct view *view, const int64_t *columns) {
  for (int64_t i = 0; i < TABLE_MOST_NAMES; i++) {
    const struct word *word = &view->table->words[i];
    if (!word->what.text[0] || !(view->transposed || i == columns[0] || i == columns[1])) {
      continue;
    }
    const char *others = view->columns > 2 ? ", or choose others with --power-columns I,J" : "";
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

static rec_status check_default_form(const struct view *view, const int64_t *columns) {
  static const char remedy[] = "say what it holds with --power-form " POWER_FORMS;
  for (int i = 0; i < 2; i++) {
    const enum meaning meaning = view_meaning(view, columns[i]);
    if (meaning == MEANS_LOGARITHM || meaning == MEANS_DELTA2) {
      return BAD_INPUT("%s has a column '%s'; %s", view->label, view_name(view, columns[i]),
                       remedy);
    }
  }
  for (int64_t row = 0; row < view->rows; row++) {
    if (view_entry(view, row, columns[0]) < 0) {
      return BAD_INPUT("%s has a negative k, %g, so it may hold logarithms; %s", view->label,
                       view_entry(view, row, columns[0]), remedy);
    }
  }
  return REC_OK;
}

static void reverse(double *numbers, int64_t count) {
  for (int64_t i = 0, j = count - 1; i < j; i++, j--) {
    const double kept = numbers[i];
    numbers[i] = numbers[j];
    numbers[j] = kept;
  }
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

static void convert_rows(struct power *power, const struct view *view, const int64_t *columns,
                         const struct power_format *format) {
  const bool logarithmic = has_form(format, "log10") || has_form(format, "log10-delta2");
  for (int64_t row = 0; row < view->rows; row++) {
    double k = view_entry(view, row, columns[0]);
    double value = view_entry(view, row, columns[1]);
    k = logarithmic ? pow(10, k) : k;
    value = logarithmic ? pow(10, value) : value;
    if (!isnan(k) && !isnan(value) && (k != 0 || format->keeps_zero)) {
      power->k[power->rows] = k;
      power->power[power->rows++] = value / form_factor(format, k);
    }
  }
  if (power->rows > 1 && power->k[0] > power->k[power->rows - 1]) {
    reverse(power->k, power->rows);
    reverse(power->power, power->rows);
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

static rec_status interpret(struct power *power, const struct table *table, const char *label,
                            const struct power_format *format) {
  /* Two or three long rows are k, P and perhaps an error, as numpy.savetxt(f, [k, P]) saves them.
   */
  const bool transposed = !table->has_fields && table->rows >= 2 && table->rows <= 3 &&
                          table->columns > 2 * table->rows;
  const struct view view = {table, label, transposed, transposed ? table->columns : table->rows,
                            transposed ? table->rows : table->columns};
  const bool chosen = format->columns[0] > 0;
  int64_t columns[2] = {chosen ? format->columns[0] - 1 : 0, chosen ? format->columns[1] - 1 : 1};
  const bool are_known = chosen || table->is_pair || columns_by_name(&view, columns);
  if (columns[0] >= view.columns || columns[1] >= view.columns) {
    return BAD_INPUT(
        "%s has no column %lld; give a table of k and P, or choose among its %lld with "
        "--power-columns",
        label, (long long)greatest(columns[0], columns[1]) + 1, (long long)view.columns);
  }
  TRY(check_numbers(&view, columns));
  TRY(are_known ? REC_OK : check_first_columns(&view, !format->has_no_flags));
  TRY(check_multipole_form(&view, columns[1], format));
  TRY(format->form ? REC_OK : check_default_form(&view, columns));

  const size_t bytes = (size_t)view.rows * sizeof(double);
  *power = (struct power){.k = malloc(bytes), .power = malloc(bytes)};
  if (!power->k || !power->power) {
    return NO_MEMORY(label);
  }
  convert_rows(power, &view, columns, format);
  if (!are_known && view.columns > 2) {
    add_note(power, "the first two of %lld columns are used%s", (long long)view.columns,
             format->has_no_flags ? "" : " as k and P (--power-columns chooses others)");
  }
  if (power->rows < view.rows + table->empty_rows) {
    add_note(power, "rows left out for %san empty value: %lld",
             format->keeps_zero ? "" : "k = 0 or ",
             (long long)(view.rows + table->empty_rows - power->rows));
  }
  if (has_form(format, "delta2") && claim_for(&view, columns[1]) == CLAIMS_DL) {
    add_note(power, "it holds l(l+1)C/2pi, for which --power-form dl is exact and delta2 is not");
  }
  if (!format->form && format->ndim == 2 && lists_multipoles(power) &&
      view_meaning(&view, columns[1]) != MEANS_POWER) {
    add_note(power, "it is read as l and C (for l(l+1)C/2pi, give --power-form dl)");
  }
  return REC_OK;
}

rec_status power_from_table(struct power *power, const struct table *table, const char *label,
                            const struct power_format *format) {
  const rec_status status = interpret(power, table, label, format);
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
