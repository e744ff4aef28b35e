/* Which columns hold k and the spectra of several fields: the upper triangle, row by row. */
#ifndef IO_TABLES_CROSS_H
#define IO_TABLES_CROSS_H

#include "io/tables/view.h"

enum { MOST_SPECTRA = REC_MOST_FIELDS * (REC_MOST_FIELDS + 1) / 2 };

static inline int spectra_of(int fields) { return fields * (fields + 1) / 2; }

/* The place of a field's own spectrum in the triangle. Both count from 0. */
static inline int own_spectrum_at(int fields, int field) {
  return spectra_of(fields) - spectra_of(fields - field);
}

bool is_own_spectrum(int fields, int place);

/* As "k,P11,P12,P22". */
struct column_list cross_column_names(int fields);

/* Sets them, counted from 0, if just one is named as k, and one as each of P11, P12 and so on. */
bool cross_columns_by_name(const struct view *view, int fields, int64_t *columns);

/* Refuses a table that does not have just those columns, or whose names show another order. */
rec_status check_cross_columns(const struct view *view, int fields);

#endif
