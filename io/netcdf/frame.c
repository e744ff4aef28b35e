#include "io/netcdf/frame.h"

#include "io/coordinate.h"
#include "io/netcdf/variable.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_COMPANIONS = 64 };

void frame_check(const struct frame *frame, int status) {
  if (status != NC_NOERR) {
    output_fail(frame->output, nc->strerror(status));
  }
}

void frame_put_text(const struct frame *frame, int group, int id, const char *name,
                    const char *text) {
  frame_check(frame, *text ? nc->put_att(group, id, name, NC_CHAR, strlen(text), text) : NC_NOERR);
}

/* A variable that places the origin's cells: a coordinate, or a projection. */
struct companion {
  struct variable variable;
  struct array_slice slice;
  int origin_axis[MOST_AXES]; /* along which each of its own lies */
  bool is_grid_mapping;
};

struct companions {
  int count;
  struct companion each[MOST_COMPANIONS];
};

static void add_companion(struct companions *all, const struct dataset *origin, const char *name,
                          bool is_grid_mapping) {
  const struct open_variable *handle = origin->handle;
  struct companion found = {.is_grid_mapping = is_grid_mapping};
  const struct variable *variable = &found.variable;
  bool is_new = all->count < MOST_COMPANIONS &&
                netcdf_find_near(handle->root, origin->location.dataset, name, &found.variable,
                                 (char[PATH_BYTES]){""}) &&
                variable->type <= NC_MAX_ATOMIC_TYPE;
  for (int i = 0; i < all->count; i++) {
    is_new = is_new && strcmp(all->each[i].variable.name, variable->name) != 0;
  }
  for (int i = 0; i < variable->axes.ndim && is_new; i++) {
    int axis = origin->stored.ndim - 1;
    while (axis >= 0 && handle->variable.dimensions[axis] != variable->dimensions[i]) {
      axis--;
    }
    is_new = axis >= 0 && !is_layer_axis(origin, axis);
    found.origin_axis[i] = axis;
    found.slice.along[i] = origin->slice.along[is_new ? axis : 0];
  }
  if (is_new) {
    all->each[all->count++] = found;
  }
}

static const struct companions *companions_of(const struct dataset *origin) {
  static struct companions all;
  all.count = 0;
  if (origin->format != &netcdf_format) {
    return &all;
  }
  const struct variable *variable = &((struct open_variable *)origin->handle)->variable;
  char names[1024];
  for (int i = 0; i < origin->stored.ndim; i++) {
    nc->inq_dim(variable->group, variable->dimensions[i], names, NULL);
    add_companion(&all, origin, names, false);
  }
  for (int is_mapping = 0; is_mapping < 2; is_mapping++) {
    netcdf_read_text(variable->group, variable->id, is_mapping ? "grid_mapping" : "coordinates",
                     names, sizeof names);
    for (char *rest = names; rest;) {
      add_companion(&all, origin, strsep(&rest, " :"), is_mapping);
    }
  }
  return &all;
}

/* Each is held whole, beside its part and what decodes it; libnetcdf then keeps up to 16 MiB. */
int64_t frame_bytes(const struct dataset *origin) {
  const struct companions *all = companions_of(origin);
  double most = 0;
  double kept = 0;
  for (int i = 0; i < all->count; i++) {
    const struct variable *variable = &all->each[i].variable;
    const double bytes = (double)count_cells(&variable->axes) * (double)variable->element_bytes;
    most = fmax(most, 4 * bytes);
    kept += fmin(bytes, 16 << 20);
  }
  return (int64_t)fmin(most + kept, 0x1p58);
}

/* Bounds are not copied, and a slice makes some attributes untrue. */
static void copy_attributes(const struct frame *frame, const struct variable *from, int id,
                            bool is_sliced) {
  for (int i = 0; i < from->attributes; i++) {
    char name[NC_MAX_NAME + 1] = "";
    nc_type type = NC_NAT;
    nc->inq_attname(from->group, from->id, i, name);
    nc->inq_att(from->group, from->id, name, &type, NULL);
    const bool is_stale =
        strcmp(name, "bounds") == 0 || strcmp(name, "climatology") == 0 ||
        (strcmp(name, "_FillValue") == 0 && type != from->type) ||
        (is_sliced && (strcmp(name, "GeoTransform") == 0 || strcmp(name, "actual_range") == 0));
    if (!is_stale && type <= NC_MAX_ATOMIC_TYPE) {
      frame_check(frame, nc->copy_att(from->group, from->id, name, frame->root, id));
    }
  }
}

/* In the stored type, which keeps every digit of a time. */
static void copy_values(const struct frame *frame, const struct companion *companion, int id,
                        int64_t cells) {
  const struct variable *from = &companion->variable;
  const size_t size = from->element_bytes;
  char *whole = calloc((size_t)count_cells(&from->axes), size);
  char *part = calloc((size_t)cells, size);
  if (whole && part) {
    frame_check(frame, nc->get_var(from->group, from->id, whole));
    for (int64_t i = 0; i < cells; i++) {
      memcpy(part + (size_t)i * size,
             whole + (size_t)slice_locate(&companion->slice, &from->axes, i) * size, size);
    }
  }
  frame_check(frame, whole && part ? nc->put_var(frame->root, id, part) : NC_ENOMEM);
  if (whole && from->type == NC_STRING) {
    nc->free_string((size_t)count_cells(&from->axes), (char **)whole);
  }
  free(whole);
  free(part);
}

