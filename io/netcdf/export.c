/* A netCDF-4 file with a variable for each dataset, and one for each column of a table. */
#include "io/export.h"
#include "io/netcdf/format.h"
#include "io/netcdf/frame.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { BYTES_TO_WRITE = 4 << 20 };

struct writer {
  struct frame frame;
  const struct dataset *origin;
  const char *box_unit;
  struct axes grid; /* of one field or component */

  /* What is being written: a group or a variable; or the first of a table's. */
  int group, id, columns;
  struct axes axes;
};

static void check(const struct writer *writer, int status) { frame_check(&writer->frame, status); }

static nc_type type_of(hid_t type) {
  const size_t bytes = H5Tget_size(type);
  if (H5Tget_class(type) == H5T_FLOAT) {
    return bytes == sizeof(float) ? NC_FLOAT : NC_DOUBLE;
  }
  return bytes == 1 ? NC_UBYTE : NC_INT64;
}

/* Ours are one string, or a few numbers of 8 bytes. */
static herr_t copy_attribute(hid_t object, const char *name, const H5A_info_t *info,
                             void *context) {
  const struct writer *writer = context;
  const hid_t attribute = H5Aopen(object, name, H5P_DEFAULT);
  const hid_t type = H5Aget_type(attribute);
  union {
    char *text;
    double numbers[16];
  } value = {0};
  output_check(writer->frame.output,
               info->data_size <= sizeof value ? H5Aread(attribute, type, &value) : -1);
  if (H5Tget_class(type) == H5T_STRING) {
    frame_put_text(&writer->frame, writer->group, writer->id, name, value.text ? value.text : "");
    H5free_memory(value.text);
  } else if (info->data_size <= sizeof value) {
    check(writer, nc->put_att(writer->group, writer->id, name, type_of(type),
                              info->data_size / sizeof(double), value.numbers));
  }
  H5Tclose(type);
  H5Aclose(attribute);
  return 0;
}

static void copy_attributes(struct writer *writer, hid_t object, const char *path) {
  output_check(writer->frame.output, H5Aiterate_by_name(object, path, H5_INDEX_NAME, H5_ITER_INC,
                                                        NULL, copy_attribute, writer, H5P_DEFAULT));
}

static void write_piece(void *context, int64_t first, int64_t count, void *elements) {
  const struct writer *writer = context;
  int64_t starts[MOST_AXES] = {0};
  int64_t counts[MOST_AXES] = {0};
  unflatten_block(&writer->axes, first, count, starts, counts);
  check(writer, nc->put_vara(writer->group, writer->id, (const size_t *)starts,
                             (const size_t *)counts, elements));
}

static void write_rows(void *context, int64_t first, int64_t count, void *elements) {
  const struct writer *writer = context;
  enum { ROWS = 1024 };
  for (int64_t i = 0; i < count; i += ROWS) {
    const size_t rows = (size_t)(count - i < ROWS ? count - i : ROWS);
    for (int column = 0; column < writer->columns; column++) {
      int64_t cells[ROWS];
      for (size_t j = 0; j < rows; j++) {
        memcpy(&cells[j], (double *)elements + (i + (int64_t)j) * writer->columns + column,
               sizeof *cells);
      }
      check(writer, nc->put_vara(writer->group, writer->id + column, &(size_t){(size_t)(first + i)},
                                 &rows, cells));
    }
  }
}

static struct phrase joined(const char *name, const char *suffix) {
  struct phrase phrase = {""};
  append(phrase.text, sizeof phrase.text, "%s_%s", name, suffix);
  return phrase;
}

static int define_dimension(struct writer *writer, const char *name, int64_t length) {
  int dimension = 0;
  check(writer, nc->def_dim(writer->group, name, (size_t)length, &dimension));
  writer->axes.shape[writer->axes.ndim++] = length;
  return dimension;
}

static void define_table(struct writer *writer, const struct item *item) {
  const int rows =
      define_dimension(writer, joined(item->name.text, "row").text, item->axes.shape[0]);
  for (int i = 0; i < item->columns; i++) {
    char *name = H5Tget_member_name(item->type, (unsigned)i);
    const hid_t type = H5Tget_member_type(item->type, (unsigned)i);
    check(writer, nc->def_var(writer->group, joined(item->name.text, name).text, type_of(type), 1,
                              &rows, i == 0 ? &writer->id : &(int){0}));
    H5Tclose(type);
    H5free_memory(name);
  }
}

/* Of an axis before the grid's own. Later sets' components go by the ending of their datasets. */
static struct phrase leading_name(const struct item *item, int axis) {
  const char *name = item->name.text;
  const bool is_of_samples = axis == 0 && strcmp(name, "samples") == 0;
  struct phrase phrase = {""};
  append(phrase.text, sizeof phrase.text, "%s%s",
         is_of_samples            ? "sample"
         : item_is_of_field(item) ? "fields"
                                  : "component",
         name + strcspn(name, "_"));
  return phrase;
}

