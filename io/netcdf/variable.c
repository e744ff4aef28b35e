#include "io/netcdf/variable.h"

#include "io/chunk_cache.h"
#include "io/conventions.h"
#include "io/listing.h"

#include <stdlib.h>
#include <string.h>

/* What a cell holds until it is written, unless _FillValue says otherwise. */
static const struct stored_type {
  char kind;
  union {
    int8_t i1;
    int16_t i2;
    int32_t i4;
    int64_t i8;
    uint8_t u1;
    uint16_t u2;
    uint32_t u4;
    uint64_t u8;
    float f4;
    double f8;
  } fill;
} types[] = {
    [NC_BYTE] = {'i', {.i1 = NC_FILL_BYTE}},   [NC_SHORT] = {'i', {.i2 = NC_FILL_SHORT}},
    [NC_INT] = {'i', {.i4 = NC_FILL_INT}},     [NC_INT64] = {'i', {.i8 = NC_FILL_INT64}},
    [NC_UBYTE] = {'u', {.u1 = NC_FILL_UBYTE}}, [NC_USHORT] = {'u', {.u2 = NC_FILL_USHORT}},
    [NC_UINT] = {'u', {.u4 = NC_FILL_UINT}},   [NC_UINT64] = {'u', {.u8 = NC_FILL_UINT64}},
    [NC_FLOAT] = {'f', {.f4 = NC_FILL_FLOAT}}, [NC_DOUBLE] = {'f', {.f8 = NC_FILL_DOUBLE}}};

/* An enumeration holds the integers behind it. */
static nc_type plain_type(int group, nc_type type) {
  nc_type base = NC_NAT;
  int class = 0;
  return type > NC_MAX_ATOMIC_TYPE &&
                 nc->inq_user_type(group, type, NULL, NULL, &base, NULL, &class) == NC_NOERR &&
                 class == NC_ENUM
             ? base
             : type;
}

static void list_variable(const struct variable *variable, const char *path, void *listing) {
  if (!is_numeric(plain_type(variable->group, variable->type))) {
    listing_pass_over(listing, variable->name);
  }
  listing_add(listing, path, &variable->axes);
  for (int i = 0; listing_attribute(listing, i); i++) {
    char names[1024];
    netcdf_read_text(variable->group, variable->id, listing_attribute(listing, i), names,
                     sizeof names);
    listing_pass_over(listing, names);
  }
}

/* One that is named for its own dimension, as a model's levels `sigma` are. */
static bool is_coordinate(const struct variable *variable) {
  int dimension = -1;
  nc->inq_dimid(variable->group, variable->name, &dimension);
  return variable->axes.ndim == 1 && variable->dimensions[0] == dimension;
}

static rec_status find_or_choose(struct open_variable *handle, struct location *location) {
  if (netcdf_find_variable(handle->root, location->dataset, &handle->variable) &&
      !(location->is_default && is_coordinate(&handle->variable))) {
    return REC_OK;
  }
  static struct listing listing;
  listing = (struct listing){.location = location};
  netcdf_each_variable(handle->root, "", list_variable, &listing);
  char names[1024];
  netcdf_read_text(handle->root, NC_GLOBAL, "coordinates", names,
                   sizeof names); /* as xarray does */
  listing_pass_over(&listing, names);
  TRY(listing_choose(&listing));
  return netcdf_find_variable(handle->root, location->dataset, &handle->variable)
             ? REC_OK
             : BAD_INPUT("%s has a variable whose path is too long; rename it", location->file);
}

static bool has_own_fill(const struct variable *variable) {
  return nc->inq_att(variable->group, variable->id, "_FillValue", NULL, NULL) == NC_NOERR;
}

/* netCDF takes no default fill of a byte for a gap, since bytes have so few values. */
static void add_default_fill(struct dataset *dataset, struct open_variable *handle) {
  const struct variable *variable = &handle->variable;
  int has_no_fill = 0;
  nc->inq_var_fill(variable->group, variable->id, &has_no_fill, NULL);
  handle->has_no_fill = has_no_fill;
  double fill = types[variable->type].fill.f8;
  dataset->gaps.is_fill_a_value = dataset->element.bytes == 1;
  if (!has_own_fill(variable) && element_widen(&dataset->element, 1, &fill)) {
    gaps_add_marker(&dataset->gaps, fill, NULL);
  }
}

