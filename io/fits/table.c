#include "io/fits/table.h"

#include "base/grid.h"
#include "io/fits/units.h"
#include "io/tables/names.h"

#include <math.h>

static bool has_wavenumbers(fitsfile *file) {
  int columns = 0;
  fits_get_num_cols(file, &columns, &(int){0});
  for (int column = 0; column < columns; column++) {
    if (meaning_of(column_name(file, column).text) == MEANS_WAVENUMBER) {
      return true;
    }
  }
  return false;
}

/* Unnamed, it is the only table with a column for k, or the only thing in the file. */
static rec_status choose_table(fitsfile *file, const struct dataset *origin, struct unit *unit,
                               bool *found) {
  const char *name = origin->location.dataset + 1;
  *found = find_unit(file, HOLDS_TABLE, name, unit) > 0;
  if (*found || !origin->location.is_default || is_our_file(file) ||
      find_unit(file, HOLDS_IMAGE, name, unit)) {
    return REC_OK;
  }
  int spectra = 0;
  int last = 0;
  for (int number = 0; unit_at(file, number, unit); number++) {
    if (unit->content == HOLDS_TABLE && has_wavenumbers(file)) {
      spectra++;
      last = number;
    }
  }
  if (spectra == 0 && find_unit(file, HOLDS_IMAGE, NULL, unit)) {
    return REC_OK;
  }
  *found = spectra == 1 ? unit_at(file, last, unit) : find_unit(file, HOLDS_TABLE, NULL, unit) == 1;
  return *found ? REC_OK
                : BAD_INPUT("%s has no one table that is sure to be the spectrum; it has %s; name "
                            "one by its EXTNAME or number, as %s:1",
                            origin->label, list_units(file).text, origin->label);
}

static rec_status read_columns(struct table *table, fitsfile *file, const struct dataset *origin) {
  int status = 0;
  int columns = 0;
  LONGLONG rows = 0;
  fits_get_num_cols(file, &columns, &status);
  fits_get_num_rowsll(file, &rows, &status);
  /* IDL saves a structure of arrays as one row. */
  int64_t width = 1;
  for (int column = 0; rows == 1 && column < columns; column++) {
    width = greatest(width, column_width(file, column));
  }
  double *values = NULL;
  table->reading_bytes = fits_reading_bytes(file);
  TRY(table_allocate(table, rows * width, columns, origin->label, &values));
  for (int column = 0; column < columns && status == 0; column++) {
    const bool fits = column_width(file, column) == width;
    if (fits) {
      fits_read_col(file, TDOUBLE, column + 1, 1, 1, table->rows, &(double){NAN}, values, &(int){0},
                    &status);
    }
    table_set_column(table, column, column_name(file, column).text,
                     fits && !status ? NULL : "text, arrays or complex numbers");
  }
  return status ? fits_failure(origin, status) : REC_OK;
}

rec_status table_read_fits(struct table *table, struct dataset *origin) {
  fitsfile *file = NULL;
  TRY(open_fits(origin, &file));
  struct unit unit;
  bool found = false;
  rec_status status = choose_table(file, origin, &unit, &found);
  if (found) {
    append(origin->label, sizeof origin->label, ":%s", unit_label(&unit).text);
    status = read_columns(table, file, origin);
  }
  fits_close_file(file, &(int){0});
  return status;
}
