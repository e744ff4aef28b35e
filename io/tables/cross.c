#include "io/tables/cross.h"

#include "base/grid.h"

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

struct field_pair {
  char first, second;
};

/* The last two letters or digits before any unit, as of P12, C_1_2, EB or ExB. */
static struct field_pair pair_in_name(const char *name) {
  struct field_pair pair = {0};
  for (; *name && !strchr("[(", *name); name++) {
    if (isalnum((unsigned char)*name) && *name != 'x') {
      pair = (struct field_pair){pair.second, *name};
    }
  }
  return pair;
}

/* 0 for k, and from 1 on a spectrum; or -1. */
static int place_by_name(const struct view *view, int64_t column, int fields) {
  const struct field_pair pair = pair_in_name(view_name(view, column));
  const int row = (int)least(pair.first, pair.second) - '1';
  const int other = (int)greatest(pair.first, pair.second) - '1';
  const enum meaning meaning = view_meaning(view, column);
  if (meaning >= MEANS_POWER && row >= 0 && other < fields) {
    return 1 + own_spectrum_at(fields, row) + other - row;
  }
  return meaning == MEANS_WAVENUMBER ? 0 : -1;
}

bool cross_columns_by_name(const struct view *view, int fields, int64_t *columns) {
  int64_t found[1 + MOST_SPECTRA];
  int counts[1 + MOST_SPECTRA] = {0};
  for (int64_t column = 0; column < least(view->columns, TABLE_MOST_NAMES); column++) {
    const int place = place_by_name(view, column, fields);
    if (place >= 0) {
      found[place] = column;
      counts[place]++;
    }
  }
  for (int place = 0; place <= spectra_of(fields); place++) {
    if (counts[place] != 1) {
      return false;
    }
  }
  memcpy(columns, found, sizeof *found * (size_t)(1 + spectra_of(fields)));
  return true;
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
    const struct field_pair pair = pair_in_name(view_name(view, column));
    if (pair.first && pair.first == pair.second) {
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
