/* A table with one wavenumber to a row, whichever way it was saved. */
#ifndef IO_TABLES_VIEW_H
#define IO_TABLES_VIEW_H

#include "io/tables/names.h"
#include "io/tables/table.h"

struct view {
  const struct table *table;
  const char *label;
  bool transposed;
  int64_t rows, columns;
};

static inline double view_entry(const struct view *view, int64_t row, int64_t column) {
  const int64_t width = view->table->columns;
  return view->table->numbers[view->transposed ? column * width + row : row * width + column];
}

static inline const char *view_name(const struct view *view, int64_t column) {
  return !view->transposed && column < TABLE_MOST_NAMES ? view->table->names[column].text : "";
}

static inline enum meaning view_meaning(const struct view *view, int64_t column) {
  return meaning_of(view_name(view, column));
}

#endif
