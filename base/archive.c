#include "base/archive.h"

#include "base/temporary.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FORMAT_VERSION = 1 };

struct header {
  char magic[24];
  int64_t version, directory, count;
  uint64_t checksum; /* of the directory */
};

static const struct header blank = {"reconstruct checkpoint\n", FORMAT_VERSION, 0, 0, 0};

/* Each word and its place go through a bijection, so a change of one word always shows. */
uint64_t checksum_of(const void *values, int64_t at, int64_t bytes) {
  uint64_t sum = 0;
  for (int64_t i = 0; i < bytes; i += 4) {
    uint32_t word = 0;
    memcpy(&word, (const char *)values + i, sizeof word);
    uint64_t mixed = word + (uint64_t)((at + i) / 4 + 1) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    sum += mixed ^ mixed >> 32;
  }
  return sum;
}

uint64_t checksum_over_ranks(struct communicator *communicator, uint64_t own) {
  double halves[] = {(double)(own >> 32), (double)(own & UINT32_MAX)};
  if (communicator) {
    communicator->reduce(communicator, halves, 2, 2);
  }
  return ((uint64_t)halves[0] << 32) + (uint64_t)halves[1];
}

rec_status archive_status(struct archive *archive) {
  return agree(archive->communicator, failure_status(&archive->failure));
}

void archive_refuse(struct archive *archive, const char *reason) {
  keep_failure(&archive->failure, REC_BAD_INPUT,
               "the checkpoint %s %s; restore it from a copy, or remove it to start afresh",
               archive->path, reason);
}

/* `succeeded` is of a call that sets errno. */
static void check_writing(struct archive *archive, bool succeeded) {
  if (!succeeded) {
    const bool wrong_path = errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
    keep_failure(&archive->failure, wrong_path ? REC_BAD_INPUT : REC_SYSTEM_FAILURE,
                 "cannot write the checkpoint %s: %s; give a --checkpoint in a folder that has "
                 "room and that you can write to (any earlier one is untouched)",
                 archive->path, strerror(errno));
  }
}

static void fail_reading(struct archive *archive) {
  keep_failure(&archive->failure, REC_SYSTEM_FAILURE,
               "cannot read the checkpoint %s: %s; check the disk and the file's permissions",
               archive->path, strerror(errno));
}

static void write_at(struct archive *archive, int64_t offset, int64_t bytes, const void *values) {
  for (int64_t done = 0; done < bytes && archive->failure.status == REC_OK;) {
    const ssize_t written = pwrite(archive->descriptor, (const char *)values + done,
                                   (size_t)(bytes - done), offset + done);
    check_writing(archive, written > 0 || (written < 0 && errno == EINTR));
    done += greatest(written, 0);
  }
}

static void read_at(struct archive *archive, int64_t offset, int64_t bytes, void *values) {
  for (int64_t done = 0; done < bytes && archive->failure.status == REC_OK;) {
    const ssize_t got =
        pread(archive->descriptor, (char *)values + done, (size_t)(bytes - done), offset + done);
    if (got == 0) {
      archive_refuse(archive, "is truncated");
    } else if (got < 0 && errno != EINTR) {
      fail_reading(archive);
    }
    done += greatest(got, 0);
  }
}

/* A symbolic link is followed, and not replaced. */
static void begin(struct archive *archive, const char *path, struct communicator *communicator) {
  *archive = (struct archive){communicator, .end = sizeof(struct header)};
  struct stat status;
  if (lstat(path, &status) != 0 || !S_ISLNK(status.st_mode) || !realpath(path, archive->path)) {
    snprintf(archive->path, sizeof archive->path, "%s", path);
  }
}

static void take_descriptor(struct archive *archive, int descriptor) {
  archive->descriptor = descriptor;
  archive->is_open = descriptor >= 0;
  check_writing(archive, archive->is_open);
}

/* As a sum, in which the name is empty on all ranks but the first. */
static void share_temporary_name(struct archive *archive) {
  double letters[PATH_MAX];
  for (int i = 0; i < PATH_MAX; i++) {
    letters[i] = archive->temporary[i];
  }
  archive->communicator->reduce(archive->communicator, letters, PATH_MAX, PATH_MAX);
  for (int i = 0; i < PATH_MAX; i++) {
    archive->temporary[i] = (char)letters[i];
  }
}

