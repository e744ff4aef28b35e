/* The file that a writer fills beside its destination, and then renames.
 *
 * No two writers share one. Its name says whose it is, so that the next writer can remove what a
 * killed one left. That takes no file lock, which many clusters lack. */
#ifndef BASE_TEMPORARY_H
#define BASE_TEMPORARY_H

#include <limits.h>

/* For a writer that finds its file gone. */
#define TEMPORARY_REMOVED                                                                          \
  "its temporary file was removed, as by a run on another node with the same --checkpoint; give "  \
  "each run its own"

/* One absolute name for all spellings of a file, which need not exist. */
void canonical_path(const char *path, char canonical[PATH_MAX]);

/* Returns a descriptor to read and write; or -1, with errno set and `temporary` empty.
 *
 * `checkpoint` is the job's, or NULL. It is what stays the same when a job is requeued on another
 * node, from where its earlier process cannot be seen. */
int temporary_create(const char *destination, const char *checkpoint, char temporary[PATH_MAX]);

#endif
