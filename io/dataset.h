/* An array of numbers in a file, or a slice of one, read block by block as doubles. */
#ifndef IO_DATASET_H
#define IO_DATASET_H

#include "io/element.h"
#include "io/gaps.h"
#include "io/hdf5_file.h"
#include "io/slice.h"

/* What a file says of its box. */
struct stated_box {
  int count; /* 0 if nothing certain */
  double sides[3];
  struct phrase origin, unit;
  struct phrase doubt; /* why what it says was not taken */
  bool is_of_slice;    /* and not of the whole array */
};

/* Of an HDF5 dataset that lacks some; else zeros. */
struct chunks {
  int64_t shape[MOST_AXES], along[MOST_AXES]; /* of one, and how many lie along each axis */
  int64_t all, written;
  unsigned char *is_written; /* a bit for each, from the first read on */
};

/* What the user says of a file that does not describe itself. Each may be NULL, or have no axes. */
struct raw_layout {
  const char *dtype, *order;
  struct axes axes;
};

/* Cells [first, end) in C order. */
struct held_cells {
  double *values;
  int64_t first, end;
};

/* Of complex numbers. With NO_PART they are refused. */
enum part { NO_PART, REAL_PART, IMAGINARY_PART };

/* One of the arrays in a file. */
struct listed_array {
  const char *path; /* starts with a slash */
  struct axes axes;
  enum { OF_NUMBERS, OF_RECORDS, OF_OTHER_THINGS } content;
};

typedef void (*array_visitor)(const struct listed_array *array, void *context);

struct dataset;

struct format {
  /* Sets `stored`, and whatever else applies. */
  rec_status (*open)(struct dataset *dataset, enum missing missing);
  /* A block along the stored axes, whose cells are consecutive. */
  rec_status (*read)(struct dataset *dataset, const int64_t *start, const int64_t *count,
                     double *values);
  void (*close)(struct dataset *dataset);

  /* The rest may be NULL. This one follows each choice of a slice, and adds to `reading_bytes`. */
  rec_status (*prepare)(struct dataset *dataset);
  /* In place of attributes and coordinates. */
  void (*find_box)(const struct dataset *dataset, struct stated_box *box);
  bool (*find_beside)(const struct dataset *dataset, const char *name, struct location *location);
  /* Refuses `other`, of this format too, if both state coordinates and those disagree. */
  rec_status (*check_aligned)(const struct dataset *dataset, const struct dataset *other);
  /* An attribute of a group, or with NULL of the dataset; as hdf5_read_attribute and _text. */
  int64_t (*numbers)(const struct dataset *dataset, const char *group, const char *name,
                     double *numbers, int most);
  struct phrase (*text)(const struct dataset *dataset, const char *group, const char *name);
  /* The name of a stored axis, or nothing. If it has a coordinate, sets where that is. */
  struct phrase (*name_axis)(const struct dataset *dataset, int axis, struct location *coordinate);
  /* For a file of several arrays. Adds to *bytes what stays in memory, such as a library. */
  rec_status (*list)(const char *file, array_visitor visit, void *context, int64_t *bytes);
};

extern const struct format hdf5_format, netcdf_format, npy_format, npz_format, raw_format,
    fits_format;

struct dataset {
  struct location location;
  struct raw_layout raw; /* set before it is opened */
  enum part part;        /* likewise */
  int layer_axis;        /* the stored one along which components or fields lie, if `is_layer` */
  char label[2 * PATH_BYTES];
  const struct format *format;
  struct axes stored;       /* slowest first */
  bool is_transposed;       /* so that its writer saw those axes in reverse */
  struct array_slice slice; /* along the stored axes; all of each unless `is_sliced` */
  bool is_sliced;
  bool is_layer; /* one of several components or fields */
  bool is_complex;
  bool takes_records;    /* of HDF5, which the caller reads from `id`; set before it is opened */
  struct axes seen;      /* as it is read */
  int64_t cells;         /* or INT64_MAX */
  int64_t reading_bytes; /* that may be held for it */
  int64_t opening_bytes; /* the part of those that no slice changes */
  struct element element;
  struct gaps gaps;
  double unsigned_range; /* to add to a negative integer that stands for an unsigned one; or 0 */
  double scale, offset;
  struct phrase unit; /* of its values, as the file states it; or empty */
  char note[1024];    /* what was assumed or ignored in reading it; or empty */

  hid_t file, id; /* 0 while closed */
  FILE *lock;
  bool is_written; /* at least in part */
  struct chunks chunks;
  void *handle;
  int64_t header_bytes;

  struct held_cells window; /* of a transposed array, as it is seen */
  struct held_cells source; /* of a sliced array, as it is stored */
};

/* By its first bytes; NULL for any other file, such as text or raw numbers. */
const struct format *format_of(const char *path);

/* The dataset must start zeroed, and be closed whether or not this succeeds. */
rec_status dataset_open(struct dataset *dataset, const struct location *location,
                        enum missing missing);
void dataset_close(struct dataset *dataset);

/* Between the opening and the first read, after a change to `slice` or `is_transposed`. */
rec_status dataset_rearrange(struct dataset *dataset);

/* Likewise: narrows it to one layer of its first axis that has more than one cell. */
rec_status dataset_take_layer(struct dataset *dataset, int layer);

static inline bool is_layer_axis(const struct dataset *dataset, int axis) {
  return dataset->is_layer && axis == dataset->layer_axis;
}

/* The stored axes, with one cell along that of the layers. */
struct axes dataset_whole_layer(const struct dataset *dataset);

/* How many cells it takes along each stored axis. */
struct axes dataset_taken(const struct dataset *dataset);

/* The stored axis that its writer saw in this place. */
int dataset_stored_axis(const struct dataset *dataset, int axis);

/* A stored number as the unsigned one that it stands for, if it does. */
static inline double as_unsigned(const struct dataset *dataset, double stored) {
  return stored < 0 ? stored + dataset->unsigned_range : stored;
}

void dataset_add_note(struct dataset *dataset, const char *format, ...) PRINTF_LIKE(2);

/* Reads it in this shape from now on, if that differs only by axes of one cell, or if it is a flat
 * array of as many cells and `may_fold`. */
bool dataset_take_shape(struct dataset *dataset, int ndim, const int64_t *shape, bool may_fold);

/* A rec_reader; its context is the dataset. */
rec_status dataset_read(void *context, const int64_t *start, const int64_t *count, double *values);

rec_status dataset_read_all(struct dataset *dataset, double *values);

/* Selects a block in the file and in memory, and calls H5Dread or H5Dwrite on doubles. */
rec_status transfer_block(hid_t dataset, const int64_t *start, const int64_t *count, double *read,
                          const double *write);

/* Memory to read into, and the HDF5 type that it is to hold. */
struct elements {
  void *room;
  hid_t type;
};

/* Reads a block into the caller's selection in memory. */
rec_status read_selection(hid_t dataset, const int64_t *start, const int64_t *count,
                          hid_t in_memory, struct elements elements);

#endif
