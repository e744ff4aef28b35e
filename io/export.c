#include "io/export.h"

#include "base/grid.h"
#include "io/npy.h"

#include <errno.h>
#include <string.h>
#include <strings.h>

const struct format *output_format(const char *name) {
  const char *ending = strrchr(name, '.') ? strrchr(name, '.') : "";
  if (strcasecmp(ending, ".npy") == 0) {
    return &npy_format;
  }
  return strcasecmp(ending, ".fits") == 0 || strcasecmp(ending, ".fit") == 0 ? &fits_format
                                                                             : &hdf5_format;
}

void each_item(struct output *output, const char *leader,
               void (*visit)(struct output *output, const struct item *item, void *context),
               void *context) {
  H5G_info_t root = {0};
  output_check(output, H5Gget_info(output->file, &root));
  for (hsize_t i = 0; i <= root.nlinks; i++) {
    struct item item = {0};
    append(item.name.text, sizeof item.name.text, "%s", leader);
    if (i > 0) {
      H5Lget_name_by_idx(output->file, ".", H5_INDEX_NAME, H5_ITER_INC, i - 1, item.name.text,
                         sizeof item.name.text, H5P_DEFAULT);
    }
    item.id = i > 0 && strcmp(item.name.text, leader) == 0
                  ? -1
                  : H5Dopen2(output->file, item.name.text, H5P_DEFAULT);
    if (item.id >= 0) {
      const hid_t space = H5Dget_space(item.id);
      item.axes.ndim = H5Sget_simple_extent_dims(space, (hsize_t *)item.axes.shape, NULL);
      item.type = H5Dget_type(item.id);
      item.columns = H5Tget_class(item.type) == H5T_COMPOUND ? H5Tget_nmembers(item.type) : 0;
      visit(output, &item, context);
      H5Tclose(item.type);
      H5Sclose(space);
      H5Dclose(item.id);
    }
  }
}

void each_piece(struct output *output, const struct item *item,
                void (*take)(void *context, int64_t first, int64_t count, void *elements),
                void *context) {
  static double elements[REC_BLOCK_CELLS];
  const struct axes *axes = &item->axes;
  const int64_t room = (int64_t)(sizeof elements / H5Tget_size(item->type));
  const int64_t total = flatten_block(axes, (int64_t[MOST_AXES]){0}, axes->shape, &(int64_t){0});
  const hid_t in_file = H5Dget_space(item->id);
  for (int64_t first = 0, cells = 1; first < total && output_status(output) == REC_OK;
       first += cells) {
    hsize_t start[MOST_AXES];
    hsize_t count[MOST_AXES];
    int64_t stride = cells = 1;
    for (int i = axes->ndim - 1; i >= 0; stride *= axes->shape[i--]) {
      start[i] = (hsize_t)(first / stride % axes->shape[i]);
      count[i] =
          cells == stride ? (hsize_t)least(room / cells, axes->shape[i] - (int64_t)start[i]) : 1;
      cells *= (int64_t)count[i];
    }
    const hid_t in_memory = H5Screate_simple(axes->ndim, count, NULL);
    if (axes->ndim > 0) {
      H5Sselect_hyperslab(in_file, H5S_SELECT_SET, start, NULL, count, NULL);
    }
    output_check(output, H5Dread(item->id, item->type, in_memory, in_file, H5P_DEFAULT, elements));
    H5Sclose(in_memory);
    take(context, first, cells, elements);
  }
  H5Sclose(in_file);
}

void npy_sibling(const char *name, const char *dataset, char *path, size_t size) {
  snprintf(path, size, "%.*s.%s.npy", (int)strlen(name) - 4, name, dataset);
}

static void describe_type(hid_t type, char *descr, size_t size) {
  append(descr, size, "'%c%c%d'", H5Tget_order(type) == H5T_ORDER_BE ? '>' : '<',
         H5Tget_class(type) == H5T_FLOAT     ? 'f'
         : H5Tget_sign(type) == H5T_SGN_NONE ? 'u'
                                             : 'i',
         (int)H5Tget_size(type));
}

static void describe_item(const struct item *item, char *descr, size_t size) {
  for (int i = 0; i < item->columns; i++) {
    char *name = H5Tget_member_name(item->type, (unsigned)i);
    const hid_t type = H5Tget_member_type(item->type, (unsigned)i);
    append(descr, size, "%s('%s', ", i ? "" : "[", name);
    describe_type(type, descr, size);
    append(descr, size, i + 1 < item->columns ? "), " : ")]");
    H5Tclose(type);
    H5free_memory(name);
  }
  if (item->columns == 0) {
    describe_type(item->type, descr, size);
  }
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
    char descr[512] = "";
    describe_item(item, descr, sizeof descr);
    npy_write_header(writer.file, descr, &item->axes);
    each_piece(output, item, write_piece, &writer);
  }
  const bool failed = !writer.file || ferror(writer.file);
  if ((writer.file && fclose(writer.file) != 0) || failed) {
    output_fail(output, strerror(errno));
  }
}

rec_status export_npy(struct output *output, const char *leader) {
  static struct npy_files files;
  each_item(output, leader, write_item, &files);
  rec_status status = output_status(output);
  while (files.count > 0) {
    status = status ? status : output_commit(&files.outputs[files.count - 1]);
    output_discard(&files.outputs[--files.count]);
  }
  return status;
}
