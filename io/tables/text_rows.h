/* A text table of any length. It is parsed once, when it is opened. */
#ifndef IO_TABLES_TEXT_ROWS_H
#define IO_TABLES_TEXT_ROWS_H

#include "io/tables/row_source.h"

rec_status text_rows_open(struct row_table *table);

#endif
