/* The box that a file states. */
#ifndef IO_BOX_H
#define IO_BOX_H

#include "io/dataset.h"

/* That of the slice, if there is one. What it assumes goes into the dataset's note. */
rec_status dataset_find_box(struct dataset *dataset, struct stated_box *box);

#endif
