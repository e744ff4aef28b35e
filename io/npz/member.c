/* A member of NumPy's .npz, which is a zip archive of .npy files. */
#include "io/complex.h"
#include "io/listing.h"
#include "io/npy.h"
#include "io/npz/library.h"

#include "base/grid.h"

#include <stdlib.h>
#include <string.h>

/* A member can only be read forwards. */
struct member {
  zip_t *archive;
  zip_stat_t entry;
  zip_file_t *stream; /* or NULL */
  int64_t bytes, place;
  bool is_read_backwards;
  char *whole; /* held from the first read on, if so */
  char buffer[NPY_MOST_START_BYTES];
};

/* Measured upper bounds on what libzip holds. */
enum { BYTES_PER_ARCHIVE = 1 << 18, BYTES_PER_ENTRY = 512 };
enum { MOST_BYTES_AT_ONCE = 1 << 30 };

static void close_stream(struct member *member) {
  if (member->stream) {
    libzip->fclose(member->stream);
  }
  member->stream = NULL;
  member->place = 0;
}

/* Discards them if `bytes` is NULL. */
static bool advance(struct member *member, int64_t count, char *bytes) {
  while (count > 0) {
    const int64_t part = least(count, bytes ? MOST_BYTES_AT_ONCE : sizeof member->buffer);
    if (libzip->fread(member->stream, bytes ? bytes : member->buffer, (zip_uint64_t)part) != part) {
      return false;
    }
    member->place += part;
    count -= part;
    bytes = bytes ? bytes + part : NULL;
  }
  return true;
}

/* To read past the end is to check the checksum. */
static bool read_bytes(struct member *member, int64_t place, int64_t count, char *bytes) {
  if (!member->stream || member->place > place) {
    close_stream(member);
    member->stream = libzip->fopen_index(member->archive, member->entry.index, 0);
  }
  return member->stream && advance(member, place - member->place, NULL) &&
         advance(member, count, bytes) &&
         (member->place < member->bytes || libzip->fread(member->stream, &(char){0}, 1) == 0);
}

static rec_status damaged(const char *label) {
  return BAD_INPUT(
      "cannot unpack %s: the archive is damaged, cut short or encrypted; save it again "
      "with numpy.savez",
      label);
}

static rec_status take_header(struct member *member, int64_t index, struct dataset *dataset) {
  close_stream(member);
  if (libzip->stat_index(member->archive, (zip_uint64_t)index, 0, &member->entry) != 0 ||
      member->entry.size > INT64_MAX) {
    return damaged(dataset->label);
  }
  member->bytes = (int64_t)member->entry.size;
  const int64_t count = least(member->bytes, sizeof member->buffer);
  return read_bytes(member, 0, count, member->buffer)
             ? npy_take_header(dataset, member->buffer, member->bytes)
             : damaged(dataset->label);
}

/* Negative if there is none. */
static int64_t index_of(const struct member *member, const char *path) {
  char name[PATH_BYTES + sizeof ".npy"];
  snprintf(name, sizeof name, "%s.npy", path + 1);
  return libzip->name_locate(member->archive, name, 0);
}

/* One whose header cannot be read has -1 axes. */
static void visit_members(struct member *member, array_visitor visit, void *context) {
  static struct dataset each;
  for (int64_t i = 0; i < libzip->get_num_entries(member->archive, 0); i++) {
    each = (struct dataset){0};
    const bool has_numbers = take_header(member, i, &each) == REC_OK;
    char path[PATH_BYTES];
    snprintf(path, sizeof path, "/%s", member->entry.name ? member->entry.name : "");
    if (has_ending(path, ".npy")) {
      *strrchr(path, '.') = '\0';
      struct axes axes = each.is_transposed ? reversed_axes(&each.stored) : each.stored;
      axes.ndim = has_numbers || each.header_bytes > 0 ? axes.ndim : -1;
      visit(&(struct listed_array){path, axes, has_numbers ? OF_NUMBERS : OF_OTHER_THINGS},
            context);
    }
  }
}

