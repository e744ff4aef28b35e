/* An output in another format. It is written as HDF5 first, and converted when it is whole. */
#ifndef IO_EXPORT_H
#define IO_EXPORT_H

#include "io/output.h"

enum {
  MOST_EXPORTED = 20 + 10 * REC_MOST_SETS + REC_MOST_FIELDS
}; /* more datasets than any run writes */

/* By the name's ending. */
const struct format *output_format(const char *name);

/* NAME.npy holds the main grid, and NAME.DATASET.npy each other dataset. */
void npy_sibling(const char *name, const char *dataset, char *path, size_t size);

/* In place of output_commit. `leader` is the dataset that comes first; `origin` is the input, or
 * unopened. */
rec_status export_npy(struct output *output, const char *leader, bool is_simulation);
rec_status export_npz(struct output *output, const char *leader);
rec_status export_fits(struct output *output, const char *leader, const struct dataset *origin);

/* Around the writing of `own`, a temporary file that takes the output's name if all goes well. */
rec_status export_begin(const struct output *output, struct output *own);
rec_status export_end(const struct output *output, struct output *own);

/* One dataset of the output: an array, or a table whose columns are all 8 bytes wide. */
struct item {
  struct phrase name;
  hid_t id, type;
  struct axes axes;
  int columns;        /* 0 for an array */
  struct phrase rows; /* the name of its last axis, if that runs over points; else empty */
};

/* The shape of one grid, from the main dataset, which may be a stack of them. */
struct axes grid_of_leader(const struct output *output, const struct item *leader);

/* Whether it is the field, or has an axis of fields as that does. */
bool item_is_of_field(const struct item *item);

/* Whether it is a grid of this shape, or a stack of them. */
bool item_is_grid(const struct item *item, const struct axes *grid);

/* Visits the main dataset, and then the others. */
void each_item(struct output *output, const char *leader,
               void (*visit)(struct output *output, const struct item *item, void *context),
               void *context);

/* The piece that starts at cell `first`, until the next call. Sets how many cells it has. */
void *item_piece(struct output *output, const struct item *item, int64_t first, int64_t *cells);

/* Passes on an item in C order, piece by piece, as elements of its own type. */
void each_piece(struct output *output, const struct item *item,
                void (*take)(void *context, int64_t first, int64_t count, void *elements),
                void *context);

#endif
