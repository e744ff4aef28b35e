#include "io/tables/rows.h"

#include "base/grid.h"
#include "io/fits/rows.h"
#include "io/tables/array_choice.h"
#include "io/tables/array_rows.h"
#include "io/tables/names.h"
#include "io/tables/npy_rows.h"
#include "io/tables/table.h"
#include "io/tables/text_rows.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static rec_status open_source(struct row_table *table) {
  const struct location *location = &table->origin.location;
  if (access(location->file, R_OK) != 0) {
    return BAD_INPUT("cannot read %s: %s; check the path", location->file, strerror(errno));
  }
  const struct format *format = format_of(location->file);
  TRY(!format                  ? text_rows_open(table)
      : format == &fits_format ? fits_rows_open(table)
      : format == &npy_format  ? npy_rows_open(table)
      : format->list           ? choose_arrays(table, format)
                               : REC_OK);
  if (!table->source) {
    return array_rows_open(table);
  }
  return location->slice.text[0]
             ? BAD_INPUT("%s is a table, and only a 2D array can be sliced; remove %s",
                         location->file, location->slice.text)
             : REC_OK;
}

rec_status row_table_open(struct row_table **table, const char *text) {
  struct row_table *opened = *table = calloc(1, sizeof *opened);
  if (!opened) {
    return NO_MEMORY(text);
  }
  struct dataset *origin = &opened->origin;
  location_parse(&origin->location, text, "data");
  snprintf(origin->label, sizeof origin->label, "%s", origin->location.file);
  opened->piece = malloc(sizeof(double) * REC_BLOCK_CELLS);
  opened->reading_bytes = sizeof *opened + sizeof(double) * REC_BLOCK_CELLS;
  return opened->piece ? open_source(opened) : NO_MEMORY(text);
}

static void free_column(struct row_column *column) {
  free(column->held.values);
  free(column);
}

void row_table_close(struct row_table *table) {
  if (!table) {
    return;
  }
  if (table->source) {
    table->source->close(table);
  }
  for (struct row_column *next = NULL; table->columns; table->columns = next) {
    next = table->columns->next;
    free_column(table->columns);
  }
  dataset_close(&table->origin);
  free(table->state);
  free(table->fields);
  free(table->piece);
  free(table);
}

const char *row_table_file(const struct row_table *table) { return table->origin.location.file; }
const char *row_table_label(const struct row_table *table) { return table->origin.label; }
int64_t row_table_rows(const struct row_table *table) { return table->rows; }
const char *row_table_note(const struct row_table *table) { return table->origin.note; }

int64_t row_table_reading_bytes(const struct row_table *table) {
  return table->reading_bytes + table->origin.reading_bytes;
}

const char *row_column_label(const struct row_column *column) { return column->label; }
const char *row_column_name(const struct row_column *column) { return column->name.text; }
const char *row_column_unit(const struct row_column *column) { return column->unit.text; }

/* What a user's name for a column leads to. */
struct match {
  int fitting; /* how many fields fit it equally well */
  int64_t field;
  int64_t component; /* -1 if the name has no index */
};

/* -1 unless the text is digits, and then `ending`. */
static int64_t whole_number(const char *text, const char *ending) {
  const size_t digits = strspn(text, "0123456789");
  return digits > 0 && strcmp(text + digits, ending) == 0 ? strtoll(text, NULL, 10) : -1;
}

/* A name in the header comes before a column's number. */
static struct match match_field(const struct row_table *table, const char *name) {
  struct match match = {.component = -1};
  const int64_t number = whole_number(name, "");
  int best = 0;
  for (int64_t i = 0; *name && i < table->field_count; i++) {
    const char *own = table->fields[i].name.text;
    const int fit = number < 0 ? name_closeness(own, name) : strcmp(own, name) == 0;
    match.fitting = fit > best ? 1 : match.fitting + (fit > 0 && fit == best);
    match.field = fit > best ? i : match.field;
    best = fit > best ? fit : best;
  }
  const bool is_number = best == 0 && number >= 1 && number <= table->field_count;
  return is_number ? (struct match){1, number - 1, -1} : match;
}

static struct match match_column(const struct row_table *table, const char *name) {
  struct match match = match_field(table, name);
  const char *index = strrchr(name, '[');
  if (match.fitting == 0 && index && whole_number(index + 1, "]") >= 0) {
    struct phrase stem = {""};
    append(stem.text, sizeof stem.text, "%.*s", (int)(index - name), name);
    match = match_field(table, stem.text);
    match.component = whole_number(index + 1, "]");
  }
  return match;
}

bool row_table_has_column(struct row_table *table, const char *name) {
  return match_column(table, name).fitting > 0;
}

/* As "1 x, 2 y"; empty if they have no names. */
static struct column_list list_fields(const struct row_table *table) {
  enum { LISTED_BYTES = 240 };
  struct column_list list = {""};
  for (int64_t i = 0; i < table->field_count; i++) {
    if (strlen(list.text) > LISTED_BYTES) {
      append(list.text, sizeof list.text, " and %lld more", (long long)(table->field_count - i));
      break;
    }
    if (table->fields[i].name.text[0]) {
      append(list.text, sizeof list.text, "%s%lld %s", list.text[0] ? ", " : "", (long long)i + 1,
             table->fields[i].name.text);
    }
  }
  return list;
}

