#include "io/tables/row_source.h"

#include <stdlib.h>

rec_status row_table_claim(struct row_table *table, const struct row_source *source,
                           size_t state_bytes) {
  if (!(table->state = calloc(1, state_bytes))) {
    return NO_MEMORY(table->origin.label);
  }
  table->source = source;
  table->reading_bytes += (int64_t)state_bytes;
  return REC_OK;
}

rec_status row_table_make_fields(struct row_table *table, int64_t count) {
  if (count < 1 || count > MOST_FIELDS_IN_ROW) {
    return BAD_INPUT(
        "%s has %lld columns; give a table with a row for each point, and 1 to %d columns",
        table->origin.label, (long long)count, MOST_FIELDS_IN_ROW);
  }
  if (!(table->fields = calloc((size_t)count, sizeof *table->fields))) {
    return NO_MEMORY(table->origin.label);
  }
  table->field_count = count;
  table->reading_bytes += count * (int64_t)sizeof *table->fields;
  return REC_OK;
}

double *row_column_room(struct row_column *column, int64_t first, int64_t rows) {
  column->held.first = first;
  column->held.end = first + rows;
  return column->held.values;
}

void row_column_gather(struct row_column *column, int64_t done, int64_t rows, const double *numbers,
                       int64_t stride) {
  for (int64_t row = 0; row < rows; row++) {
    column->held.values[done + row] = numbers[row * stride];
  }
}

enum orientation orientation_of(int64_t rows, int64_t columns) {
  enum { FEW_COLUMNS = 5, FEW_ROWS = 16 };
  if (columns <= rows || columns <= FEW_COLUMNS) {
    return POINT_IN_EACH_ROW;
  }
  const bool has_long_rows = rows <= FEW_ROWS && columns > FEW_ROWS && columns >= 4 * rows;
  return has_long_rows ? POINT_IN_EACH_COLUMN : POINT_IN_EITHER;
}
