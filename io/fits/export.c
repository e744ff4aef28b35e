/* The main grid is the primary image, with the report in its header; the other datasets are
 * extensions. */
#include "io/export.h"

#include "io/fits/carry.h"
#include "io/fits/coordinates.h"
#include "io/fits/gzip.h"
#include "io/fits/placement.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

struct writer {
  fitsfile *file;
  int status;
  hid_t root; /* of the HDF5 file */
  const struct dataset *origin;
  const struct item *item;
  struct axes grid; /* of one field or component */
};

static int column_type(const struct item *item, int column) {
  return H5Tget_member_class(item->type, (unsigned)column) == H5T_FLOAT ? TDOUBLE : TLONGLONG;
}

static void write_piece(void *context, int64_t first, int64_t count, void *elements) {
  struct writer *writer = context;
  const struct item *item = writer->item;
  const size_t bytes = H5Tget_size(item->type);
  if (item->columns == 0) {
    fits_write_img(writer->file,
                   bytes == 1   ? TBYTE
                   : bytes == 4 ? TFLOAT
                                : TDOUBLE,
                   first + 1, count, elements, &writer->status);
  }
  for (int64_t i = 0; i < count * item->columns; i++) {
    const int column = (int)(i % item->columns);
    fits_write_col(writer->file, column_type(item, column), column + 1,
                   first + 1 + i / item->columns, 1, 1, (double *)elements + i, &writer->status);
  }
}

static void create_table(struct writer *writer, const struct item *item) {
  fits_create_tbl(writer->file, BINARY_TBL, 0, 0, NULL, NULL, NULL, NULL, &writer->status);
  for (int i = 0; i < item->columns; i++) {
    char *name = H5Tget_member_name(item->type, (unsigned)i);
    fits_insert_col(writer->file, i + 1, name, column_type(item, i) == TDOUBLE ? "D" : "K",
                    &writer->status);
    H5free_memory(name);
  }
}

/* The input's axes, of one cell too, so that its coordinates still apply. Those that a slice's
 * leading indices remove are the header's last, whose coordinates need no axis. A first axis of
 * components has none left. */
static struct axes axes_of_origin(const struct dataset *origin, bool keeps_all) {
  const struct axes taken = dataset_taken(origin);
  struct axes axes = {0};
  for (int i = is_layer_axis(origin, 0); i < taken.ndim; i++) {
    axes.shape[axes.ndim] = taken.shape[i];
    axes.ndim += keeps_all || axes.ndim > 0 || !origin->slice.along[i].is_index;
  }
  return axes;
}

static void create_image(struct writer *writer, const struct item *item) {
  const int extra = item->axes.ndim - writer->grid.ndim;
  const struct axes taken = axes_of_origin(writer->origin, extra > 0);
  const bool follows_origin = item_is_grid(item, &writer->grid) &&
                              writer->origin->format == &fits_format &&
                              without_singletons(&taken).ndim > 1;
  const struct axes *axes = follows_origin ? &taken : &item->axes;
  LONGLONG sides[MOST_AXES + 2] = {1};
  int ndim = axes->ndim;
  for (int i = 0; i < ndim; i++) {
    sides[ndim - 1 - i] = axes->shape[i];
  }
  for (int i = extra - 1; follows_origin && i >= 0; i--) {
    sides[ndim++] = item->axes.shape[i];
  }
  const int bits = 8 * (int)H5Tget_size(item->type);
  fits_create_imgll(writer->file, bits == 8 ? BYTE_IMG : -bits, ndim > 0 ? ndim : 1, sides,
                    &writer->status);
  if (follows_origin) {
    carry_coordinates(writer->file, writer->origin, &writer->status);
  }
  const bool has_carried = follows_origin && (taken.ndim != writer->grid.ndim ||
                                              header_text(writer->file, "CTYPE1").text[0] ||
                                              states_step(writer->file, 1));
  if (item_is_grid(item, &writer->grid) && !has_carried) {
    write_placement(writer->file, writer->root, &writer->grid, &writer->status);
  }
}

