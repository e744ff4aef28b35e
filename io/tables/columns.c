#include "io/tables/columns.h"

#include "base/grid.h"

#include <math.h>

static int64_t named_columns(const struct view *view) {
  return least(view->columns, TABLE_MOST_NAMES);
}

bool columns_by_name(const struct view *view, int64_t columns[2]) {
  int64_t found[2] = {0, 0};
  int counts[2] = {0, 0};
  for (int64_t column = 0; view->table->has_fields && column < named_columns(view); column++) {
    const enum meaning meaning = view_meaning(view, column);
    if (meaning == MEANS_WAVENUMBER || meaning >= MEANS_POWER) {
      found[meaning >= MEANS_POWER] = column;
      counts[meaning >= MEANS_POWER]++;
    }
  }
  if (counts[0] != 1 || counts[1] != 1) {
    return false;
  }
  columns[0] = found[0];
  columns[1] = found[1];
  return true;
}

/* A column whose name speaks against k and P being the first two; or -1. */
static int64_t misplaced_name(const struct view *view, bool is_prior) {
  const enum meaning first = view_meaning(view, 0);
  const enum meaning second = view_meaning(view, 1);
  bool names_power = false;
  for (int64_t column = 1; column < named_columns(view); column++) {
    const enum meaning meaning = view_meaning(view, column);
    if (meaning == MEANS_WAVENUMBER && (first != MEANS_WAVENUMBER || column == 1)) {
      return column;
    }
    names_power |= meaning == MEANS_POWER;
  }
  if (first == MEANS_WAVENUMBER) {
    return is_prior && (second == MEANS_NEITHER || (names_power && second < MEANS_LOGARITHM)) ? 1
                                                                                              : -1;
  }
  /* In text, names without a k may be the words of a title. */
  const bool lacks_k = view->table->has_fields && (view->columns > 2 || first >= MEANS_POWER);
  return lacks_k || (first == MEANS_NEITHER && second == MEANS_POWER) ? 0 : -1;
}

static bool counts_rows(const struct view *view) {
  const int64_t skipped = isnan(view_entry(view, 0, 0));
  const double first = view_entry(view, view->rows > skipped ? skipped : 0, 0);
  for (int64_t row = skipped; row < view->rows; row++) {
    if (view_entry(view, row, 0) != first + (double)(row - skipped)) {
      return false;
    }
  }
  return first == 0 || first == 1;
}

/* As a bin's other edge or its mean k is. */
static bool second_is_within_a_bin(const struct view *view) {
  int64_t near = 0;
  for (int64_t row = 0; row < view->rows; row++) {
    const double k = view_entry(view, row, 0);
    const double width = fmax(fabs(view_entry(view, least(row + 1, view->rows - 1), 0) - k),
                              fabs(view_entry(view, greatest(row - 1, 0), 0) - k));
    const double distance = fabs(view_entry(view, row, 1) - k);
    if (distance > 2 * width) {
      return false;
    }
    near += distance <= 2 * width;
  }
  const int64_t last = view->rows - 1;
  const double rise = view_entry(view, last, 0) - view_entry(view, 0, 0);
  return near >= 4 && !(rise * (view_entry(view, last, 1) - view_entry(view, 0, 1)) <= 0);
}

/* As neighbouring columns of a matrix P(z, k) are. */
static bool second_is_proportional(const struct view *view) {
  double lows[2] = {INFINITY, INFINITY}; /* of the first column, and of the ratio */
  double highs[2] = {0, 0};
  for (int64_t row = 0; row < view->rows; row++) {
    const double k = view_entry(view, row, 0);
    const double values[2] = {k, view_entry(view, row, 1) / k};
    for (int i = 0; k > 0 && i < 2; i++) {
      lows[i] = fmin(lows[i], values[i]);
      highs[i] = fmax(highs[i], values[i]);
    }
  }
  /* A true spectrum can be nearly proportional to k, so a narrow table must be more nearly so. */
  const double share = view->columns > 16 ? 0.1 : 0.01;
  return view->rows >= 4 && lows[1] > 0 && highs[1] > 0 &&
         log(highs[1] / lows[1]) < share * log(highs[0] / lows[0]);
}

static bool is_whole(const struct view *view, int64_t column) {
  for (int64_t row = 0; row < view->rows; row++) {
    if (fabs(fmod(view_entry(view, row, column), 1)) > 0) {
      return false;
    }
  }
  return true;
}

/* Whole numbers that grow with k, before a column that has fractions. */
static bool second_counts_modes(const struct view *view) {
  const int64_t middle = view->rows / 2;
  const double growth = (view_entry(view, middle, 1) - view_entry(view, 1 % view->rows, 1)) *
                        (view_entry(view, middle, 0) - view_entry(view, 1 % view->rows, 0));
  return view->rows >= 5 && growth > 0 && is_whole(view, 1) && !is_whole(view, 2);
}

/* What the numbers of three or more columns show; or NULL. */
static const char *suspicion(const struct view *view) {
  if (view_meaning(view, 0) != MEANS_WAVENUMBER && counts_rows(view)) {
    return "starts with a column that may be a row number";
  }
  if (view_meaning(view, 1) >= MEANS_LOGARITHM) {
    return NULL;
  }
  if (second_is_within_a_bin(view)) {
    return "has a second column that follows the first, as a bin's edge or mean k does";
  }
  if (second_is_proportional(view)) {
    return "has a second column in proportion to the first, as in a matrix of P with no k";
  }
  return second_counts_modes(view) ? "has a second column that may count modes" : NULL;
}

rec_status check_first_columns(const struct view *view, bool is_prior) {
  static const char remedy[] = "name the columns of k and P with --power-columns I,J";
  if (!view->table->has_fields && view->columns > 2 && view->columns > view->rows) {
    return BAD_INPUT("%s has %lld rows of %lld numbers, which could be read either way; save it as "
                     "two columns, or name those of k and P with --power-columns I,J",
                     view->label, (long long)view->rows, (long long)view->columns);
  }
  const int64_t misplaced = misplaced_name(view, is_prior);
  if (misplaced >= 0) {
    return BAD_INPUT("%s has '%s' in column %lld (its columns are %s); %s", view->label,
                     view_name(view, misplaced), (long long)misplaced + 1,
                     table_list_columns(view->table).text, remedy);
  }
  const char *reason = view->columns > 2 ? suspicion(view) : NULL;
  return reason ? BAD_INPUT("%s %s; %s", view->label, reason, remedy) : REC_OK;
}
