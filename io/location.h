/* A dataset's place, which need not exist. */
#ifndef IO_LOCATION_H
#define IO_LOCATION_H

#include "base/text.h"

enum { PATH_BYTES = 4096 };

struct location {
  char file[PATH_BYTES], dataset[PATH_BYTES]; /* the second starts with a slash */
  struct phrase slice;                        /* in its brackets; or empty */
  bool is_default;                            /* the user named no dataset */
};

/* Reads FILE or FILE:DATASET, and any [SLICE] after it. */
void location_parse(struct location *location, const char *text, const char *default_dataset);

void location_set(struct location *location, const char *file, size_t file_length,
                  const char *dataset);

/* Finds `name` in the group of the dataset at `beside`, or else at the root, by asking whether the
 * open `file` holds a path. That dataset itself does not count. */
bool location_find_beside(struct location *location, const struct location *beside,
                          const char *name, bool (*holds)(const void *file, const char *path),
                          const void *file);

/* For a file of one array: refuses a dataset's name. */
rec_status location_names_nothing(const struct location *location);

bool is_same_file(const char *path, const char *other_path);

/* Whether it ends in one of these, which stand between blanks, in either case. */
bool has_ending(const char *name, const char *endings);

/* The first bytes of a regular file, and then zeros. Returns how many there are. */
size_t read_start(const char *path, char *start, size_t size);

#endif
