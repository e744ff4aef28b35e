/* Finds a table in a file of arrays: one of named fields, k and P apart, or a 2D array. */
#ifndef IO_TABLES_SOURCE_H
#define IO_TABLES_SOURCE_H

#include "io/tables/pair.h"

/* `names` are those that the user gave all the columns, or NULL. `origin` must start zeroed, gets
 * the table's file and label, and must be closed whether or not this succeeds. */
rec_status table_read_file(struct table *table, struct dataset *origin,
                           const struct location *location, const struct column_names *names);

#endif