static rec_status open_variable(struct dataset *dataset, enum missing missing) {
  struct open_variable *handle = dataset->handle = calloc(1, sizeof *handle);
  if (!handle) {
    return NO_MEMORY(dataset->label);
  }
  TRY(hdf5_lock_to_read(dataset->location.file, &dataset->lock));
  TRY(netcdf_open(dataset->location.file, &handle->root, &dataset->reading_bytes));
  handle->is_open = true;
  TRY(find_or_choose(handle, &dataset->location));
  append(dataset->label, sizeof dataset->label, ":%s", dataset->location.dataset);
  struct variable *variable = &handle->variable;
  variable->type = plain_type(variable->group, variable->type);
  if (!is_numeric(variable->type)) {
    return BAD_INPUT("%s holds %s; save it as real numbers", dataset->label,
                     variable->type > NC_MAX_ATOMIC_TYPE ? "complex numbers or records" : "text");
  }
  dataset->stored = variable->axes;
  dataset->element =
      (struct element){'=', types[variable->type].kind, (int)variable->element_bytes};
  TRY(conventions_read(dataset, missing));
  add_default_fill(dataset, handle);
  return REC_OK;
}

static rec_status size_cache(struct dataset *dataset) {
  const struct variable *variable = &((struct open_variable *)dataset->handle)->variable;
  int storage = NC_CONTIGUOUS;
  size_t sides[MOST_AXES] = {0};
  nc->inq_var_chunking(variable->group, variable->id, &storage, sides);
  if (storage != NC_CHUNKED) {
    return REC_OK;
  }
  int64_t chunk[MOST_AXES];
  for (int i = 0; i < variable->axes.ndim; i++) {
    chunk[i] = (int64_t)sides[i];
  }
  const struct chunk_cache cache = plan_chunk_cache(dataset, chunk, true);
  return nc->set_var_chunk_cache(variable->group, variable->id, cache.bytes, cache.slots, 0)
             ? NO_MEMORY(dataset->label)
             : REC_OK;
}

static void prefill(const struct variable *variable, size_t cells, char *elements) {
  double fill = types[variable->type].fill.f8;
  nc_type type = NC_NAT;
  size_t length = 0;
  nc->inq_att(variable->group, variable->id, "_FillValue", &type, &length);
  if (type == variable->type && length == 1) {
    nc->get_att(variable->group, variable->id, "_FillValue", &fill);
  }
  for (size_t i = 0; i < cells; i++) {
    memcpy(elements + i * variable->element_bytes, &fill, variable->element_bytes);
  }
}

static rec_status read_block(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  const struct open_variable *handle = dataset->handle;
  const struct variable *variable = &handle->variable;
  const int64_t cells = flatten_block(&dataset->stored, start, count, &(int64_t){0});
  if (handle->has_no_fill) {
    prefill(variable, (size_t)cells, (char *)values);
  }
  const int status = nc->get_vara(variable->group, variable->id, (const size_t *)start,
                                  (const size_t *)count, values);
  if (status == NC_ENOFILTER) {
    return BAD_INPUT("%s is compressed by a filter that this libnetcdf lacks; save it with zlib or "
                     "uncompressed",
                     dataset->label);
  }
  return status == NC_NOERR && element_widen(&dataset->element, cells, values)
             ? REC_OK
             : BAD_INPUT("cannot read %s: %s; the file is damaged, so copy or save it again",
                         dataset->label, nc->strerror(status));
}

static void close_variable(struct dataset *dataset) {
  struct open_variable *handle = dataset->handle;
  if (handle && handle->is_open) {
    netcdf_close(handle->root);
  }
  if (dataset->lock) {
    fclose(dataset->lock);
  }
  free(handle);
}

struct name_search {
  const char *name;
  bool is_found;
};

static void search_coordinates(struct name_search *search, int group, int id) {
  char names[1024];
  netcdf_read_text(group, id, "coordinates", names, sizeof names);
  for (char *rest = names; rest;) {
    search->is_found |= strcmp(strsep(&rest, " "), search->name) == 0;
  }
}

static void search_variable(const struct variable *variable,
                            __attribute__((unused)) const char *path, void *search) {
  search_coordinates(search, variable->group, variable->id);
}

/* No coordinate is an input: neither a dimension's own, nor one that anything lists. */
static bool holds(const void *root, const char *path) {
  struct variable variable;
  if (!netcdf_find_variable(*(const int *)root, path, &variable) || is_coordinate(&variable)) {
    return false;
  }
  struct name_search search = {variable.name, false};
  search_coordinates(&search, *(const int *)root, NC_GLOBAL);
  netcdf_each_variable(*(const int *)root, "", search_variable, &search);
  return !search.is_found;
}

