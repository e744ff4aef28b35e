#include "io/tables/table.h"

#include "base/grid.h"
#include "io/tables/names.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

rec_status table_read_dataset(struct table *table, struct dataset *dataset) {
  const struct axes axes =
      dataset->seen.ndim > 2 ? without_singletons(&dataset->seen) : dataset->seen;
  if (axes.ndim != 2 || dataset->cells == 0 || dataset->cells > TABLE_MOST_NUMBERS) {
    return BAD_INPUT(
        "%s has the shape (%s); give rows of k and P, with at most %d numbers", dataset->label,
        integers_text(dataset->seen.shape, dataset->seen.ndim, "x").text, TABLE_MOST_NUMBERS);
  }
  table->rows = axes.shape[0];
  table->columns = axes.shape[1];
  table->reading_bytes = dataset->cells * (int64_t)sizeof(double) + dataset->reading_bytes;
  table->numbers = malloc((size_t)dataset->cells * sizeof(double));
  return table->numbers ? dataset_read_all(dataset, table->numbers) : NO_MEMORY(dataset->label);
}

void table_free(struct table *table) {
  free(table->numbers);
  table->numbers = NULL;
}

rec_status table_allocate(struct table *table, int64_t rows, int64_t columns, const char *label,
                          double **column) {
  if (rows < 1 || columns < 1 || columns > TABLE_MOST_NAMES ||
      rows > TABLE_MOST_NUMBERS / columns) {
    return BAD_INPUT("%s has %lld rows and %lld columns; give rows of k and P, with at most %d "
                     "columns and %d numbers",
                     label, (long long)rows, (long long)columns, TABLE_MOST_NAMES,
                     TABLE_MOST_NUMBERS);
  }
  table->rows = rows;
  table->columns = columns;
  table->has_fields = true;
  const int64_t bytes = rows * (columns + 1) * (int64_t)sizeof(double);
  table->reading_bytes += bytes;
  if (!(table->numbers = malloc((size_t)bytes))) {
    return NO_MEMORY(label);
  }
  *column = table->numbers + rows * columns;
  return REC_OK;
}

void table_set_column(struct table *table, int column, const char *name, const char *instead) {
  const double *values = table->numbers + table->rows * table->columns;
  append(table->names[column].text, sizeof(struct phrase), "%s", name);
  append(table->words[column].what.text, sizeof(struct phrase), "%s", instead ? instead : "");
  for (int64_t row = 0; row < table->rows; row++) {
    table->numbers[row * table->columns + column] = instead ? NAN : values[row];
  }
}

struct column_list table_list_columns(const struct table *table) {
  struct column_list list = {""};
  for (int i = 0; i < least(table->columns, TABLE_MOST_NAMES); i++) {
    if (table->names[i].text[0]) {
      append(list.text, sizeof list.text, "%s%d %s", list.text[0] ? ", " : "", i + 1,
             table->names[i].text);
    }
  }
  return list;
}

rec_status table_find_column(const struct table *table, const char *label, const char *name,
                             int *column) {
  int best = 0;
  int fitting = 0;
  for (int i = 0; i < least(table->columns, TABLE_MOST_NAMES); i++) {
    const int fit = name_closeness(table->names[i].text, name);
    fitting = fit > best ? 1 : fitting + (fit > 0 && fit == best);
    *column = fit > best ? i + 1 : *column;
    best = fit > best ? fit : best;
  }
  const struct column_list list = table_list_columns(table);
  return fitting == 1
             ? REC_OK
             : BAD_INPUT("%s has %s named '%s' (%s); give --power-columns the numbers of k and P, "
                         "counted from 1",
                         label, fitting ? "several columns" : "no column", name,
                         list.text[0] ? list.text : "it has no header that fits its columns");
}
