/* What a set's flags say of its tables of points, before any is opened. */
#ifndef CLI_POINT_FLAGS_H
#define CLI_POINT_FLAGS_H

#include "cli/arguments.h"

/* A flag's entries between commas: columns, or for a noise also numbers. */
struct named_columns {
  enum flag flag;
  int count; /* 0 if the flag is not given */
  struct listed_column {
    struct phrase name; /* or number, without any "column:" before it */
    bool is_explicit;   /* it had that */
  } each[REC_MOST_FIELDS];
};

rec_status named_columns_parse(struct named_columns *list, const struct arguments *set,
                               enum flag flag);

/* Refuses flags that do not go together, and gives each set with a table its --coordinates or
 * --sky. All have as many. */
rec_status find_position_columns(const struct command_line *line, int index,
                                 struct named_columns *positions);

#endif