/* `dimension_of` gives the output's for each stored axis of the origin. */
static void copy_companion(struct frame *frame, const struct companion *companion,
                           const int *dimension_of, bool is_sliced) {
  const struct variable *from = &companion->variable;
  int dimensions[MOST_AXES];
  int ndim = 0;
  int64_t cells = 1;
  for (int i = 0; i < from->axes.ndim; i++) {
    dimensions[ndim] = dimension_of[companion->origin_axis[i]];
    ndim += !companion->slice.along[i].is_index;
    cells *= companion->slice.along[i].count;
  }
  int id = 0;
  frame_check(frame, nc->def_var(frame->root, from->name, from->type, ndim, dimensions, &id));
  copy_attributes(frame, from, id, is_sliced);
  copy_values(frame, companion, id, cells);
  if (!companion->is_grid_mapping && nc->inq_dimid(frame->root, from->name, &id) != NC_NOERR) {
    append(frame->coordinates, sizeof frame->coordinates, "%s%s", frame->coordinates[0] ? " " : "",
           from->name);
  }
}

static int add_dimension(struct frame *frame, const char *name, int64_t length) {
  int *dimension = &frame->dimensions[frame->axes.ndim];
  frame->axes.shape[frame->axes.ndim++] = length;
  frame_check(frame, nc->def_dim(frame->root, name, (size_t)length, dimension));
  return *dimension;
}

/* Along the dimension that was added last. It frees the values. */
static void put_coordinate(const struct frame *frame, struct coordinate *coordinate) {
  int id = 0;
  frame_check(frame, nc->def_var(frame->root, coordinate->dimension.text, NC_DOUBLE, 1,
                                 &frame->dimensions[frame->axes.ndim - 1], &id));
  frame_put_text(frame, frame->root, id, "units", coordinate->unit.text);
  frame_check(frame,
              coordinate->values ? nc->put_var(frame->root, id, coordinate->values) : NC_ENOMEM);
  free(coordinate->values);
}

static struct phrase name_of(const struct dataset *origin, int axis) {
  static struct location unused;
  return origin->format->name_axis(origin, axis, &unused);
}

static bool can_follow(const struct dataset *origin, const struct axes *grid) {
  const struct axes taken = dataset_taken(origin);
  bool can = origin->format && origin->format->name_axis && !origin->is_transposed &&
             same_but_for_singletons(&taken, grid);
  for (int i = 0; i < taken.ndim && can; i++) {
    can = name_of(origin, i).text[0];
    for (int j = 0; j < i; j++) {
      can = can && strcmp(name_of(origin, i).text, name_of(origin, j).text) != 0;
    }
  }
  return can;
}

static void follow_origin(struct frame *frame, const struct dataset *origin) {
  int dimension_of[MOST_AXES] = {0};
  for (int i = 0; i < origin->stored.ndim; i++) {
    if (origin->slice.along[i].is_index) {
      continue;
    }
    dimension_of[i] = add_dimension(frame, name_of(origin, i).text, origin->slice.along[i].count);
    struct coordinate scale = {0};
    if (origin->format != &netcdf_format && coordinate_read(&scale, origin, i) != REC_OK) {
      output_fail(frame->output, rec_error());
    }
    if (scale.values) {
      put_coordinate(frame, &scale);
    }
  }
  const struct companions *all = companions_of(origin);
  for (int i = 0; i < all->count; i++) {
    copy_companion(frame, &all->each[i], dimension_of, origin->is_sliced);
  }
  if (all->count > 0) {
    const struct variable *variable = &((struct open_variable *)origin->handle)->variable;
    netcdf_read_text(variable->group, variable->id, "grid_mapping", frame->grid_mapping,
                     sizeof frame->grid_mapping);
  }
}

/* The centres of the cells, from the origin, or else from a corner of the box. */
static void span_box(struct frame *frame, const struct axes *grid, const char *unit) {
  double box[3] = {0};
  double corner[3] = {0};
  hdf5_read_attribute(frame->output->file, "origin", corner, COUNT_OF(corner));
  hdf5_read_attribute(frame->output->file, "box", box, COUNT_OF(box));
  for (int i = 0; i < grid->ndim && i < COUNT_OF(box); i++) {
    const int64_t count = grid->shape[i];
    struct coordinate centres = {.dimension = {{(char)('x' + grid->ndim - 1 - i)}},
                                 .values = malloc(sizeof(double) * (size_t)count)};
    append(centres.unit.text, sizeof centres.unit.text, "%s", unit);
    for (int64_t j = 0; j < count && centres.values; j++) {
      centres.values[j] = corner[i] + ((double)j + 0.5) * box[i] / (double)count;
    }
    add_dimension(frame, centres.dimension.text, count);
    put_coordinate(frame, &centres);
  }
}

void frame_write(struct frame *frame, const struct axes *grid, const struct dataset *origin,
                 const char *box_unit) {
  if (can_follow(origin, grid)) {
    follow_origin(frame, origin);
  } else {
    span_box(frame, grid, box_unit);
  }
}
