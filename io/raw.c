/* Numbers with no description: plain, padded for an in-place FFT as by 21cmFAST, or in the records
 * of Fortran's unformatted files, with or without C2Ray's header of the shape. */
#include "io/dataset.h"

#include "base/grid.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MARKER_BYTES = sizeof(int32_t) };

struct raw {
  FILE *file;
  int64_t file_bytes;
  char order;                    /* of the integers in markers and a header; 0 if there are none */
  struct axes header;            /* the shape that it states, if any */
  int64_t start, bytes;          /* of the numbers, not counting markers among them */
  int64_t records, record_bytes; /* all but the last are of that length */
  bool is_one_record;            /* though it may be in parts, as one of over 2 GiB is */
  int64_t row_cells;             /* with any padding */
};

/* 0 beyond the end. */
static int64_t integer_at(const struct raw *raw, int64_t place) {
  uint32_t bits = 0;
  if (fseeko(raw->file, place, SEEK_SET) != 0 || fread(&bits, sizeof bits, 1, raw->file) != 1) {
    return 0;
  }
  return (int32_t)(raw->order == '>' ? be32toh(bits) : le32toh(bits));
}

/* A record's length stands before and after it, negated where it goes on in another. 0 if none. */
static int64_t record_at(const struct raw *raw, int64_t place) {
  const int64_t length = llabs(integer_at(raw, place));
  return llabs(integer_at(raw, place + MARKER_BYTES + length)) == length ? length : 0;
}

static bool read_header(struct raw *raw, int64_t place, int ndim) {
  bool is_shape = true;
  raw->header.ndim = ndim;
  for (int i = 0; i < ndim; i++) {
    raw->header.shape[i] = integer_at(raw, place + (int64_t)i * MARKER_BYTES);
    is_shape = is_shape && raw->header.shape[i] > 0;
  }
  return is_shape;
}

static bool find_records(struct raw *raw) {
  const int64_t first = record_at(raw, 0);
  const bool has_header = first == INT64_C(2) * MARKER_BYTES || first == INT64_C(3) * MARKER_BYTES;
  if (has_header && !read_header(raw, MARKER_BYTES, (int)(first / MARKER_BYTES))) {
    return false;
  }
  int64_t place = has_header ? MARKER_BYTES + first + MARKER_BYTES : 0;
  raw->start = place + MARKER_BYTES;
  raw->record_bytes = record_at(raw, place);
  raw->is_one_record = true;
  for (int64_t length = raw->record_bytes;
       length > 0 && length == raw->record_bytes && place < raw->file_bytes; raw->records++) {
    const bool goes_on = integer_at(raw, place) < 0;
    length = record_at(raw, place);
    raw->bytes += length;
    place += length > 0 && length <= raw->record_bytes ? MARKER_BYTES + length + MARKER_BYTES : 0;
    raw->is_one_record = raw->is_one_record && (goes_on || place == raw->file_bytes);
  }
  return raw->records > 0 && place == raw->file_bytes;
}

/* How many bytes each of so many cells would have; 0 unless a type has that many. */
static int bytes_of_each(int64_t bytes, int64_t cells) {
  const int64_t each = bytes % cells == 0 ? bytes / cells : 0;
  return each == 1 || each == 2 || each == 4 || each == 8 ? (int)each : 0;
}

static bool find_bare_header(struct raw *raw) {
  raw->start = INT64_C(3) * MARKER_BYTES;
  raw->bytes = raw->file_bytes - raw->start;
  return read_header(raw, 0, 3) && bytes_of_each(raw->bytes, count_cells(&raw->header)) > 0;
}

