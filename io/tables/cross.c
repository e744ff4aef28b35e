#include "io/tables/cross.h"

#include <ctype.h>
#include <string.h>

bool is_own_spectrum(int fields, int place) {
  for (int field = 0; field < fields; field++) {
    if (own_spectrum_at(fields, field) == place) {
      return true;
    }
  }
  return false;
}

struct column_list cross_column_names(int fields) {
  struct column_list list = {"k"};
  for (int i = 1; i <= fields; i++) {
    for (int j = i; j <= fields; j++) {
      append(list.text, sizeof list.text, ",P%d%d", i, j);
    }
  }
  return list;
}

/* As P22, C_1_1, BB or ExE do, before any unit. */
static bool names_one_field_twice(const char *name) {
  char last[2] = {0};
  for (; *name && !strchr("[(", *name); name++) {
    if (isalnum((unsigned char)*name) && *name != 'x') {
      last[0] = last[1];
      last[1] = *name;
    }
  }
  return last[0] && last[0] == last[1];
}

/* A column whose name speaks against the order; or -1. healpy, for one, puts the diagonal first. */
static int misplaced_name(const struct view *view, int fields) {
  int own = 0;
  int misplaced = -1;
  for (int column = 1; column <= spectra_of(fields); column++) {
    const enum meaning meaning = view_meaning(view, column);
    if (meaning == MEANS_WAVENUMBER || meaning == MEANS_NEITHER) {
      return column;
    }
    if (names_one_field_twice(view_name(view, column))) {
      own++;
      misplaced = misplaced < 0 && !is_own_spectrum(fields, column - 1) ? column : misplaced;
    }
  }
  return own >= fields ? misplaced : -1;
}

rec_status check_cross_columns(const struct view *view, int fields) {
  static const char remedy[] = "or name them with --power-columns, where 0 stands for a cross "
                               "spectrum that is zero";
  if (view->columns != 1 + spectra_of(fields)) {
    return BAD_INPUT("%s has %lld columns, but --fields %d needs %d; give %s, %s", view->label,
                     (long long)view->columns, fields, 1 + spectra_of(fields),
                     cross_column_names(fields).text, remedy);
  }
  const int misplaced = misplaced_name(view, fields);
  return misplaced < 0
             ? REC_OK
             : BAD_INPUT("%s has '%s' in column %d (its columns are %s); order them as %s, %s",
                         view->label, view_name(view, misplaced), misplaced + 1,
                         table_list_columns(view->table).text, cross_column_names(fields).text,
                         remedy);
}
