/* The main grid is NAME.npy, and each other dataset a sibling, NAME.DATASET.npy. */
#include "io/export.h"
#include "io/npy.h"

#include <errno.h>
#include <string.h>

void npy_sibling(const char *name, const char *dataset, char *path, size_t size) {
  snprintf(path, size, "%.*s.%s.npy", (int)strlen(name) - 4, name, dataset);
}

struct npy_writer {
  FILE *file;
  size_t element_bytes;
};

static void write_piece(void *context, __attribute__((unused)) int64_t first, int64_t count,
                        void *elements) {
  const struct npy_writer *writer = context;
  fwrite(elements, writer->element_bytes, (size_t)count, writer->file);
}

/* No file takes its name until all are written. */
struct npy_files {
  enum npy_origin of_leader, of_siblings;
  int count;
  char names[MOST_EXPORTED][PATH_BYTES];
  struct output outputs[MOST_EXPORTED];
};

static void write_item(struct output *output, const struct item *item, void *context) {
  struct npy_files *files = context;
  char *name = files->names[files->count];
  struct output *own = &files->outputs[files->count];
  own->checkpoint = output->checkpoint;
  snprintf(name, PATH_BYTES, "%s", output->name);
  if (files->count++ > 0) {
    npy_sibling(output->name, item->name.text, name, PATH_BYTES);
  }
  struct npy_writer writer = {output_reserve(own, name) == REC_OK ? fopen(own->temporary, "wbe")
                                                                  : NULL,
                              H5Tget_size(item->type)};
  if (writer.file) {
    char header[NPY_WRITTEN_HEADER_BYTES];
    const enum npy_origin origin = files->count == 1 ? files->of_leader : files->of_siblings;
    fwrite(header, 1, npy_make_header(header, item->type, &item->axes, origin), writer.file);
    each_piece(output, item, write_piece, &writer);
  }
  const bool failed = !writer.file || ferror(writer.file);
  if ((writer.file && fclose(writer.file) != 0) || failed) {
    output_fail(output, strerror(errno));
  }
}

rec_status export_npy(struct output *output, const char *leader, bool is_simulation) {
  static struct npy_files files;
  files.of_leader = is_simulation ? NPY_SIMULATED_DATA : NPY_UNMARKED;
  files.of_siblings = is_simulation ? NPY_BESIDE_SIMULATION : NPY_BESIDE_RESULT;
  each_item(output, leader, write_item, &files);
  rec_status status = output_status(output);
  while (files.count > 0) {
    status = status ? status : output_commit(&files.outputs[files.count - 1]);
    output_discard(&files.outputs[--files.count]);
  }
  return status;
}