static herr_t write_attribute(hid_t object, const char *name,
                              __attribute__((unused)) const H5A_info_t *info, void *context) {
  struct writer *writer = context;
  struct phrase key = {"HIERARCH REC "};
  append(key.text, sizeof key.text, "%s", name);
  fits_uppercase(key.text);
  double numbers[3];
  struct phrase text = hdf5_read_text(object, name);
  const int64_t count = text.text[0] ? 0 : hdf5_read_attribute(object, name, numbers, 3);
  const bool is_box = strcmp(name, "box") == 0;
  if (is_box || strcmp(name, "origin") == 0) {
    for (int i = 0; i < count && i < COUNT_OF(numbers); i++) {
      fits_write_key_dbl(
          writer->file, key_for(is_box ? "RECBOX" : "RECORG", i + 1, 0).text, numbers[i], -17,
          is_box ? "side of the box, slowest axis first" : "origin of the grid, slowest axis first",
          &writer->status);
    }
  } else if (text.text[0]) {
    fits_write_key(writer->file, TSTRING, key.text, text.text, NULL, &writer->status);
  } else if (count == 1 && isfinite(numbers[0])) {
    fits_write_key_dbl(writer->file, strcmp(name, "format_version") == 0 ? "RECFORM" : key.text,
                       numbers[0], -17, NULL, &writer->status);
  }
  return 0;
}

/* A bias may have a unit of its own. */
static bool has_bias(const struct output *output) {
  double bias = 1;
  double fitted_bias = 1;
  const hid_t options = H5Gopen2(output->file, "options", H5P_DEFAULT);
  hdf5_read_attribute(options, "bias", &bias, 1);
  H5Gclose(options);
  hdf5_read_attribute(output->file, "bias", &fitted_bias, 1);
  return bias != 1 || fitted_bias != 1;
}

/* A header is ASCII, so a unit with any other sign than these is left out. */
static void write_unit(struct writer *writer, const char *stated) {
  static const char *const spellings[][2] = {
      {"\u00B0", "deg"}, {"\u00B5", "u"}, {"\u03BC", "u"}, {"\u00B2", "2"}, {"\u00B3", "3"}};
  struct phrase unit = {""};
  for (const char *at = stated; *at;) {
    const char own[] = {*at, '\0'};
    const char *spelling = *at >= ' ' && *at <= '~' ? own : NULL;
    for (int i = 0; i < COUNT_OF(spellings); i++) {
      spelling = strncmp(at, spellings[i][0], 2) == 0 ? spellings[i][1] : spelling;
    }
    if (!spelling) {
      return;
    }
    append(unit.text, sizeof unit.text, "%s", spelling);
    at += spelling == own ? 1 : 2;
  }
  fits_write_key_longstr(writer->file, "BUNIT", unit.text, NULL, &writer->status);
}

static void write_item(struct output *output, const struct item *item, void *context) {
  struct writer *writer = context;
  const bool is_main = writer->grid.ndim == 0;
  writer->grid = is_main ? grid_of_leader(output, item) : writer->grid;
  writer->item = item;
  (item->columns > 0 ? create_table : create_image)(writer, item);
  struct phrase name = item->name;
  fits_uppercase(name.text);
  fits_update_key(writer->file, TSTRING, "EXTNAME", name.text, NULL, &writer->status);
  const struct phrase unit = hdf5_read_text(item->id, "units");
  if (unit.text[0] && !(item_is_of_field(item) && has_bias(output))) {
    write_unit(writer, unit.text);
  }
  if (is_main) {
    H5Aiterate2(output->file, H5_INDEX_NAME, H5_ITER_INC, NULL, write_attribute, writer);
  }
  each_piece(output, item, write_piece, writer);
}

/* CFITSIO would hold all of a .gz in memory, so the plain file is written first. */
static rec_status end_gzipped(struct output *output, struct output *plain) {
  static struct output packed;
  const rec_status status = export_begin(output, &packed);
  const char *reason = status ? NULL : gzip_file(plain->temporary, packed.temporary);
  if (reason) {
    output_fail(output, reason);
  }
  output_discard(plain);
  return status ? status : export_end(output, &packed);
}

rec_status export_fits(struct output *output, const char *leader, const struct dataset *origin) {
  static struct output own;
  TRY(export_begin(output, &own));
  unlink(own.temporary); /* CFITSIO creates only new files */
  struct writer writer = {.root = output->file, .origin = origin};
  if (fits_create_diskfile(&writer.file, own.temporary, &writer.status) == 0) {
    each_item(output, leader, write_item, &writer);
    fits_close_file(writer.file, &writer.status);
  }
  if (writer.status) {
    char reason[FLEN_STATUS];
    fits_get_errstatus(writer.status, reason);
    output_fail(output, reason);
  }
  const bool compresses = !output_status(output) && has_ending(output->name, ".gz");
  return compresses ? end_gzipped(output, &own) : export_end(output, &own);
}
