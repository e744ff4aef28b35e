/* Splits a line of a text table, and reads its fields as numbers. */
#ifndef IO_TABLES_FIELDS_H
#define IO_TABLES_FIELDS_H

#include "base/text.h"

/* Takes the next field off *line, without its quotes and outer blanks. False once there is none.
 * A separator of ' ' stands for any run of blanks. */
bool next_field(const char **line, char separator, struct phrase *field);

/* What the numbers so far show of their writer's convention. */
struct marks {
  bool point, comma;
  bool certain_comma; /* one that cannot have separated thousands */
};

/* Takes a decimal comma and a Fortran D exponent. An empty or missing value is NaN. */
bool field_number(const char *field, struct marks *marks, double *number);

#endif