rec_status archive_create(struct archive *archive, const char *path, const char *checkpoint,
                          struct communicator *communicator) {
  begin(archive, path, communicator);
  if (is_first_rank(communicator)) {
    take_descriptor(archive, temporary_create(archive->path, checkpoint, archive->temporary));
  }
  TRY(archive_status(archive));
  if (communicator) {
    share_temporary_name(archive);
  }
  if (!is_first_rank(communicator)) {
    take_descriptor(archive, open(archive->temporary, O_RDWR | O_CLOEXEC | O_NOFOLLOW));
  }
  return archive_status(archive);
}

/* Makes the new name last through a loss of power. Not every file system can. */
static void sync_folder(const struct archive *archive) {
  char path[PATH_MAX];
  const int folder = open(dirname(memcpy(path, archive->path, sizeof path)), O_RDONLY | O_CLOEXEC);
  if (folder >= 0) {
    (void)fsync(folder);
    close(folder);
  }
}

static void take_name(struct archive *archive) {
  const bool is_renamed = rename(archive->temporary, archive->path) == 0;
  if (!is_renamed && errno == ENOENT) {
    keep_failure(&archive->failure, REC_SYSTEM_FAILURE, "cannot write the checkpoint %s: %s",
                 archive->path, TEMPORARY_REMOVED);
  }
  check_writing(archive, is_renamed);
  sync_folder(archive);
}

rec_status archive_commit(struct archive *archive) {
  for (int64_t i = 0; i < archive->count; i++) {
    archive->entries[i].checksum =
        checksum_over_ranks(archive->communicator, archive->entries[i].checksum);
  }
  if (is_first_rank(archive->communicator)) {
    const int64_t bytes = archive->count * (int64_t)sizeof(struct entry);
    struct header header = blank;
    header.directory = archive->end;
    header.count = archive->count;
    header.checksum = checksum_of(archive->entries, 0, bytes);
    write_at(archive, archive->end, bytes, archive->entries);
    write_at(archive, 0, sizeof header, &header);
  }
  check_writing(archive, fsync(archive->descriptor) == 0);
  TRY(archive_status(archive));
  if (is_first_rank(archive->communicator)) {
    take_name(archive);
  }
  TRY(archive_status(archive));
  archive->temporary[0] = '\0';
  return REC_OK;
}

void archive_close(struct archive *archive) {
  if (archive->is_open) {
    close(archive->descriptor);
    if (archive->temporary[0] && is_first_rank(archive->communicator)) {
      unlink(archive->temporary);
    }
  }
  archive->is_open = false;
  archive->count = 0;
}

/* The ranks take the pieces of an entry in turn. */
static bool next_piece(const struct archive *archive, const struct entry *entry, int64_t *at,
                       int64_t *bytes) {
  const struct communicator *ranks = archive->communicator;
  *at = *bytes == 0 ? (ranks ? ranks->rank : 0) * (int64_t)ARCHIVE_BUFFER_BYTES
                    : *at + (ranks ? ranks->ranks : 1) * (int64_t)ARCHIVE_BUFFER_BYTES;
  *bytes = least(ARCHIVE_BUFFER_BYTES, entry->bytes - *at);
  return *bytes > 0 && archive->failure.status == REC_OK;
}

/* The entries must tile the file, so that no byte of it goes unchecked. */
static void read_directory(struct archive *archive, const struct header *header, int64_t size) {
  if (header->version != FORMAT_VERSION) {
    archive_refuse(archive, "is damaged, or from a later release than this one");
    return;
  }
  const bool is_listed = header->count >= 0 && header->count <= ARCHIVE_MOST_ENTRIES;
  const int64_t bytes = is_listed ? header->count * (int64_t)sizeof(struct entry) : 0;
  if (!is_listed || header->directory != size - bytes || header->directory < archive->end) {
    archive_refuse(archive, "is truncated or damaged");
    return;
  }
  read_at(archive, header->directory, bytes, archive->entries);
  bool is_whole = checksum_of(archive->entries, 0, bytes) == header->checksum;
  for (int64_t i = 0; i < header->count && is_whole; i++) {
    const struct entry *entry = &archive->entries[i];
    is_whole = memchr(entry->name, '\0', sizeof entry->name) && entry->offset == archive->end &&
               entry->bytes >= 0 && entry->bytes <= size && entry->bytes % 4 == 0;
    archive->end += is_whole ? entry->bytes : 0;
  }
  if (!is_whole || archive->end != header->directory) {
    archive_refuse(archive, "is damaged");
    return;
  }
  archive->count = header->count;
}

