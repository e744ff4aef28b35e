/* Which columns hold k and P, where the user did not say. */
#ifndef IO_TABLES_COLUMNS_H
#define IO_TABLES_COLUMNS_H

#include "io/tables/view.h"

/* Sets them, counted from 0, if the format names its fields and just one is k and one a spectrum.
 */
bool columns_by_name(const struct view *view, int64_t columns[2]);

/* Refuses a table whose names or numbers show that the first two are something else. `is_prior` is
 * false for a transfer function or a noise spectrum, whose column may have any name. */
rec_status check_first_columns(const struct view *view, bool is_prior);

#endif
