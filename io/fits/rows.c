#include "io/fits/rows.h"

#include "base/grid.h"
#include "io/fits/units.h"

#include <math.h>

struct fits_rows {
  fitsfile *file;
  bool is_one_row; /* of arrays, as IDL saves a structure */
};

static rec_status read_piece(struct row_column *column, int64_t first, int64_t done, int64_t rows) {
  const struct row_table *table = column->table;
  const struct fits_rows *fits = table->state;
  const int64_t width = table->fields[column->field].width;
  const int64_t place = first + done + 1;
  int status = 0;
  fits_read_col(fits->file, TDOUBLE, (int)column->field + 1, fits->is_one_row ? 1 : place,
                fits->is_one_row ? place : 1, rows * width, &(double){NAN}, table->piece, &(int){0},
                &status);
  row_column_gather(column, done, rows, table->piece + column->component, width);
  return status ? fits_failure(&table->origin, status) : REC_OK;
}

/* Every column is taken from as many rows as CFITSIO's buffers hold, so the file is read once. */
static rec_status read_rows(struct row_column *column, int64_t first, int64_t rows) {
  const struct row_table *table = column->table;
  const struct fits_rows *fits = table->state;
  long buffered = 1;
  fits_get_rowsize(fits->file, &buffered, &(int){0});
  int64_t step = fits->is_one_row ? rows : greatest(buffered, 1);
  for (struct row_column *each = table->columns; each; each = each->next) {
    row_column_room(each, first, rows);
    step = least(step, REC_BLOCK_CELLS / table->fields[each->field].width);
  }
  for (int64_t done = 0; done < rows; done += step) {
    for (struct row_column *each = table->columns; each; each = each->next) {
      TRY(read_piece(each, first, done, least(step, rows - done)));
    }
  }
  return REC_OK;
}

static void close_rows(struct row_table *table) {
  fits_close_file(((struct fits_rows *)table->state)->file, &(int){0});
}

static const struct row_source fits_source = {.read = read_rows, .close = close_rows};

/* One row stands for many if it has several arrays, and no numbers of another length. */
static void unfold_one_row(struct row_table *table, struct fits_rows *fits) {
  int64_t longest = 0;
  int arrays = 0;
  int numeric = 0;
  for (int64_t i = 0; i < table->field_count; i++) {
    const int64_t width = table->fields[i].width;
    arrays = width > longest ? 1 : arrays + (width == longest);
    longest = greatest(longest, width);
    numeric += width > 0;
  }
  fits->is_one_row = longest > 3 && arrays > 1 && arrays == numeric;
  if (fits->is_one_row) {
    table->rows = longest;
    for (int64_t i = 0; i < table->field_count; i++) {
      table->fields[i].width /= longest;
    }
    dataset_add_note(&table->origin, "its one row of arrays is read as %lld points",
                     (long long)longest);
  }
}

static rec_status describe(struct row_table *table, struct fits_rows *fits) {
  int status = 0;
  int columns = 0;
  LONGLONG rows = 0;
  fits_get_num_cols(fits->file, &columns, &status);
  fits_get_num_rowsll(fits->file, &rows, &status);
  TRY(status ? fits_failure(&table->origin, status) : row_table_make_fields(table, columns));
  for (int i = 0; i < columns; i++) {
    table->fields[i] = (struct row_field){column_name(fits->file, i),
                                          header_text(fits->file, key_for("TUNIT", i + 1, 0).text),
                                          column_width(fits->file, i)};
  }
  table->rows = rows;
  table->reading_bytes += fits_reading_bytes(fits->file);
  if (rows == 1) {
    unfold_one_row(table, fits);
  }
  return REC_OK;
}

rec_status fits_rows_open(struct row_table *table) {
  struct dataset *origin = &table->origin;
  const char *name = origin->location.is_default ? NULL : origin->location.dataset + 1;
  fitsfile *file = NULL;
  TRY(open_fits(origin, &file));
  struct unit unit;
  const int tables = find_unit(file, HOLDS_TABLE, name, &unit);
  rec_status status = REC_OK;
  if (tables == 1) {
    status = row_table_claim(table, &fits_source, sizeof(struct fits_rows));
  } else if (tables > 1 || !find_unit(file, HOLDS_IMAGE, name, &unit)) {
    status = BAD_INPUT("%s has %s%s%s; it has %s; name one by its EXTNAME or number, as %s:1",
                       origin->label, tables ? "several tables" : "no table", name ? " named " : "",
                       name ? name : "", list_units(file).text, origin->label);
  }
  if (!table->source) {
    fits_close_file(file, &(int){0});
    return status;
  }
  struct fits_rows *fits = table->state;
  fits->file = file;
  append(origin->label, sizeof origin->label, ":%s", unit_label(&unit).text);
  return describe(table, fits);
}