static void read_header(struct archive *archive, bool wants_entries) {
  archive->descriptor = open(archive->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  archive->is_open = archive->descriptor >= 0;
  struct stat status;
  if (!archive->is_open || fstat(archive->descriptor, &status) != 0) {
    if (errno != ENOENT && errno != ENOTDIR && errno != ENAMETOOLONG) {
      fail_reading(archive);
    }
    return;
  }
  struct header header = {0};
  const int64_t bytes = S_ISREG(status.st_mode) ? least(status.st_size, sizeof header) : 0;
  read_at(archive, 0, bytes, &header);
  if (!S_ISREG(status.st_mode) ||
      memcmp(header.magic, blank.magic, (size_t)least(bytes, sizeof blank.magic)) != 0) {
    keep_failure(&archive->failure, REC_BAD_INPUT,
                 "%s exists and is not a checkpoint; give --checkpoint another name",
                 archive->path);
  } else if (bytes == 0) {
    archive_close(archive);
  } else if (wants_entries && bytes < (int64_t)sizeof header) {
    archive_refuse(archive, "is truncated");
  } else if (wants_entries) {
    read_directory(archive, &header, status.st_size);
  }
}

rec_status archive_open(struct archive *archive, const char *path,
                        struct communicator *communicator, void *buffer) {
  begin(archive, path, communicator);
  read_header(archive, buffer);
  TRY(archive_status(archive));
  const uint64_t openers = checksum_over_ranks(communicator, archive->is_open);
  if (openers > 0 && communicator && openers < (uint64_t)communicator->ranks) {
    return BAD_INPUT(
        "only some ranks see the checkpoint %s; put it on a file system that all share", path);
  }
  for (int64_t i = 0; i < archive->count; i++) {
    const struct entry *entry = &archive->entries[i];
    uint64_t sum = 0;
    for (int64_t at = 0, bytes = 0; next_piece(archive, entry, &at, &bytes);) {
      archive_read(archive, entry, at, bytes, buffer);
      sum += checksum_of(buffer, at, bytes);
    }
    if (checksum_over_ranks(communicator, sum) != entry->checksum) {
      archive_refuse(archive, "is damaged: a checksum fails");
    }
  }
  return archive_status(archive);
}

struct entry *archive_add(struct archive *archive, const char *name, int64_t bytes) {
  /* Only copies from a file that was not ours can be too many. */
  if (archive->count == ARCHIVE_MOST_ENTRIES) {
    archive_refuse(archive, "has too many parts");
    archive->count--;
  }
  struct entry *entry = &archive->entries[archive->count++];
  assert(strlen(name) < sizeof entry->name && bytes % 4 == 0);
  *entry = (struct entry){.offset = archive->end, .bytes = bytes};
  memcpy(entry->name, name, strlen(name) + 1);
  archive->end += bytes;
  return entry;
}

void archive_write(struct archive *archive, struct entry *entry, int64_t at, int64_t bytes,
                   const void *values) {
  write_at(archive, entry->offset + at, bytes, values);
  entry->checksum += checksum_of(values, at, bytes);
}

void archive_put(struct archive *archive, const char *name, int64_t bytes, const void *values) {
  struct entry *entry = archive_add(archive, name, bytes);
  archive_write(archive, entry, 0, is_first_rank(archive->communicator) ? bytes : 0, values);
}

/* The checksum is carried over, so that damage to the original stays visible. */
struct entry *archive_copy(struct archive *archive, struct archive *from,
                           const struct entry *original, int64_t more, void *buffer) {
  struct entry *entry = archive_add(archive, original->name, original->bytes + more);
  entry->checksum = is_first_rank(archive->communicator) ? original->checksum : 0;
  for (int64_t at = 0, bytes = 0; next_piece(from, original, &at, &bytes);) {
    archive_read(from, original, at, bytes, buffer);
    write_at(archive, entry->offset + at, bytes, buffer);
  }
  if (from->failure.status != REC_OK) {
    archive->failure = from->failure;
  }
  return entry;
}

const struct entry *archive_find(const struct archive *archive, const char *name) {
  for (int64_t i = 0; i < archive->count; i++) {
    if (strcmp(archive->entries[i].name, name) == 0) {
      return &archive->entries[i];
    }
  }
  return NULL;
}

const struct entry *archive_expect(struct archive *archive, const char *name, int64_t bytes) {
  const struct entry *entry = archive_find(archive, name);
  if (entry && entry->bytes == bytes) {
    return entry;
  }
  struct phrase reason = {"lacks its part "};
  append(reason.text, sizeof reason.text, "%s", name);
  archive_refuse(archive, reason.text);
  return NULL;
}

void archive_read(struct archive *archive, const struct entry *entry, int64_t at, int64_t bytes,
                  void *values) {
  read_at(archive, entry->offset + at, bytes, values);
}
