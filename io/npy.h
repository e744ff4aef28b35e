/* NumPy's .npy files. */
#ifndef IO_NPY_H
#define IO_NPY_H

#include "io/dataset.h"

enum {
  NPY_MOST_HEADER_BYTES = 1 << 16,
  NPY_MOST_START_BYTES = NPY_MOST_HEADER_BYTES + 12, /* with the magic string and the length */
  NPY_WRITTEN_HEADER_BYTES = 2048
};

/* Describes the dataset by the start of a file of `size` bytes: all of it, or the most above. */
rec_status npy_take_header(struct dataset *dataset, const char *start, int64_t size);

/* Its Python dictionary, which lasts until the next call here; NULL if that is damaged. Sets *end
 * to where the array starts. */
const char *npy_header_of(const char *path, int64_t *end);

/* The format has no place for a writer's name, so we mark our files by how many whole blocks of 64
 * spaces end the header. numpy.save pads with less than two. */
enum npy_origin { NPY_UNMARKED, NPY_BESIDE_RESULT = 3, NPY_BESIDE_SIMULATION, NPY_SIMULATED_DATA };

/* A symbolic link is unmarked, since we make none. */
enum npy_origin npy_origin_of(const char *path);

/* For an array in C order, of numbers or of records of them. Returns its length. */
size_t npy_make_header(char header[NPY_WRITTEN_HEADER_BYTES], hid_t type, const struct axes *axes,
                       enum npy_origin origin);

#endif
