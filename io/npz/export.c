/* Each dataset is a member of the archive, as numpy.savez stores them, and so is the box. */
#include "io/export.h"

#include "base/grid.h"
#include "io/npy.h"
#include "io/npz/library.h"

#include <string.h>

/* libzip asks for the bytes of each member in turn, when the archive is closed. */
struct member {
  struct output *output;
  struct item item; /* with no id for the box */
  char start[NPY_WRITTEN_HEADER_BYTES + 3 * sizeof(double)];
  int64_t start_bytes, bytes;
  int64_t next_cell;
  const char *pending;
  int64_t pending_bytes;
};

struct archive {
  zip_t *zip;
  int count;
  struct member members[MOST_EXPORTED + 1];
};

static int64_t hand_over(struct member *member, char *buffer, int64_t room) {
  const struct item *item = &member->item;
  if (member->pending_bytes == 0 && item->id > 0 && member->next_cell < count_cells(&item->axes)) {
    int64_t cells = 0;
    member->pending = item_piece(member->output, item, member->next_cell, &cells);
    member->pending_bytes = cells * (int64_t)H5Tget_size(item->type);
    member->next_cell += cells;
  }
  const int64_t bytes = least(room, member->pending_bytes);
  memcpy(buffer, member->pending, (size_t)bytes);
  member->pending += bytes;
  member->pending_bytes -= bytes;
  return output_status(member->output) == REC_OK ? bytes : -1;
}

static zip_int64_t answer(void *context, void *data, zip_uint64_t length,
                          zip_source_cmd_t command) {
  struct member *member = context;
  switch (command) {
  case ZIP_SOURCE_SUPPORTS:
    return ZIP_SOURCE_SUPPORTS_READABLE;
  case ZIP_SOURCE_STAT:
    ((zip_stat_t *)data)->size = (zip_uint64_t)member->bytes;
    ((zip_stat_t *)data)->valid |= ZIP_STAT_SIZE;
    return sizeof(zip_stat_t);
  case ZIP_SOURCE_OPEN:
    member->next_cell = 0;
    member->pending = member->start;
    member->pending_bytes = member->start_bytes;
    return 0;
  case ZIP_SOURCE_READ:
    return hand_over(member, data, (int64_t)length);
  case ZIP_SOURCE_ERROR:
    memcpy(data, (int[]){ZIP_ER_READ, 0}, sizeof(int[2]));
    return sizeof(int[2]);
  default:
    return 0;
  }
}

static void add_member(struct output *output, const struct item *item, void *context) {
  struct archive *archive = context;
  struct member *member = &archive->members[archive->count++];
  *member = (struct member){output, .item = *item};
  if (item->id > 0) {
    H5Iinc_ref(item->id);
    H5Iinc_ref(item->type);
  }
  member->start_bytes =
      (int64_t)npy_make_header(member->start, item->type, &item->axes, NPY_UNMARKED);
  member->bytes = member->start_bytes + count_cells(&item->axes) * (int64_t)H5Tget_size(item->type);
  struct phrase name = item->name;
  append(name.text, sizeof name.text, ".npy");
  zip_source_t *source = libzip->source_function(archive->zip, answer, member);
  const zip_int64_t index = source ? libzip->file_add(archive->zip, name.text, source, 0) : -1;
  if (index < 0) {
    libzip->source_free(source);
  }
  if (index < 0 ||
      libzip->set_file_compression(archive->zip, (zip_uint64_t)index, ZIP_CM_STORE, 0)) {
    output_fail(output, libzip->strerror(archive->zip));
  }
}

static void add_box(struct output *output, struct archive *archive) {
  double sides[3];
  const int64_t count = hdf5_read_attribute(output->file, "box", sides, COUNT_OF(sides));
  struct member *member = &archive->members[archive->count];
  add_member(output,
             &(struct item){{"box"}, .type = H5T_NATIVE_DOUBLE, .axes = {1, {greatest(0, count)}}},
             archive);
  memcpy(member->start + member->start_bytes, sides, (size_t)(member->bytes - member->start_bytes));
  member->start_bytes = member->bytes;
}

rec_status export_npz(struct output *output, const char *leader) {
  static struct output own;
  static struct archive archive;
  TRY(export_begin(output, &own));
  archive.zip = libzip->open(own.temporary, ZIP_CREATE | ZIP_TRUNCATE, NULL);
  if (!archive.zip) {
    output_fail(output, "libzip cannot create it");
    return export_end(output, &own);
  }
  each_item(output, leader, add_member, &archive);
  add_box(output, &archive);
  if (output_status(output) != REC_OK || libzip->close(archive.zip) != 0) {
    output_fail(output, libzip->strerror(archive.zip));
    libzip->discard(archive.zip);
  }
  while (archive.count > 0) {
    const struct item *item = &archive.members[--archive.count].item;
    if (item->id > 0) {
      H5Tclose(item->type);
      H5Dclose(item->id);
    }
  }
  return export_end(output, &own);
}
