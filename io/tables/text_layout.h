/* Where the rows of a text table of points start, and how they are split, as its first lines show.
 */
#ifndef IO_TABLES_TEXT_LAYOUT_H
#define IO_TABLES_TEXT_LAYOUT_H

#include "io/tables/fields.h"
#include "io/tables/row_source.h"

enum { MOST_SAMPLED_LINES = 1 << 13 };

enum line_kind { LINE_BLANK, LINE_COMMENT, LINE_TEXT };

struct text_line {
  enum line_kind kind;
  const char *text; /* without the mark of a comment, or a comment at its end */
};

/* Unlike a spectrum's rows, these may have a comment's mark in their words. */
struct text_line take_text_line(char *line);

/* As field_number, with the words that databases, spreadsheets and astropy write for no value. */
bool cell_number(const char *field, struct marks *marks, double *number);

struct text_layout {
  struct text_line lines[MOST_SAMPLED_LINES];
  int64_t line_count;
  int64_t first_row; /* among those */
  char separator;
  int64_t columns;
  int64_t filled;                  /* the columns up to the last that is not always empty */
  int balance[MOST_FIELDS_IN_ROW]; /* of each column: its numbers less its words */
};

/* `start` is the start of the table, which this cuts into lines. `layout` must start zeroed. */
rec_status text_layout_find(struct text_layout *layout, char *start, bool is_whole,
                            const char *path);

#endif
