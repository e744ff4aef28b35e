/* NumPy's .npy files. */
#ifndef IO_NPY_H
#define IO_NPY_H

#include "io/dataset.h"

enum { NPY_MOST_HEADER_BYTES = 1 << 16 };

struct npy_header {
  char order, kind; /* as in '<f8' */
  int item_bytes;
  bool is_fortran;
  struct axes axes;
};

/* From the Python dictionary that follows the magic string and the length. */
rec_status npy_parse(const char *text, const char *path, struct npy_header *header);

/* The format has no place for a writer's name, so we mark our files by how many whole blocks of 64
 * spaces end the header. numpy.save pads with less than two. */
enum npy_origin { NPY_UNMARKED, NPY_BESIDE_RESULT = 3, NPY_BESIDE_SIMULATION, NPY_SIMULATED_DATA };

/* A symbolic link is unmarked, since we make none. */
enum npy_origin npy_origin_of(const char *path);

/* For C order. `descr` is a Python literal. */
void npy_write_header(FILE *file, const char *descr, const struct axes *axes,
                      enum npy_origin origin);

#endif