/* Datasets share it, unless the input has taken its name. */
static bool find_leading_dimension(struct writer *writer, const struct item *item, int axis,
                                   int *dimension) {
  const struct phrase name = leading_name(item, axis);
  if (nc->inq_dimid(writer->group, name.text, dimension) != NC_NOERR) {
    *dimension = define_dimension(writer, name.text, item->axes.shape[axis]);
    return true;
  }
  for (int i = 0; i < writer->frame.axes.ndim; i++) {
    if (writer->frame.dimensions[i] == *dimension) {
      return false;
    }
  }
  writer->axes.shape[writer->axes.ndim++] = item->axes.shape[axis];
  return true;
}

/* Results at the same points share their dimensions. */
static int find_point_dimension(struct writer *writer, const struct item *item, int axis) {
  const struct phrase name =
      axis + 1 < item->axes.ndim ? joined(item->rows.text, "component") : item->rows;
  int dimension = 0;
  if (nc->inq_dimid(writer->group, name.text, &dimension) != NC_NOERR) {
    return define_dimension(writer, name.text, item->axes.shape[axis]);
  }
  writer->axes.shape[writer->axes.ndim++] = item->axes.shape[axis];
  return dimension;
}

static void define_array(struct writer *writer, const struct item *item) {
  const struct frame *frame = &writer->frame;
  const bool is_grid = item_is_grid(item, &writer->grid);
  const int own = item->axes.ndim - (is_grid ? writer->grid.ndim : 0);
  int dimensions[2 * MOST_AXES];
  for (int i = 0; i < own; i++) {
    const struct phrase name = joined(item->name.text, i == 0 ? "row" : "column");
    if (item->rows.text[0]) {
      dimensions[i] = find_point_dimension(writer, item, i);
    } else if (!is_grid || !find_leading_dimension(writer, item, i, &dimensions[i])) {
      dimensions[i] = define_dimension(writer, name.text, item->axes.shape[i]);
    }
  }
  for (int i = 0; is_grid && i < frame->axes.ndim && writer->axes.ndim < MOST_AXES; i++) {
    dimensions[writer->axes.ndim] = frame->dimensions[i];
    writer->axes.shape[writer->axes.ndim++] = frame->axes.shape[i];
  }
  check(writer, nc->def_var(writer->group, item->name.text, type_of(item->type), writer->axes.ndim,
                            dimensions, &writer->id));
  copy_attributes(writer, item->id, ".");
  if (is_grid) {
    frame_put_text(frame, writer->group, writer->id, "coordinates", frame->coordinates);
    frame_put_text(frame, writer->group, writer->id, "grid_mapping", frame->grid_mapping);
  }
}

static void write_item(struct output *output, const struct item *item, void *context) {
  struct writer *writer = context;
  if (writer->grid.ndim == 0) {
    writer->grid = grid_of_leader(output, item);
    frame_write(&writer->frame, &writer->grid, writer->origin, writer->box_unit);
  }
  writer->axes.ndim = 0;
  writer->columns = item->columns;
  (item->columns > 0 ? define_table : define_array)(writer, item);
  each_piece(output, item, item->columns > 0 ? write_rows : write_piece, writer);
}

static void write_all(struct writer *writer, const char *leader) {
  struct output *output = writer->frame.output;
  writer->group = writer->frame.root;
  check(writer, nc->set_fill(writer->group, NC_NOFILL, &(int){0}));
  each_item(output, leader, write_item, writer);
  writer->id = NC_GLOBAL;
  copy_attributes(writer, output->file, "/");
  for (int set = 0; H5Lexists(output->file, numbered_name("options", set).text, H5P_DEFAULT) > 0;
       set++) {
    check(writer,
          nc->def_grp(writer->frame.root, numbered_name("options", set).text, &writer->group));
    copy_attributes(writer, output->file, numbered_name("options", set).text);
  }
  check(writer, nc->close(writer->frame.root));
}

rec_status prepare_netcdf_export(const struct dataset *origin, int64_t *bytes) {
  TRY(netcdf_load(bytes));
  *bytes += BYTES_TO_WRITE + frame_bytes(origin);
  return REC_OK;
}

rec_status export_netcdf(struct output *output, const char *leader, const struct dataset *origin,
                         const char *box_unit) {
  static struct output own;
  TRY(export_begin(output, &own));
  struct writer writer = {.frame = {.output = output}, .origin = origin, .box_unit = box_unit};
  const int descriptor = open(own.temporary, O_RDWR | O_CLOEXEC);
  check(&writer, descriptor < 0 ? errno
                                : nc->create(netcdf_local_name(descriptor).text,
                                             NC_CLOBBER | NC_NETCDF4, &writer.frame.root));
  if (output_status(output) == REC_OK) {
    write_all(&writer, leader);
  }
  close(descriptor);
  return export_end(output, &own);
}