static rec_status check_match(const struct row_table *table, const struct match *match,
                              const char *name, const char *flag) {
  const char *label = table->origin.label;
  if (match->fitting != 1) {
    const struct column_list list = list_fields(table);
    return list.text[0]
               ? BAD_INPUT("%s has %s '%s' (it has %s); give %s %s number from 1", label,
                           match->fitting ? "several columns named" : "no column", name, list.text,
                           flag, match->fitting ? "the right one's" : "one of those names, or a")
               : BAD_INPUT("%s has no column '%s', and no header that fits its columns; give %s a "
                           "number from 1 to %lld",
                           label, name, flag, (long long)table->field_count);
  }
  const struct row_field *field = &table->fields[match->field];
  if (field->width < 1 || field->width > MOST_FIELDS_IN_ROW) {
    return BAD_INPUT(
        "%s: column '%s' holds text, large arrays or something else than real numbers; give %s "
        "another (it has %s)",
        label, name, flag, list_fields(table).text);
  }
  if (match->component >= field->width || (match->component < 0 && field->width > 1)) {
    return BAD_INPUT("%s: column '%s' has %lld number%s in each row; give %s one of them, from "
                     "%s[0] to %s[%lld]",
                     label, field->name.text, (long long)field->width, field->width > 1 ? "s" : "",
                     flag, field->name.text, field->name.text, (long long)field->width - 1);
  }
  return REC_OK;
}

static void name_column(struct row_column *column) {
  const struct row_table *table = column->table;
  const struct row_field *field = &table->fields[column->field];
  column->name = field->name;
  column->unit = field->unit;
  if (field->width > 1) {
    append(column->name.text, sizeof column->name.text, "[%lld]", (long long)column->component);
  }
  append(column->label, sizeof column->label, "%s, column %s", table->origin.label,
         field->name.text[0] ? column->name.text : number_text((double)column->field + 1).text);
}

static rec_status ready_column(struct row_table *table, struct row_column *column) {
  name_column(column);
  TRY(table->source->take ? table->source->take(table, column) : REC_OK);
  if (table->rows == 0) {
    return BAD_INPUT("%s has no rows; give a table with a row for each point", table->origin.label);
  }
  const size_t bytes = sizeof(double) * (size_t)least(table->rows, REC_BLOCK_CELLS);
  table->reading_bytes += (int64_t)(sizeof *column + bytes);
  return (column->held.values = malloc(bytes)) ? REC_OK : NO_MEMORY(column->label);
}

static rec_status take_column(struct row_table *table, const struct match *match,
                              struct row_column **column) {
  const int64_t component = greatest(match->component, 0);
  for (*column = table->columns; *column; *column = (*column)->next) {
    if ((*column)->field == match->field && (*column)->component == component) {
      return REC_OK;
    }
  }
  struct row_column *made = malloc(sizeof *made);
  if (!made) {
    return NO_MEMORY(table->origin.label);
  }
  *made = (struct row_column){table, table->columns, .field = match->field, .component = component};
  const rec_status status = ready_column(table, made);
  if (status != REC_OK) {
    free_column(made);
    return status;
  }
  *column = table->columns = made;
  return REC_OK;
}

/* astropy saves which values are missing as the column NAME.mask. */
static rec_status take_mask(struct row_table *table, struct row_column *column) {
  const struct row_field *field = &table->fields[column->field];
  struct phrase name = field->name;
  append(name.text, sizeof name.text, ".mask");
  struct match match = match_field(table, name.text);
  match.component = column->component;
  return match.fitting == 1 && match.field != column->field &&
                 table->fields[match.field].width == field->width
             ? take_column(table, &match, &column->mask)
             : REC_OK;
}

static void note_number(struct row_table *table, const struct row_column *column,
                        const char *name) {
  const int64_t number = whole_number(name, "");
  if (number >= 1 && number <= table->field_count && number != column->field + 1) {
    dataset_add_note(&table->origin,
                     "'%s' is taken as the name of column %lld, and not as a number", name,
                     (long long)column->field + 1);
  } else if (number == 1 && !column->name.text[0] && list_fields(table).text[0]) {
    dataset_add_note(&table->origin,
                     "column 1 is used, which has no name and may only count the rows");
  }
}

rec_status row_table_column(struct row_table *table, const char *name, const char *flag,
                            struct row_column **column) {
  const struct match match = match_column(table, name);
  TRY(check_match(table, &match, name, flag));
  const rec_status status = take_column(table, &match, column);
  if (status == REC_BAD_INPUT) {
    set_error("%s, or correct %s", rec_error(), flag);
  }
  TRY(status);
  note_number(table, *column, name);
  return take_mask(table, *column);
}

/* Points *values to these rows, of which there are at most REC_BLOCK_CELLS. */
static rec_status hold(struct row_column *column, int64_t first, int64_t rows,
                       const double **values) {
  const bool is_held = first >= column->held.first && first + rows <= column->held.end;
  const rec_status status = is_held ? REC_OK : column->table->source->read(column, first, rows);
  for (struct row_column *each = column->table->columns; status && each; each = each->next) {
    each->held.end = 0;
  }
  TRY(status);
  *values = column->held.values + (first - column->held.first);
  return REC_OK;
}

rec_status row_column_read(void *column, const int64_t *start, const int64_t *count,
                           double *values) {
  struct row_column *mask = ((struct row_column *)column)->mask;
  for (int64_t done = 0; done < *count; done += REC_BLOCK_CELLS) {
    const int64_t rows = least(*count - done, REC_BLOCK_CELLS);
    const double *held = NULL;
    TRY(hold(column, *start + done, rows, &held));
    memcpy(values + done, held, sizeof(double) * (size_t)rows);
    TRY(mask ? hold(mask, *start + done, rows, &held) : REC_OK);
    for (int64_t row = 0; mask && row < rows; row++) {
      values[done + row] = held[row] != 0 ? NAN : values[done + row];
    }
  }
  return REC_OK;
}
