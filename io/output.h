/* An HDF5 file that appears whole or not at all: written under a temporary name, then renamed.
 *
 * The first failure is kept, and output_commit reports it. */
#ifndef IO_OUTPUT_H
#define IO_OUTPUT_H

#include "io/dataset.h"

struct output {
  const char *name;
  const char *checkpoint; /* of the run, or NULL; set before the output is created */
  char path[PATH_BYTES], temporary[PATH_BYTES];
  hid_t file;
  bool is_shared; /* open on several ranks, which can only close it together */
  bool is_final;  /* and not the source of an export */
  int64_t blocks; /* written so far */
  struct phrase failure;
};

/* The output must start zeroed, and be discarded in the end, which is harmless after a commit. */
rec_status output_create(struct output *output, const char *name);
rec_status output_commit(struct output *output);
void output_discard(struct output *output);

/* In place of output_create: an empty temporary file, for another library to write. */
rec_status output_reserve(struct output *output, const char *name);

void output_fail(struct output *output, const char *reason);

/* Closes the temporary file and all that is open in it. */
void output_close(struct output *output);

/* REC_OK unless a write has failed. */
rec_status output_status(const struct output *output);

/* Notes a failure if an HDF5 call's result is negative, and returns the result. */
hid_t output_check(struct output *output, hid_t result);

/* What a data set or field, counted from 0, calls a dataset of its own: data, data_2, data_3. */
struct phrase numbered_name(const char *name, int index);

/* These stay open until the commit. */
hid_t output_group(struct output *output, const char *name);
hid_t output_dataset(struct output *output, const char *name, hid_t type, int ndim,
                     const int64_t *shape);

/* Up to `most` grids, along a new first axis that H5Dset_extent can shorten. */
hid_t output_stack(struct output *output, const char *name, hid_t type, int ndim,
                   const int64_t *shape, int64_t most);

/* A table of doubles with named columns: empty, some rows of one column, or all at once. */
hid_t output_table(struct output *output, const char *name, int count, const char *const *names,
                   int64_t rows);
void output_column(struct output *output, hid_t table, const char *name, int64_t first,
                   int64_t rows, const double *values);
void output_columns(struct output *output, const char *name, int count, const char *const *names,
                    const double *const *columns, int64_t rows);

rec_status output_block(struct output *output, hid_t dataset, const int64_t *start,
                        const int64_t *count, const double *values);

/* Attributes of a group or of output->file. A count of 1 writes a scalar. */
void output_numbers(struct output *output, hid_t object, const char *name, const double *numbers,
                    int count);
void output_integer(struct output *output, hid_t object, const char *name, int64_t integer);
void output_text(struct output *output, hid_t object, const char *name, const char *text);

#endif
