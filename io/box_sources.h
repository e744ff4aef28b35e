/* Where we and other programs put the box. Each of these leaves it zeroed if it finds none. */
#ifndef IO_BOX_SOURCES_H
#define IO_BOX_SOURCES_H

#include "io/dataset.h"

/* An attribute, or a small dataset `box`. It is that of the whole array. */
void box_from_attributes(const struct dataset *dataset, struct stated_box *box);

/* Evenly spaced coordinates. `note` gets what was assumed. */
rec_status box_from_coordinates(const struct dataset *dataset, struct stated_box *box, char *note,
                                size_t size);

#endif
