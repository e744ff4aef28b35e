#include "io/tables/text_rows.h"

#include "io/tables/lines.h"
#include "io/tables/names.h"
#include "io/tables/spool.h"
#include "io/tables/table.h"
#include "io/tables/text_header.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct text_rows {
  struct spool spool;
  char separator;
  int64_t filled;      /* the fields that a row must have */
  int64_t comments;    /* among the rows */
  struct word heading; /* the first field of the last row */
  struct text_column {
    struct word word;
    struct marks marks;
  } * columns;
};

/* A comma is judged by all the columns of numbers. So is a point, where commas mark decimals. */
static rec_status check_column_marks(const struct row_table *table,
                                     const struct row_column *column) {
  const struct text_rows *text = table->state;
  const struct marks *own = &text->columns[column->field].marks;
  struct marks all = {0};
  for (const struct text_column *each = text->columns; each < text->columns + table->field_count;
       each++) {
    if (!each->word.line) {
      all.point |= each->marks.point;
      all.comma |= each->marks.comma;
      all.certain_comma |= each->marks.certain_comma;
    }
  }
  const bool is_affected =
      own->comma || (own->point && all.certain_comma && text->separator != ',');
  return is_affected ? check_marks(&all, table->origin.label) : REC_OK;
}

static rec_status take_column(struct row_table *table, struct row_column *column) {
  const struct word *word = &((const struct text_rows *)table->state)->columns[column->field].word;
  return word->line
             ? BAD_INPUT("%s, line %lld: '%s' is not a finite number; write one or NaN there",
                         column->label, (long long)word->line, word->what.text)
             : check_column_marks(table, column);
}

static rec_status read_rows(struct row_column *column, int64_t first, int64_t rows) {
  const struct text_rows *text = column->table->state;
  return spool_read(&text->spool, column->field, first, rows, row_column_room(column, first, rows));
}

static void close_rows(struct row_table *table) {
  struct text_rows *text = table->state;
  spool_close(&text->spool);
  free(text->columns);
}

static const struct row_source text_source = {take_column, read_rows, close_rows};

/* Separators at the end of a row may be too many, or be missing where no row has a value. */
static rec_status parse_row(struct row_table *table, const char *line, int64_t number) {
  struct text_rows *text = table->state;
  const char *rest = line;
  int64_t count = 0;
  for (struct phrase field; next_field(&rest, text->separator, &field);) {
    struct text_column *column = count < table->field_count ? &text->columns[count] : NULL;
    if (column && !column->word.line &&
        !cell_number(field.text, &column->marks, &table->piece[count])) {
      column->word = (struct word){field, number};
    }
    if (count == 0) {
      text->heading = (struct word){field, number};
    }
    count += column || field.text[0];
  }
  if (count < text->filled || count > table->field_count) {
    return BAD_INPUT(
        "%s, line %lld: %lld fields, where other rows have %lld; %s, or start the line "
        "with # if it is a comment",
        table->origin.label, (long long)number, (long long)count, (long long)table->field_count,
        count > table->field_count ? "put quotes around text that has the separator in it"
        : strchr(line, '"')        ? "close each quote on its line, write NaN for a missing value"
                                   : "write NaN for a missing value");
  }
  for (; count < table->field_count; count++) {
    table->piece[count] = NAN;
  }
  return spool_add_row(&text->spool, table->piece);
}

/* `start` is a copy of the text's start. */
static rec_status read_layout(struct row_table *table, struct text_layout *layout, char *start,
                              bool is_whole) {
  struct text_rows *text = table->state;
  TRY(text_layout_find(layout, start, is_whole, table->origin.label));
  TRY(row_table_make_fields(table, layout->columns));
  TRY(text_header_read(table, layout));
  text->separator = layout->separator;
  text->filled = layout->filled;
  table->reading_bytes +=
      layout->columns * (int64_t)(sizeof *text->columns + sizeof(struct phrase));
  if (!(text->columns = calloc((size_t)layout->columns, sizeof *text->columns))) {
    return NO_MEMORY(table->origin.label);
  }
  return spool_open(&text->spool, layout->columns, table->origin.label, &table->reading_bytes);
}

static rec_status parse_rows(struct row_table *table, struct lines *lines, int64_t header_lines) {
  struct text_rows *text = table->state;
  char *whole = NULL;
  TRY(lines_next(lines, &whole));
  while (whole) {
    const struct text_line line = take_text_line(whole);
    if (lines->number > header_lines) {
      text->comments += line.kind == LINE_COMMENT;
      TRY(line.kind == LINE_TEXT ? parse_row(table, line.text, lines->number) : REC_OK);
    }
    TRY(lines_next(lines, &whole));
  }
  table->rows = text->spool.rows;
  return spool_finish(&text->spool);
}

static rec_status parse(struct row_table *table, struct lines *lines) {
  struct text_layout *layout = calloc(1, sizeof *layout);
  char *start = strdup(lines->next);
  table->reading_bytes += (int64_t)(LINES_BYTES + sizeof *layout + strlen(lines->next));
  rec_status status = layout && start ? read_layout(table, layout, start, lines->has_ended)
                                      : NO_MEMORY(lines->path);
  status = status ? status : parse_rows(table, lines, layout->first_row);
  free(start);
  free(layout);
  return status;
}

static rec_status review(struct row_table *table) {
  const struct text_rows *text = table->state;
  bool is_plain = true;
  for (int64_t i = 0; i < table->field_count; i++) {
    is_plain = is_plain && !table->fields[i].name.text[0] && !text->columns[i].word.line;
  }
  if (is_plain && orientation_of(table->rows, table->field_count) != POINT_IN_EACH_ROW) {
    return BAD_INPUT(
        "%s has %lld lines of %lld numbers, so a line may not be a point; save it with "
        "one point to a line, and if it has that, name its columns in a header",
        table->origin.label, (long long)table->rows, (long long)table->field_count);
  }
  if (is_among(text->heading.what.text, " total totals total: sum mean average ")) {
    return BAD_INPUT("%s, line %lld: the last row, '%s', seems to sum up the others; remove it, or "
                     "rename it if it is a point",
                     table->origin.label, (long long)text->heading.line, text->heading.what.text);
  }
  if (text->comments > 0) {
    dataset_add_note(&table->origin,
                     "lines among its rows that start with #, %% or ! are skipped (%lld)",
                     (long long)text->comments);
  }
  return REC_OK;
}

rec_status text_rows_open(struct row_table *table) {
  const struct location *location = &table->origin.location;
  if (!location->is_default) {
    return BAD_INPUT(
        "%s is not an HDF5, netCDF, .npz or FITS file, so it has no part %s; give the file alone",
        location->file, location->dataset + 1);
  }
  if (has_ending(
          location->file,
          ".parquet .feather .xls .xlsx .ods .dbf .shp .gpkg .geojson .json .vot .xml .pkl .rds")) {
    return BAD_INPUT(
        "%s is in a format that cannot be read here; save the table as CSV, HDF5 or FITS",
        location->file);
  }
  TRY(row_table_claim(table, &text_source, sizeof(struct text_rows)));
  struct lines lines = {0};
  rec_status status = lines_open(&lines, location->file);
  status = status ? status : parse(table, &lines);
  lines_close(&lines);
  return status ? status : review(table);
}