/* A file of just the size that the user describes is plain, whatever its numbers look like. */
static void find_structure(struct raw *raw, const struct dataset *dataset) {
  const bool is_plain =
      dataset->raw.dtype && dataset->raw.axes.ndim > 0 &&
      bytes_of_each(raw->file_bytes, count_cells(&dataset->raw.axes)) == dataset->element.bytes;
  for (int attempt = 0; attempt < 4 && !is_plain; attempt++) {
    struct raw found = {raw->file, raw->file_bytes, .order = "<>"[attempt % 2]};
    if ((attempt < 2 ? find_records : find_bare_header)(&found)) {
      *raw = found;
      return;
    }
  }
  raw->bytes = raw->file_bytes;
}

static rec_status take_axes(struct dataset *dataset, const struct raw *raw) {
  const struct raw_layout *given = &dataset->raw;
  const struct axes *axes = raw->header.ndim > 0 ? &raw->header : &given->axes;
  if (axes->ndim == 0) {
    return raw->records > 0
               ? BAD_INPUT("%s holds Fortran records, with no shape; give --shape and --dtype",
                           dataset->label)
               : BAD_INPUT("%s is not an HDF5, netCDF, NumPy or FITS file; save the grid as one, "
                           "or if it holds raw numbers, give --shape and --dtype",
                           dataset->label);
  }
  const struct phrase shape = integers_text(axes->shape, axes->ndim, "x");
  if (given->axes.ndim > 0 && !same_but_for_singletons(axes, &given->axes)) {
    return BAD_INPUT("%s has a header that states the shape (%s), and not (%s); correct or remove "
                     "--shape",
                     dataset->label, shape.text,
                     integers_text(given->axes.shape, given->axes.ndim, "x").text);
  }
  if (given->order && strcmp(given->order, "C") != 0 && strcmp(given->order, "F") != 0) {
    return BAD_INPUT("--order cannot be '%s'; give C or F", given->order);
  }
  if (!given->order && raw->header.ndim > 0 && raw->records == 0) {
    return BAD_INPUT("%s has a header of its shape (%s) and no record markers, which leaves the "
                     "order of its cells open; give --dtype, and --order F if Fortran wrote it (as "
                     "C2Ray's densities), or else --order C",
                     dataset->label, shape.text);
  }
  dataset->is_transposed = given->order ? *given->order == 'F' : raw->records > 0;
  dataset->stored = dataset->is_transposed ? reversed_axes(axes) : *axes;
  return REC_OK;
}

/* Several records are one array only if each is a plane or a row of it. */
static bool holds_one_array(const struct dataset *dataset, const struct raw *raw) {
  const struct axes *axes = &dataset->stored;
  return raw->records == 0 || raw->is_one_record || raw->records == axes->shape[0] ||
         raw->records == count_cells(axes) / axes->shape[axes->ndim - 1];
}

static rec_status take_rows(struct dataset *dataset, struct raw *raw) {
  const char *kind = raw->records > 0 ? "numbers in Fortran records" : "raw numbers";
  struct axes padded = dataset->stored;
  int64_t *row = &padded.shape[padded.ndim - 1];
  int each = bytes_of_each(raw->bytes, count_cells(&padded));
  raw->row_cells = *row;
  *row = 2 * (*row / 2 + 1);
  const int if_padded = raw->order ? 0 : bytes_of_each(raw->bytes, count_cells(&padded));
  if (if_padded > 0 && (each == 0 || if_padded == dataset->element.bytes)) {
    each = if_padded;
    raw->row_cells = *row;
    dataset_add_note(dataset, "its size is that of rows padded for an FFT; the padding is skipped");
  }
  if (!holds_one_array(dataset, raw)) {
    return BAD_INPUT("%s holds %lld Fortran records, which are neither the planes nor the rows of "
                     "one grid; read them with scipy.io.FortranFile, and write one with numpy.save",
                     dataset->label, (long long)raw->records);
  }
  if (each == 0) {
    return BAD_INPUT("%s is not an HDF5, netCDF, NumPy or FITS file, and as %s its %lld bytes suit "
                     "no type for %lld cells; check --shape, and that the file is whole",
                     dataset->label, kind, (long long)raw->bytes,
                     (long long)count_cells(&dataset->stored));
  }
  if (each != dataset->element.bytes) {
    return BAD_INPUT("%s holds %s of %d bytes for this shape%s%s; give their type, such as --dtype "
                     "%c%d or i%d, with > before it if they are big-endian",
                     dataset->label, kind, each, dataset->raw.dtype ? ", and not of --dtype " : "",
                     dataset->raw.dtype ? dataset->raw.dtype : "", each > 2 ? 'f' : 'u', each,
                     each);
  }
  return REC_OK;
}

