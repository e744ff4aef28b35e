/* An array of numbers in an HDF5, NumPy or FITS file, read block by block as doubles. */
#ifndef IO_DATASET_H
#define IO_DATASET_H

#include "io/gaps.h"
#include "io/hdf5_file.h"

enum { MOST_AXES = H5S_MAX_RANK };

struct axes {
  int ndim;
  int64_t shape[MOST_AXES];
};

/* What a file says of its box. */
struct stated_box {
  int count; /* 0 if nothing certain */
  double sides[3];
  struct phrase origin, unit;
  struct phrase doubt; /* why what it says was not taken */
};

/* Of an HDF5 dataset that lacks some; else zeros. */
struct chunks {
  int64_t shape[MOST_AXES], along[MOST_AXES]; /* of one, and how many lie along each axis */
  int64_t all, written;
  unsigned char *is_written; /* a bit for each, from the first read on */
};

struct dataset;

struct format {
  /* Sets `stored`, and whatever else applies. */
  rec_status (*open)(struct dataset *dataset, enum missing missing);
  /* A block along the stored axes, whose cells are consecutive. */
  rec_status (*read)(struct dataset *dataset, const int64_t *start, const int64_t *count,
                     double *values);
  void (*close)(struct dataset *dataset);
  /* The rest may be NULL. */
  void (*find_box)(const struct dataset *dataset, struct stated_box *box);
  bool (*find_beside)(const struct dataset *dataset, const char *name, struct location *location);
  /* Refuses `other`, of this format too, if both state coordinates and those disagree. */
  rec_status (*check_aligned)(const struct dataset *dataset, const struct dataset *other);
};

extern const struct format hdf5_format, npy_format, fits_format;

struct dataset {
  struct location location;
  char label[2 * PATH_BYTES];
  const struct format *format;
  struct axes stored;    /* slowest first */
  bool is_transposed;    /* so that its writer saw those axes in reverse */
  struct axes seen;      /* as it is read */
  int64_t cells;         /* or INT64_MAX */
  int64_t reading_bytes; /* that may be held for it */
  struct gaps gaps;
  double scale, offset;
  struct phrase unit; /* of its values, as the file states it; or empty */
  char note[512];     /* what was assumed or ignored in reading it; or empty */

  hid_t file, id, type; /* 0 while closed */
  FILE *lock;
  bool is_written; /* at least in part */
  struct chunks chunks;
  void *handle;
  int64_t header_bytes;

  /* Of a transposed array: cells [first, end) in C order. */
  struct {
    double *values;
    int64_t first, end;
  } window;
};

/* By its first bytes; NULL for any other file, such as text. */
const struct format *format_of(const char *path);

/* The dataset must start zeroed, and be closed whether or not this succeeds. */
rec_status dataset_open(struct dataset *dataset, const struct location *location,
                        enum missing missing);
void dataset_close(struct dataset *dataset);

struct axes without_singletons(const struct axes *axes);

/* Reads it in this shape from now on, if that differs only by axes of one cell, or if it is a flat
 * array of as many cells and `may_fold`. */
bool dataset_take_shape(struct dataset *dataset, int ndim, const int64_t *shape, bool may_fold);

/* A rec_reader; its context is the dataset. */
rec_status dataset_read(void *context, const int64_t *start, const int64_t *count, double *values);

rec_status dataset_read_all(struct dataset *dataset, double *values);

/* For a block whose cells are consecutive: returns how many, and sets the first's number. */
int64_t flatten_block(const struct axes *axes, const int64_t *start, const int64_t *count,
                      int64_t *first);

/* Selects a block in the file and in memory, and calls H5Dread or H5Dwrite on doubles. */
rec_status transfer_block(hid_t dataset, const int64_t *start, const int64_t *count, double *read,
                          const double *write);

/* Reads it into the caller's selection in memory. */
rec_status read_selection(hid_t dataset, const int64_t *start, const int64_t *count,
                          hid_t in_memory, double *values);

#endif
