/* The names and units above the rows of a text table of points. */
#ifndef IO_TABLES_TEXT_HEADER_H
#define IO_TABLES_TEXT_HEADER_H

#include "io/tables/text_layout.h"

/* Names the table's fields, if a line fits them. That may be what the layout took for the first
 * row. */
rec_status text_header_read(struct row_table *table, struct text_layout *layout);

#endif