static rec_status take_byte_order(struct dataset *dataset, const struct raw *raw) {
  struct element *element = &dataset->element;
  if (raw->order && strchr("<>", element->order) && element->order != raw->order) {
    return BAD_INPUT("%s is %s-endian, by the integers at its start; remove the %c from --dtype",
                     dataset->label, raw->order == '>' ? "big" : "little", element->order);
  }
  if (raw->order) {
    element->order = raw->order;
  }
  return REC_OK;
}

static rec_status open_raw(struct dataset *dataset, __attribute__((unused)) enum missing missing) {
  if (dataset->raw.dtype && !element_parse(dataset->raw.dtype, &dataset->element)) {
    return BAD_INPUT("--dtype cannot be '%s'; give a type of real numbers as NumPy names it, such "
                     "as float32, f8, '>f4' or uint8",
                     dataset->raw.dtype);
  }
  struct raw *raw = dataset->handle = calloc(1, sizeof *raw);
  if (!raw) {
    return NO_MEMORY(dataset->label);
  }
  struct stat status;
  if (stat(dataset->location.file, &status) != 0 || !S_ISREG(status.st_mode) ||
      status.st_size == 0 || !(raw->file = fopen(dataset->location.file, "rbe"))) {
    return BAD_INPUT("%s is empty, or a pipe or a device; save the grid in a file", dataset->label);
  }
  raw->file_bytes = status.st_size;
  find_structure(raw, dataset);
  TRY(take_axes(dataset, raw));
  TRY(take_rows(dataset, raw));
  TRY(take_byte_order(dataset, raw));
  return location_names_nothing(&dataset->location);
}

/* From `place` among the numbers, across any markers. */
static bool read_bytes(const struct raw *raw, int64_t place, int64_t count, char *bytes) {
  const int64_t length = raw->records > 0 ? raw->record_bytes : raw->bytes;
  for (int64_t part = 0; count > 0; place += part, bytes += part, count -= part) {
    part = least(count, length - place % length);
    if (fseeko(raw->file, raw->start + place + place / length * 2 * MARKER_BYTES, SEEK_SET) != 0 ||
        fread(bytes, 1, (size_t)part, raw->file) != (size_t)part) {
      return false;
    }
  }
  return true;
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  const struct raw *raw = dataset->handle;
  const int last = dataset->stored.ndim - 1;
  const int64_t row = dataset->stored.shape[last];
  const int64_t size = dataset->element.bytes;
  int64_t first = 0;
  const int64_t cells = flatten_block(&dataset->stored, start, count, &first);
  const int64_t run = raw->row_cells == row ? cells : count[last];
  bool good = true;
  for (int64_t done = 0; done < cells && good; done += run) {
    const int64_t place = (first + done) / row * raw->row_cells + (first + done) % row;
    good = read_bytes(raw, place * size, run * size, (char *)values + done * size);
  }
  return good && element_widen(&dataset->element, cells, values)
             ? REC_OK
             : BAD_INPUT("cannot read %s to its end; copy it again", dataset->label);
}

static void close_raw(struct dataset *dataset) {
  struct raw *raw = dataset->handle;
  if (raw && raw->file) {
    fclose(raw->file);
  }
  free(raw);
}

const struct format raw_format = {.open = open_raw, .read = read_block, .close = close_raw};