static bool find_beside(const struct dataset *dataset, const char *name,
                        struct location *location) {
  const struct open_variable *handle = dataset->handle;
  return location_find_beside(location, &dataset->location, name, holds, &handle->root);
}

static bool find_owner(const struct dataset *dataset, const char *path, int *group, int *id) {
  const struct open_variable *handle = dataset->handle;
  *group = handle->variable.group;
  *id = path ? NC_GLOBAL : handle->variable.id;
  return !path || netcdf_find_group(handle->root, path, group);
}

static int64_t read_numbers(const struct dataset *dataset, const char *path, const char *name,
                            double *numbers, int most) {
  int group = 0;
  int id = 0;
  nc_type type = NC_NAT;
  size_t count = 0;
  if (!find_owner(dataset, path, &group, &id) || nc->inq_att(group, id, name, &type, &count)) {
    return 0;
  }
  type = plain_type(group, type);
  if (!is_numeric(type) || count > (size_t)most) {
    return is_numeric(type) ? (int64_t)count : -1;
  }
  size_t bytes = 0;
  nc->inq_type(group, type, NULL, &bytes);
  return nc->get_att(group, id, name, numbers) == NC_NOERR &&
                 element_widen(&(struct element){'=', types[type].kind, (int)bytes}, (int64_t)count,
                               numbers)
             ? (int64_t)count
             : -1;
}

static struct phrase read_text(const struct dataset *dataset, const char *path, const char *name) {
  struct phrase text = {""};
  int group = 0;
  int id = 0;
  if (find_owner(dataset, path, &group, &id)) {
    netcdf_read_text(group, id, name, text.text, sizeof text.text);
  }
  return text;
}

static bool find_along(const struct dataset *dataset, int axis, const char *name,
                       struct location *coordinate) {
  const struct open_variable *handle = dataset->handle;
  struct variable found;
  char path[PATH_BYTES];
  if (!netcdf_find_near(handle->root, dataset->location.dataset, name, &found, path) ||
      found.axes.ndim != 1 || found.dimensions[0] != handle->variable.dimensions[axis]) {
    return false;
  }
  location_set(coordinate, dataset->location.file, strlen(dataset->location.file), path);
  return true;
}

/* The coordinate has the dimension's name, or is the only one along it that the variable lists. */
static struct phrase name_axis(const struct dataset *dataset, int axis,
                               struct location *coordinate) {
  const struct variable *variable = &((struct open_variable *)dataset->handle)->variable;
  char dimension[NC_MAX_NAME + 1] = "";
  nc->inq_dim(variable->group, variable->dimensions[axis], dimension, NULL);
  if (!find_along(dataset, axis, dimension, coordinate)) {
    char names[1024];
    netcdf_read_text(variable->group, variable->id, "coordinates", names, sizeof names);
    int count = 0;
    for (char *rest = names; rest;) {
      count += find_along(dataset, axis, strsep(&rest, " "), coordinate);
    }
    if (count != 1) {
      coordinate->file[0] = '\0';
    }
  }
  struct phrase name = {""};
  append(name.text, sizeof name.text, "%s", dimension);
  return name;
}

struct visit {
  array_visitor visitor;
  void *context;
};

static void visit_variable(const struct variable *variable, const char *path, void *context) {
  const struct visit *visit = context;
  const bool has_numbers = is_numeric(plain_type(variable->group, variable->type));
  visit->visitor(
      &(struct listed_array){path, variable->axes, has_numbers ? OF_NUMBERS : OF_OTHER_THINGS},
      visit->context);
}

static rec_status list_variables(const char *file, array_visitor visit, void *context,
                                 int64_t *bytes) {
  int root = 0;
  TRY(netcdf_load(bytes));
  TRY(netcdf_open(file, &root, &(int64_t){0}));
  netcdf_each_variable(root, "", visit_variable, &(struct visit){visit, context});
  netcdf_close(root);
  return REC_OK;
}

const struct format netcdf_format = {.open = open_variable,
                                     .read = read_block,
                                     .close = close_variable,
                                     .prepare = size_cache,
                                     .find_beside = find_beside,
                                     .numbers = read_numbers,
                                     .text = read_text,
                                     .name_axis = name_axis,
                                     .list = list_variables};