static void add_to_listing(const struct listed_array *array, void *listing) {
  listing_add(listing, array->path, array->axes.ndim < 0 ? NULL : &array->axes);
}

static rec_status choose_member(struct member *member, struct location *location) {
  static struct listing listing;
  listing = (struct listing){.location = location};
  visit_members(member, add_to_listing, &listing);
  return listing.arrays > 0
             ? listing_choose(&listing)
             : BAD_INPUT(
                   "%s is a zip archive with no .npy in it, as PyTorch, Excel and Zarr write; "
                   "unpack it, or load the grid and write it with numpy.save",
                   location->file);
}

static rec_status open_member(struct dataset *dataset,
                              __attribute__((unused)) enum missing missing) {
  struct member *member = dataset->handle = calloc(1, sizeof *member);
  if (!member) {
    return NO_MEMORY(dataset->label);
  }
  struct location *location = &dataset->location;
  TRY(libzip_load(&dataset->reading_bytes));
  member->archive = libzip->open(location->file, ZIP_RDONLY, NULL);
  if (!member->archive) {
    return damaged(dataset->label);
  }
  dataset->reading_bytes += (int64_t)sizeof *member + BYTES_PER_ARCHIVE +
                            libzip->get_num_entries(member->archive, 0) * BYTES_PER_ENTRY;
  TRY(index_of(member, location->dataset) >= 0 ? REC_OK : choose_member(member, location));
  append(dataset->label, sizeof dataset->label, ":%s", location->dataset);
  return take_header(member, index_of(member, location->dataset), dataset);
}

static rec_status prepare(struct dataset *dataset) {
  struct member *member = dataset->handle;
  member->is_read_backwards = false;
  for (int i = 0; i < dataset->stored.ndim; i++) {
    member->is_read_backwards = member->is_read_backwards || dataset->slice.along[i].step < 0;
  }
  dataset->reading_bytes += member->is_read_backwards ? least(member->bytes, INT64_C(1) << 58) : 0;
  return REC_OK;
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  struct member *member = dataset->handle;
  int64_t first = 0;
  const int64_t cells = flatten_block(&dataset->stored, start, count, &first);
  const int64_t place = dataset->header_bytes + first * stored_cell_bytes(dataset);
  const int64_t bytes = cells * stored_cell_bytes(dataset);
  char *room = room_for_stored_cells(dataset, values);
  if (member->is_read_backwards && !member->whole) {
    if (!(member->whole = malloc((size_t)member->bytes))) {
      return NO_MEMORY(dataset->label);
    }
    TRY(read_bytes(member, 0, member->bytes, member->whole) ? REC_OK : damaged(dataset->label));
  }
  if (member->whole) {
    memcpy(room, member->whole + place, (size_t)bytes);
  }
  return (member->whole || read_bytes(member, place, bytes, room)) &&
                 widen_stored_cells(dataset, cells, values)
             ? REC_OK
             : damaged(dataset->label);
}

static void close_member(struct dataset *dataset) {
  struct member *member = dataset->handle;
  if (member && member->archive) {
    close_stream(member);
    libzip->discard(member->archive);
    free(member->whole);
  }
  free(member);
}

static bool holds(const void *member, const char *path) { return index_of(member, path) >= 0; }

static bool find_beside(const struct dataset *dataset, const char *name,
                        struct location *location) {
  return location_find_beside(location, &dataset->location, name, holds, dataset->handle);
}

static rec_status list_members(const char *file, array_visitor visit, void *context,
                               int64_t *bytes) {
  static struct member member;
  TRY(libzip_load(bytes));
  member.archive = libzip->open(file, ZIP_RDONLY, NULL);
  if (!member.archive) {
    return damaged(file);
  }
  visit_members(&member, visit, context);
  close_stream(&member);
  libzip->discard(member.archive);
  return REC_OK;
}

const struct format npz_format = {.open = open_member,
                                  .read = read_block,
                                  .close = close_member,
                                  .prepare = prepare,
                                  .find_beside = find_beside,
                                  .list = list_members};
