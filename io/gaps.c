#include "io/gaps.h"

#include "base/grid.h"

#include <math.h>

/* A value that writers choose because no measurement has it. */
static bool is_sentinel(const struct gaps *gaps, double value) {
  static const double customary[] = {999, 9999, INT16_MAX, UINT16_MAX, 99999};
  bool is_customary = gaps->is_bytes && (value == INT8_MAX || value == UINT8_MAX);
  for (int i = 0; i < COUNT_OF(customary); i++) {
    is_customary = is_customary || value == customary[i];
  }
  return is_customary || isnan(value) || value <= -99 || value >= 999999 ||
         (gaps->is_never_negative && value < 0);
}

static bool marks_gap(const struct gaps *gaps, const struct marker *marker) {
  return marker->attribute || (!gaps->is_fill_a_value && is_sentinel(gaps, marker->value));
}

static const struct marker *find_marker(const struct gaps *gaps, double value) {
  for (int i = 0; i < gaps->count; i++) {
    if (gaps->markers[i].value == value && gaps->markers[i].marks == MARKS_EQUAL) {
      return &gaps->markers[i];
    }
  }
  return NULL;
}

void gaps_add_marker(struct gaps *gaps, double value, const char *attribute) {
  const bool is_itself = gaps->missing == MISSING_IN_MASK && (value == 0 || value == 1);
  if (gaps->missing != MISSING_NONE && !is_itself && !isnan(value) && !find_marker(gaps, value)) {
    gaps->markers[gaps->count++] = (struct marker){value, attribute, 0, MARKS_EQUAL};
  }
}

void gaps_add_limit(struct gaps *gaps, enum comparison marks, double limit, const char *attribute) {
  if (gaps->missing != MISSING_IN_MASK) {
    gaps->markers[gaps->count++] = (struct marker){limit, attribute, 0, marks};
  }
}

double gaps_unwritten_value(const struct gaps *gaps) {
  const struct marker *marker = find_marker(gaps, gaps->chosen_fill);
  const bool is_gap = marker ? marks_gap(gaps, marker) : is_sentinel(gaps, gaps->chosen_fill);
  if (gaps->has_chosen_fill && !is_gap && gaps->missing != MISSING_OR_FILL) {
    return gaps->chosen_fill;
  }
  const bool is_blank_mask = gaps->missing == MISSING_IN_MASK && !gaps->has_chosen_fill;
  return gaps->is_never_nan || is_blank_mask || gaps->missing == MISSING_NONE ? 0 : NAN;
}

void gaps_mark(struct gaps *gaps, int64_t first, int64_t cells, double *values) {
  const int64_t counted = gaps->counted_end - first;
  for (struct marker *marker = gaps->markers; marker < gaps->markers + gaps->count; marker++) {
    const double reading = marks_gap(gaps, marker) ? NAN : marker->value;
    for (int64_t i = 0; i < cells; i++) {
      if (marker->marks == MARKS_EQUAL   ? values[i] == marker->value
          : marker->marks == MARKS_BELOW ? values[i] < marker->value
                                         : values[i] > marker->value) {
        marker->cells += i >= counted;
        values[i] = reading;
      }
    }
  }
  gaps->counted_end = greatest(gaps->counted_end, first + cells);
}

void gaps_count_anew(struct gaps *gaps) {
  gaps->counted_end = 0;
  for (int i = 0; i < gaps->count; i++) {
    gaps->markers[i].cells = 0;
  }
}

static void print_marker_note(const struct gaps *gaps, const struct marker *marker,
                              const char *label, FILE *stream) {
  const long long cells = marker->cells;
  if (marker->marks != MARKS_EQUAL) {
    fprintf(stream,
            "note: %s: %lld cells are %s %g as stored, and are taken as missing because its "
            "attribute %s says so; if they are real values, remove the attribute\n",
            label, cells, marker->marks == MARKS_BELOW ? "below" : "above", marker->value,
            marker->attribute);
  } else if (marker->attribute && !is_sentinel(gaps, marker->value)) {
    fprintf(stream,
            "note: %s: %lld cells hold %g, and are taken as missing because its attribute %s says "
            "so; if that is a real value, remove the attribute\n",
            label, cells, marker->value, marker->attribute);
  } else if (!marker->attribute && marks_gap(gaps, marker)) {
    fprintf(stream,
            "note: %s: %lld cells hold its fill value %g, and are taken as missing; if that is a "
            "real value, save it without a fill value\n",
            label, cells, marker->value);
  } else if (!marker->attribute && gaps->missing == MISSING_OR_FILL) {
    fprintf(stream,
            "note: %s: %lld cells hold its fill value %g, and are taken as real values; if they "
            "are gaps, mask them or give it the attribute _FillValue\n",
            label, cells, marker->value);
  }
}

void gaps_print_notes(const struct gaps *gaps, const char *label, FILE *stream) {
  if (gaps->unwritten_cells > 0) {
    char reading[32] = "missing";
    if (!isnan(gaps_unwritten_value(gaps))) {
      snprintf(reading, sizeof reading, "%g", gaps_unwritten_value(gaps));
    }
    fprintf(stream,
            "note: %s: %lld cells were never written, and are taken as %s; if they have other "
            "values, write them\n",
            label, (long long)gaps->unwritten_cells, reading);
  }
  for (int i = 0; i < gaps->count; i++) {
    if (gaps->markers[i].cells > 0) {
      print_marker_note(gaps, &gaps->markers[i], label, stream);
    }
  }
}
