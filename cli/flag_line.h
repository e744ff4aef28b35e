/* Flags to paste into a shell. */
#ifndef CLI_FLAG_LINE_H
#define CLI_FLAG_LINE_H

#include "cli/arguments.h"

/* Each flag has a blank before it. */
struct flag_line {
  char text[1 << 15];
};

/* `value` is NULL for a switch. */
void add_flag(struct flag_line *line, const char *name, const char *value);

/* Adds those that the user gave, of the set or else the common ones, and for which `is_wanted`. */
void add_given_flags(struct flag_line *line, const struct arguments *arguments, bool of_set,
                     bool (*is_wanted)(const char *name, const char *value));

#endif
