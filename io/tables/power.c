#include "io/tables/power.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The table with one wavenumber to a row, whichever way it was saved. */
struct view {
  const struct table *table;
  const char *label;
  bool transposed;
  int64_t rows, columns;
};

static double entry(const struct view *view, int64_t row, int64_t column) {
  const int64_t width = view->table->columns;
  return view->table->numbers[view->transposed ? column * width + row : row * width + column];
}

static struct phrase lowercase_name(const struct view *view, int64_t column) {
  struct phrase name = {""};
  if (!view->transposed && column < TABLE_MOST_NAMES) {
    name = view->table->names[column];
  }
  for (char *letter = name.text; *letter; letter++) {
    *letter = (char)tolower((unsigned char)*letter);
  }
  return name;
}

static bool names_wavenumber(const struct view *view, int64_t column) {
  static const char *const words[] = {"k", "kh", "l", "ell", "wavenumber", "multipole"};
  struct phrase name = lowercase_name(view, column);
  name.text[strspn(name.text, "abcdefghijklmnopqrstuvwxyz")] = '\0';
  for (int i = 0; i < COUNT_OF(words); i++) {
    if (strcmp(name.text, words[i]) == 0) {
      return true;
    }
  }
  return false;
}

static bool counts_rows(const struct view *view) {
  const int64_t skipped = isnan(entry(view, 0, 0));
  const double first = entry(view, view->rows > skipped ? skipped : 0, 0);
  for (int64_t row = skipped; row < view->rows; row++) {
    if (entry(view, row, 0) != first + (double)(row - skipped)) {
      return false;
    }
  }
  return first == 0 || first == 1;
}

/* Whether k and P can be taken from the first two columns without being told so. */
static rec_status check_default_columns(const struct view *view) {
  if (view->columns > 2 && view->columns > view->rows) {
    return BAD_INPUT("%s has %lld rows of %lld numbers, which could be read either way; save it as "
                     "two columns, or name those of k and P with --power-columns I,J",
                     view->label, (long long)view->rows, (long long)view->columns);
  }
  if (names_wavenumber(view, 0) && !names_wavenumber(view, 1)) {
    return REC_OK;
  }
  for (int64_t column = 1; column < view->columns; column++) {
    if (names_wavenumber(view, column)) {
      return BAD_INPUT("%s has '%s' in column %lld; name the columns of k and P with "
                       "--power-columns I,J",
                       view->label, view->table->names[column].text, (long long)column + 1);
    }
  }
  if (view->columns > 2 && counts_rows(view)) {
    return BAD_INPUT(
        "%s starts with a column that may be a row number; name the columns of k and P "
        "with --power-columns, such as 2,3",
        view->label);
  }
  return REC_OK;
}

static rec_status check_default_form(const struct view *view, const int64_t *columns) {
  static const char remedy[] = "say what it holds with --power-form linear, log10, delta2 or "
                               "log10-delta2";
  for (int i = 0; i < 2; i++) {
    const struct phrase name = lowercase_name(view, columns[i]);
    if (strstr(name.text, "log") || strncmp(name.text, "ln", 2) == 0 ||
        strncmp(name.text, "delta", 5) == 0) {
      return BAD_INPUT("%s has a column '%s'; %s", view->label, view->table->names[columns[i]].text,
                       remedy);
    }
  }
  for (int64_t row = 0; row < view->rows; row++) {
    if (entry(view, row, columns[0]) < 0) {
      return BAD_INPUT("%s has a negative k, %g, so it may hold logarithms; %s", view->label,
                       entry(view, row, columns[0]), remedy);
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

static void convert_rows(struct power *power, const struct view *view, const int64_t *columns,
                         const struct power_format *format) {
  const bool logarithmic = format->form && strstr(format->form, "log10");
  const bool dimensionless = format->form && strstr(format->form, "delta2");
  for (int64_t row = 0; row < view->rows; row++) {
    double k = entry(view, row, columns[0]);
    double value = entry(view, row, columns[1]);
    k = logarithmic ? pow(10, k) : k;
    value = logarithmic ? pow(10, value) : value;
    if (!isnan(k) && !isnan(value) && (k != 0 || format->keeps_zero)) {
      const double per_log_k =
          format->ndim == 3 ? k * k * k / (2 * M_PI * M_PI) : k * k / (2 * M_PI);
      power->k[power->rows] = k;
      power->power[power->rows++] = dimensionless ? value / per_log_k : value;
    }
  }
  if (power->rows > 1 && power->k[0] > power->k[power->rows - 1]) {
    reverse(power->k, power->rows);
    reverse(power->power, power->rows);
  }
}

static rec_status interpret(struct power *power, const struct table *table, const char *label,
                            const struct power_format *format) {
  /* Two or three long rows are k, P and perhaps an error, as numpy.savetxt(f, [k, P]) saves them.
   */
  const bool transposed = table->rows >= 2 && table->rows <= 3 && table->columns > 2 * table->rows;
  const struct view view = {table, label, transposed, transposed ? table->columns : table->rows,
                            transposed ? table->rows : table->columns};
  const bool chosen = format->columns[0] > 0;
  const int64_t columns[2] = {chosen ? format->columns[0] - 1 : 0,
                              chosen ? format->columns[1] - 1 : 1};
  if (columns[0] >= view.columns || columns[1] >= view.columns) {
    return BAD_INPUT(
        "%s has no column %lld; give a table of k and P, or choose among its %lld with "
        "--power-columns",
        label, (long long)(columns[0] > columns[1] ? columns[0] : columns[1]) + 1,
        (long long)view.columns);
  }
  for (int64_t i = 0; i < TABLE_MOST_NAMES; i++) {
    if (table->words[i].text[0] && (transposed || i == columns[0] || i == columns[1])) {
      return BAD_INPUT("%s has '%s' in column %lld, which is not a finite number; correct it",
                       label, table->words[i].text, (long long)i + 1);
    }
  }
  TRY(chosen ? REC_OK : check_default_columns(&view));
  TRY(format->form ? REC_OK : check_default_form(&view, columns));

  const size_t bytes = (size_t)view.rows * sizeof(double);
  *power = (struct power){.k = malloc(bytes), .power = malloc(bytes)};
  if (!power->k || !power->power) {
    return NO_MEMORY(label);
  }
  convert_rows(power, &view, columns, format);
  if (!chosen && view.columns > 2) {
    append(power->note, sizeof power->note, "the first two of %lld columns are used%s",
           (long long)view.columns,
           format->has_no_flags ? "" : " as k and P (--power-columns chooses others)");
  }
  if (power->rows < view.rows) {
    append(power->note, sizeof power->note, "%srows left out for %san empty value: %lld",
           power->note[0] ? "; " : "", format->keeps_zero ? "" : "k = 0 or ",
           (long long)(view.rows - power->rows));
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
