#include "io/tables/text_layout.h"

#include "base/grid.h"
#include "io/tables/names.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { MOST_SAMPLED_ROWS = 500 };

static const char separators[] = ";|\t, "; /* in the order of trial */
static const char blanks[] = " \t";
static const char spreadsheet_gap[] = "#N/A";

static bool starts_comment(const char *text) {
  return *text && strchr(comment_marks, *text) &&
         strncmp(text, spreadsheet_gap, strlen(spreadsheet_gap)) != 0;
}

/* Outside quotes and after a blank, it follows a number or is a # on its own. */
static void cut_comment(char *line) {
  bool is_quoted = false;
  for (char *at = line; (at = strpbrk(at, "\"#%!")); at++) {
    is_quoted ^= *at == '"';
    const char *before = at;
    while (before > line && strchr(blanks, before[-1])) {
      before--;
    }
    const bool follows_number = before > line && isdigit((unsigned char)before[-1]) &&
                                at[-1] == ' ' && !(at[1] && strchr(";|\t,", at[1]));
    if (!is_quoted && before < at && starts_comment(at) &&
        (follows_number || (*at == '#' && at[1] == ' '))) {
      line[before - line] = '\0';
      return;
    }
  }
}

struct text_line take_text_line(char *line) {
  char *start = line + strspn(line, blanks);
  if (starts_comment(start)) {
    start += strspn(start, comment_marks);
    return (struct text_line){is_rule(start) ? LINE_BLANK : LINE_COMMENT, start};
  }
  cut_comment(line);
  return (struct text_line){is_blank_row(line) || is_rule(line) ? LINE_BLANK : LINE_TEXT,
                            *start == '|' ? start + 1 : line};
}

bool cell_number(const char *field, struct marks *marks, double *number) {
  if (field_number(field, marks, number)) {
    return true;
  }
  *number = NAN;
  return !strchr(field, ' ') && is_among(field, " null none <na> #n/a -- ");
}

struct tally {
  int64_t places, filled; /* the second stops at the last field that is not empty */
  int64_t numbers, words;
  int64_t misplaced;     /* words in columns of numbers */
  bool starts_with_word; /* in the first of those columns */
};

/* Adds to `balance` unless it is NULL. */
static struct tally tally_line(const struct text_layout *layout, const char *line, char separator,
                               int *balance) {
  struct tally tally = {0};
  bool is_first = true;
  for (struct phrase field; next_field(&line, separator, &field); tally.places++) {
    double number = NAN;
    const bool is_word = !cell_number(field.text, &(struct marks){0}, &number);
    const int64_t place = least(tally.places, MOST_FIELDS_IN_ROW - 1);
    const bool is_numeric = layout->balance[place] > 0;
    tally.filled = field.text[0] ? tally.places + 1 : tally.filled;
    tally.numbers += !isnan(number);
    tally.words += is_word;
    tally.misplaced += is_word && is_numeric;
    tally.starts_with_word |= is_word && is_numeric && is_first;
    is_first = is_first && !is_numeric;
    if (balance) {
      balance[place] += !isnan(number) - is_word;
    }
  }
  return tally;
}

/* Nothing for a line that is blank or a comment. */
static struct tally tally_at(const struct text_layout *layout, int64_t line, char separator) {
  return tally_line(layout, layout->lines[line].kind == LINE_TEXT ? layout->lines[line].text : NULL,
                    separator, NULL);
}

/* The place of the first separator that gives the line two numbers, or -1. Blanks come before one
 * that leaves words which they would not, and before commas that may mark decimals. */
static int vote(const struct text_layout *layout, int64_t line) {
  const struct tally blank = tally_at(layout, line, ' ');
  for (int i = 0; separators[i]; i++) {
    const struct tally own = tally_at(layout, line, separators[i]);
    const bool may_be_decimal = separators[i] == ',' && blank.numbers >= own.numbers &&
                                !strstr(layout->lines[line].text, ", ");
    if (own.numbers >= 2 && (own.words == 0 || (blank.words > 0 && !may_be_decimal))) {
      return i;
    }
  }
  return -1;
}

/* Sets the columns to those of most lines with two numbers. Returns whether all of them agree. */
static bool count_columns(struct text_layout *layout, char separator) {
  int lead = 0;
  bool is_even = true;
  layout->columns = 0;
  for (int64_t line = 0; line < layout->line_count; line++) {
    const struct tally tally = tally_at(layout, line, separator);
    if (tally.numbers >= 2) {
      is_even = is_even && (layout->columns == 0 || tally.places == layout->columns);
      layout->columns = lead == 0 ? tally.places : layout->columns;
      lead += tally.places == layout->columns ? 1 : -1;
    }
  }
  return is_even;
}

