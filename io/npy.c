#include "io/npy.h"

#include "io/complex.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *value_of(const char *text, const char *key) {
  const char *at = strstr(text, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

/* From the Python dictionary that follows the magic string and the length. */
static rec_status parse_layout(struct dataset *dataset, const char *text) {
  const char *descr = value_of(text, "descr");
  const char *order = value_of(text, "fortran_order");
  const char *shape = value_of(text, "shape");
  struct axes axes = {0};
  dataset->is_transposed = strncmp(order, "True", 4) == 0;
  bool good =
      *descr && *shape == '(' && (dataset->is_transposed || strncmp(order, "False", 5) == 0);
  for (shape += good; good && *(shape += strspn(shape, ", L")) != ')';) {
    char *end = NULL;
    errno = 0;
    good = isdigit((unsigned char)*shape) && axes.ndim < MOST_AXES;
    axes.shape[good ? axes.ndim++ : 0] = strtoll(shape, &end, 10);
    good = good && errno == 0;
    shape = end;
  }
  dataset->stored = dataset->is_transposed ? reversed_axes(&axes) : axes;
  return good ? REC_OK
              : BAD_INPUT("%s has a damaged header; save it again with numpy.save", dataset->label);
}

static rec_status parse_type(struct dataset *dataset, const char *descr) {
  struct phrase type = {""};
  append(type.text, sizeof type.text, "%s", descr);
  type.text[1 + strcspn(type.text + 1, "'\"")] = '\0';
  const bool is_single = strcmp(type.text + 1, "c8") == 0;
  if (is_single || strcmp(type.text + 1, "c16") == 0) {
    dataset->element = (struct element){type.text[0], 'f', is_single ? 4 : 8};
    return dataset_accept_complex(dataset);
  }
  if (!element_parse(type.text, &dataset->element)) {
    return BAD_INPUT("%s holds %s (dtype %s); save it as real numbers of at most 8 bytes",
                     dataset->label,
                     descr[1] == 'c'   ? "complex numbers"
                     : descr[0] == '[' ? "records"
                                       : "something other than plain numbers",
                     type.text);
  }
  return REC_OK;
}

/* Sets *end to where it ends in the file. The text lasts until the next call; it is NULL if it is
 * cut short or too long. */
static const char *header_text(const char *start, int64_t size, int64_t *end) {
  static char text[NPY_MOST_HEADER_BYTES + 1];
  const unsigned char *bytes = (const unsigned char *)start;
  if (size < 12 || memcmp(start, "\x93NUMPY", 6) != 0) {
    return NULL;
  }
  const int64_t first = bytes[6] == 1 ? 10 : 12;
  int64_t length = 0;
  for (int64_t i = first - 1; i >= 8; i--) {
    length = 256 * length + bytes[i];
  }
  *end = first + length;
  if (length > NPY_MOST_HEADER_BYTES || *end > size) {
    return NULL;
  }
  memcpy(text, start + first, (size_t)length);
  text[length] = '\0';
  return text;
}

rec_status npy_take_header(struct dataset *dataset, const char *start, int64_t size) {
  int64_t end = 0;
  const char *text = header_text(start, size, &end);
  if (!text) {
    return BAD_INPUT(
        "%s has a header that is cut short or over 64 KiB; save it again with numpy.save",
        dataset->label);
  }
  TRY(parse_layout(dataset, text));
  dataset->header_bytes = end;
  TRY(parse_type(dataset, value_of(text, "descr")));
  const double bytes = (double)stored_cell_bytes(dataset) * (double)count_cells(&dataset->stored);
  return (double)(size - end) < bytes
             ? BAD_INPUT("%s is truncated: its shape needs %.0f bytes; copy or save it again",
                         dataset->label, bytes)
             : REC_OK;
}

static void describe_type(hid_t type, char *descr, size_t size) {
  append(descr, size, "'%c%c%d'", H5Tget_order(type) == H5T_ORDER_BE ? '>' : '<',
         H5Tget_class(type) == H5T_FLOAT     ? 'f'
         : H5Tget_sign(type) == H5T_SGN_NONE ? 'u'
                                             : 'i',
         (int)H5Tget_size(type));
}

static void describe_record(hid_t record, char *descr, size_t size) {
  const int columns = H5Tget_nmembers(record);
  for (int i = 0; i < columns; i++) {
    char *name = H5Tget_member_name(record, (unsigned)i);
    const hid_t type = H5Tget_member_type(record, (unsigned)i);
    append(descr, size, "%s('%s', ", i ? "" : "[", name);
    describe_type(type, descr, size);
    append(descr, size, i + 1 < columns ? "), " : ")]");
    H5Tclose(type);
    H5free_memory(name);
  }
}

size_t npy_make_header(char header[NPY_WRITTEN_HEADER_BYTES], hid_t type, const struct axes *axes,
                       enum npy_origin origin) {
  char text[1024] = "{'descr': ";
  (H5Tget_class(type) == H5T_COMPOUND ? describe_record : describe_type)(type, text, sizeof text);
  append(text, sizeof text, ", 'fortran_order': False, 'shape': (%s%s), }",
         integers_text(axes->shape, axes->ndim, ", ").text, axes->ndim == 1 ? "," : "");
  const int length = (((int)strlen(text) + 11 + 63) / 64 + (int)origin) * 64 - 10;
  return (size_t)snprintf(header, NPY_WRITTEN_HEADER_BYTES, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0,
                          length % 256, length / 256, length - 1, text);
}

static char file_start[NPY_MOST_START_BYTES + 1];

const char *npy_header_of(const char *path, int64_t *end) {
  const size_t size = read_start(path, file_start, sizeof file_start);
  return header_text(file_start, (int64_t)size, end);
}

enum npy_origin npy_origin_of(const char *path) {
  struct stat status;
  if (lstat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
    return NPY_UNMARKED;
  }
  const char *text = npy_header_of(path, &(int64_t){0});
  const char *end = text ? strrchr(text, '}') : NULL;
  const size_t blocks = end ? strspn(end + 1, " ") / 64 : 0;
  return blocks >= NPY_BESIDE_RESULT && blocks <= NPY_SIMULATED_DATA ? (enum npy_origin)blocks
                                                                     : NPY_UNMARKED;
}

static rec_status open_array(struct dataset *dataset,
                             __attribute__((unused)) enum missing missing) {
  const char *path = dataset->location.file;
  TRY(location_names_nothing(&dataset->location));
  read_start(path, file_start, sizeof file_start);
  struct stat status;
  dataset->handle = fopen(path, "rbe");
  return npy_take_header(dataset, file_start,
                         dataset->handle && stat(path, &status) == 0 ? status.st_size : 0);
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  int64_t first = 0;
  const size_t cells = (size_t)flatten_block(&dataset->stored, start, count, &first);
  const size_t size = (size_t)stored_cell_bytes(dataset);
  const bool good =
      fseeko(dataset->handle, dataset->header_bytes + first * (int64_t)size, SEEK_SET) == 0 &&
      fread(room_for_stored_cells(dataset, values), size, cells, dataset->handle) == cells &&
      widen_stored_cells(dataset, (int64_t)cells, values);
  return good ? REC_OK
              : BAD_INPUT("cannot read %s to its end; copy or save it again", dataset->label);
}

static void close_array(struct dataset *dataset) {
  if (dataset->handle) {
    fclose(dataset->handle);
  }
}

const struct format npy_format = {.open = open_array, .read = read_block, .close = close_array};
