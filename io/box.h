/* The box that a file states. */
#ifndef IO_BOX_H
#define IO_BOX_H

#include "io/dataset.h"

/* That of the slice, if there is one. What it assumes goes into the dataset's note. */
rec_status dataset_find_box(struct dataset *dataset, struct stated_box *box);

/* The size of a cell along each axis as it is seen; 0 along one of a single cell. */
struct stated_cells {
  int count; /* of the axes; 0 if the file states no box that suits them */
  double sizes[3];
  struct phrase unit;
  bool are_measured; /* from coordinates */
};

/* For a dataset that has taken its shape. It adds no note. */
rec_status dataset_find_cells(struct dataset *dataset, struct stated_cells *cells);

#endif
