/* A file of named, checksummed arrays, which appears whole or not at all. Several ranks may each
 * write and read their own parts of an array. docs/files.md gives the format.
 *
 * The functions that return a status are collective. The others keep their first failure for the
 * next of those to report. */
#ifndef BASE_ARCHIVE_H
#define BASE_ARCHIVE_H

#include "base/communicator.h"

#include <limits.h>

enum { ARCHIVE_MOST_ENTRIES = 384, ARCHIVE_BUFFER_BYTES = 1 << 19 };

/* Sizes and places within an entry are multiples of 4 bytes. */
struct entry {
  char name[40];
  int64_t offset, bytes;
  uint64_t checksum;
};

struct archive {
  struct communicator *communicator;
  char path[PATH_MAX], temporary[PATH_MAX];
  bool is_open;
  int descriptor;
  int64_t count, end;
  struct entry entries[ARCHIVE_MOST_ENTRIES];
  struct failure failure;
};

/* Of bytes [at, at + bytes) of an array. The checksums of its parts add up to the whole's. */
uint64_t checksum_of(const void *values, int64_t at, int64_t bytes);
uint64_t checksum_over_ranks(struct communicator *communicator, uint64_t own);

/* An archive starts zeroed, and is closed whether or not any of these succeeds. `checkpoint` is
 * the one that it is, or belongs to. */
rec_status archive_create(struct archive *archive, const char *path, const char *checkpoint,
                          struct communicator *communicator);
rec_status archive_commit(struct archive *archive); /* it stays open, to be read */
void archive_close(struct archive *archive);

/* Leaves it closed if the file is missing or empty, and refuses any other that is no archive.
 * Given a buffer of ARCHIVE_BUFFER_BYTES it checks every entry; given NULL it only looks. */
rec_status archive_open(struct archive *archive, const char *path,
                        struct communicator *communicator, void *buffer);

rec_status archive_status(struct archive *archive);
void archive_refuse(struct archive *archive, const char *reason);

/* All ranks add the same entries in the same order. */
struct entry *archive_add(struct archive *archive, const char *name, int64_t bytes);
void archive_write(struct archive *archive, struct entry *entry, int64_t at, int64_t bytes,
                   const void *values);

/* A whole entry, which every rank holds. */
void archive_put(struct archive *archive, const char *name, int64_t bytes, const void *values);

/* An entry of another archive, with room for `more` bytes after it. */
struct entry *archive_copy(struct archive *archive, struct archive *from,
                           const struct entry *original, int64_t more, void *buffer);

/* NULL if there is none. */
const struct entry *archive_find(const struct archive *archive, const char *name);

/* The same, but it is a failure if the entry is missing or has another size. */
const struct entry *archive_expect(struct archive *archive, const char *name, int64_t bytes);
void archive_read(struct archive *archive, const struct entry *entry, int64_t at, int64_t bytes,
                  void *values);

static inline bool is_first_rank(const struct communicator *communicator) {
  return !communicator || communicator->rank == 0;
}

#endif
