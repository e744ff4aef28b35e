#include "io/npy.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *value_of(const char *text, const char *key) {
  const char *at = strstr(text, key);
  return at ? at + strlen(key) + strspn(at + strlen(key), "'\": ") : "";
}

rec_status npy_parse(const char *text, const char *path, struct npy_header *header) {
  const char *descr = value_of(text, "descr");
  const char *order = value_of(text, "fortran_order");
  const char *shape = value_of(text, "shape");
  *header = (struct npy_header){.is_fortran = strncmp(order, "True", 4) == 0};
  bool good = *descr && *shape == '(' && (header->is_fortran || strncmp(order, "False", 5) == 0);
  for (shape += good; good && *(shape += strspn(shape, ", L")) != ')';) {
    char *end = NULL;
    errno = 0;
    good = isdigit((unsigned char)*shape) && header->axes.ndim < MOST_AXES;
    header->axes.shape[good ? header->axes.ndim++ : 0] = strtoll(shape, &end, 10);
    good = good && errno == 0;
    shape = end;
  }
  if (!good) {
    return BAD_INPUT("%s has a damaged header; save it again with numpy.save", path);
  }
  header->order = descr[0];
  header->kind = descr[1];
  const long bytes = header->kind ? strtol(descr + 2, NULL, 10) : 0;
  const bool is_sized =
      bytes == 2 || bytes == 4 || bytes == 8 || (bytes == 1 && header->kind != 'f');
  if (!strchr("<>|=", header->order) || !is_sized || !strchr("fiub", header->kind)) {
    return BAD_INPUT("%s holds %s (dtype %.*s); save it as real numbers of at most 8 bytes", path,
                     header->kind == 'c' ? "complex numbers"
                     : descr[0] == '['   ? "records"
                                         : "something other than plain numbers",
                     (int)strcspn(descr + 1, "'\"") + 1, descr);
  }
  header->item_bytes = (int)bytes;
  return REC_OK;
}

void npy_write_header(FILE *file, const char *descr, const struct axes *axes,
                      enum npy_origin origin) {
  char text[1024] = "";
  append(text, sizeof text, "{'descr': %s, 'fortran_order': False, 'shape': (%s%s), }", descr,
         integers_text(axes->shape, axes->ndim, ", ").text, axes->ndim == 1 ? "," : "");
  const int length = (((int)strlen(text) + 11 + 63) / 64 + (int)origin) * 64 - 10;
  fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, length % 256, length / 256, length - 1, text);
}

/* The text lasts until the next call. NULL if it is cut short or too long. */
static const char *read_header(FILE *file) {
  static char text[NPY_MOST_HEADER_BYTES + 1];
  unsigned char start[12] = {0};
  const bool began =
      fread(start, 1, 10, file) == 10 && (start[6] == 1 || fread(start + 10, 1, 2, file) == 2);
  const size_t length = start[8] | start[9] << 8 | start[10] << 16 | (size_t)start[11] << 24;
  if (!began || length > NPY_MOST_HEADER_BYTES || fread(text, 1, length, file) != length) {
    return NULL;
  }
  text[length] = '\0';
  return text;
}

enum npy_origin npy_origin_of(const char *path) {
  struct stat status;
  const bool is_npy =
      lstat(path, &status) == 0 && S_ISREG(status.st_mode) && format_of(path) == &npy_format;
  FILE *file = is_npy ? fopen(path, "rbe") : NULL;
  if (!file) {
    return NPY_UNMARKED;
  }
  const char *text = read_header(file);
  fclose(file);
  const char *end = text ? strrchr(text, '}') : NULL;
  const size_t blocks = end ? strspn(end + 1, " ") / 64 : 0;
  return blocks >= NPY_BESIDE_RESULT && blocks <= NPY_SIMULATED_DATA ? (enum npy_origin)blocks
                                                                     : NPY_UNMARKED;
}

/* HDF5 converts them all, half precision too. */
static hid_t element_type(const struct npy_header *header) {
  const bool is_float = header->kind == 'f';
  const hid_t type = H5Tcopy(!is_float ? (header->kind == 'i' ? H5T_STD_I8LE : H5T_STD_U8LE)
                             : header->item_bytes == 8 ? H5T_IEEE_F64LE
                                                       : H5T_IEEE_F32LE);
  if (is_float && header->item_bytes == 2) {
    H5Tset_fields(type, 15, 10, 5, 0, 10);
    H5Tset_ebias(type, 15);
  }
  H5Tset_size(type, (size_t)header->item_bytes);
  H5Tset_precision(type, 8 * (size_t)header->item_bytes);
  H5Tset_order(type, header->order == '>' ? H5T_ORDER_BE : H5T_ORDER_LE);
  return type;
}

static rec_status open_array(struct dataset *dataset,
                             __attribute__((unused)) enum missing missing) {
  const char *path = dataset->location.file;
  if (!dataset->location.is_default) {
    return BAD_INPUT("%s holds one array, which has no name; give the file alone", path);
  }
  FILE *file = dataset->handle = fopen(path, "rbe");
  const char *text = file ? read_header(file) : NULL;
  if (!text) {
    return BAD_INPUT(
        "%s has a header that is cut short or over 64 KiB; save it again with numpy.save", path);
  }
  struct npy_header header;
  TRY(npy_parse(text, path, &header));
  dataset->header_bytes = ftello(file);
  dataset->type = element_type(&header);
  dataset->is_transposed = header.is_fortran;
  dataset->stored.ndim = header.axes.ndim;
  double bytes = header.item_bytes;
  for (int i = 0; i < header.axes.ndim; i++) {
    dataset->stored.shape[header.is_fortran ? header.axes.ndim - 1 - i : i] = header.axes.shape[i];
    bytes *= (double)header.axes.shape[i];
  }
  struct stat status;
  if (fstat(fileno(file), &status) != 0 ||
      (double)(status.st_size - dataset->header_bytes) < bytes) {
    return BAD_INPUT("%s is truncated: its shape needs %.0f bytes; copy or save it again", path,
                     bytes);
  }
  return REC_OK;
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  int64_t first = 0;
  const size_t cells = (size_t)flatten_block(&dataset->stored, start, count, &first);
  const size_t size = H5Tget_size(dataset->type);
  const bool good =
      fseeko(dataset->handle, dataset->header_bytes + first * (int64_t)size, SEEK_SET) == 0 &&
      fread(values, size, cells, dataset->handle) == cells &&
      H5Tconvert(dataset->type, H5T_NATIVE_DOUBLE, cells, values, NULL, H5P_DEFAULT) >= 0;
  return good ? REC_OK
              : BAD_INPUT("cannot read %s to its end; copy or save it again", dataset->label);
}

static void close_array(struct dataset *dataset) {
  if (dataset->handle) {
    fclose(dataset->handle);
  }
  if (dataset->type > 0) {
    H5Tclose(dataset->type);
  }
}

const struct format npy_format = {.open = open_array, .read = read_block, .close = close_array};
