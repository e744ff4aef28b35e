/* Splits a text table into lines and fields, and reads those as names or numbers. */
#ifndef IO_TABLES_FIELDS_H
#define IO_TABLES_FIELDS_H

#include "base/text.h"

enum { MOST_LINE_BYTES = 1 << 20 };

extern const char comment_marks[], empty_row_letters[];

rec_status check_is_text(const char *text, size_t length, const char *path);

/* 0 if the text does not start with one. */
size_t byte_order_mark_bytes(const char *text);

/* Ends the string at its first line ending of any kind, and returns what follows that. */
char *end_line(char *line);

bool is_blank_row(const char *line);

/* Of dashes or the like. */
bool is_rule(const char *line);

/* Takes the next field off *line, without its quotes and outer blanks. False once there is none.
 * A separator of ' ' stands for any run of blanks. */
bool next_field(const char **line, char separator, struct phrase *field);

/* Returns how many names there are, and keeps the first `most`. Between blanks, a unit in brackets
 * belongs to the name before it. CLASS numbers its names, as "1:l". */
int64_t split_names(const char *header, char separator, struct phrase *names, int64_t most);

/* What the numbers so far show of their writer's convention. */
struct marks {
  bool point, comma;
  bool certain_comma; /* one that cannot have separated thousands */
};

/* Takes a decimal comma and a Fortran D exponent. An empty or missing value is NaN. */
bool field_number(const char *field, struct marks *marks, double *number);

/* Refuses commas that may have separated thousands. */
rec_status check_marks(const struct marks *marks, const char *label);

#endif