static bool choose_separator(struct text_layout *layout) {
  int votes[sizeof separators] = {0};
  int best = 0;
  for (int64_t line = 0; line < layout->line_count; line++) {
    const int choice = vote(layout, line);
    if (choice >= 0 && ++votes[choice] >= votes[best]) {
      best = choice;
    }
  }
  /* Tabs that only align the columns come in runs of any length. */
  const bool aligns =
      separators[best] == '\t' && !count_columns(layout, '\t') && count_columns(layout, ' ');
  layout->separator = (char)(aligns ? ' ' : separators[best]);
  count_columns(layout, layout->separator);
  return votes[best] > 0;
}

static void weigh_columns(struct text_layout *layout) {
  for (int64_t line = 0; line < layout->line_count; line++) {
    const struct tally tally = tally_at(layout, line, layout->separator);
    if (tally.numbers >= 2 && tally.places == layout->columns) {
      tally_line(layout, layout->lines[line].text, layout->separator, layout->balance);
      layout->filled = greatest(layout->filled, tally.filled);
    }
  }
}

/* The nearest line above that is neither blank nor a comment, or -1. */
static int64_t text_above(const struct text_layout *layout, int64_t line) {
  while (--line >= 0 && layout->lines[line].kind != LINE_TEXT) {
  }
  return line;
}

/* Whether a line just above a row is one too: without values, or with a mistake that must be
 * reported and not passed over as a title. Some of a header's names may be numbers, such as years.
 */
static bool is_row_too(const struct text_layout *layout, int64_t line) {
  const struct tally tally = tally_at(layout, line, layout->separator);
  if (tally.places < layout->filled || tally.filled > layout->columns) {
    return tally.numbers >= 2 && (tally.places != layout->columns - 1 || tally.words == 0);
  }
  if (tally.starts_with_word && tally.numbers > 0 && text_above(layout, line) >= 0) {
    const struct tally above = tally_at(layout, text_above(layout, line), layout->separator);
    return above.filled >= layout->filled && above.filled <= layout->columns &&
           tally.numbers >= tally.misplaced && above.numbers == 0;
  }
  return !tally.starts_with_word && (tally.numbers > 0 || tally.misplaced == 0);
}

static void find_first_row(struct text_layout *layout) {
  int64_t *first = &layout->first_row;
  for (int64_t line = layout->line_count - 1; line >= 0; line--) {
    const struct tally tally = tally_at(layout, line, layout->separator);
    const bool is_sure =
        tally.numbers >= 2 && tally.places == layout->columns && tally.misplaced == 0;
    *first = is_sure || line == layout->line_count - 1 ? line : *first;
  }
  while (text_above(layout, *first) >= 0 && is_row_too(layout, text_above(layout, *first))) {
    *first = text_above(layout, *first);
  }
}

/* The parts of a first row with a line break in its text must not pass for titles. */
static rec_status check_quotes(const struct text_layout *layout, const char *path) {
  for (int64_t line = 0; line < layout->first_row; line++) {
    bool is_open = false;
    for (const char *at = layout->lines[line].text; *at; at++) {
      is_open ^= *at == '"';
    }
    if (is_open && layout->lines[line].kind == LINE_TEXT) {
      return BAD_INPUT("%s, line %lld: a quote is not closed; remove any line break from the text, "
                       "or start the line with # if it is a comment",
                       path, (long long)line + 1);
    }
  }
  return REC_OK;
}

rec_status text_layout_find(struct text_layout *layout, char *start, bool is_whole,
                            const char *path) {
  for (int rows = 0;
       *start && layout->line_count < MOST_SAMPLED_LINES && rows < MOST_SAMPLED_ROWS;) {
    char *line = start;
    start = end_line(line);
    if (*start || is_whole) {
      layout->lines[layout->line_count] = take_text_line(line);
      rows += layout->lines[layout->line_count++].kind == LINE_TEXT && strpbrk(line, "0123456789");
    }
  }
  if (!choose_separator(layout)) {
    return BAD_INPUT(
        "%s has no line of two or more numbers%s; give a table with one point to a line", path,
        *start || !is_whole ? " near its start" : "");
  }
  weigh_columns(layout);
  find_first_row(layout);
  return check_quotes(layout, path);
}
