#include "io/netcdf/library.h"

#include "io/modules.h"
#include "io/netcdf/classic.h"
#include "io/netcdf/format.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Measured upper bounds. The first covers a second HDF5, as under MPI. */
enum { LIBRARY_BYTES = 12 << 20, BYTES_PER_FILE = 2 << 20, BYTES_PER_VARIABLE = 48 << 10 };

const struct netcdf_functions *nc;

/* Its datasets share a file, since libnetcdf 4.9 can crash on one that it has open twice. */
static struct shared_file { int users, descriptor, root; } files[16];

rec_status netcdf_load(int64_t *bytes) {
  if (!nc) {
    nc = load_functions("netcdf", "netCDF");
    *bytes += LIBRARY_BYTES;
  }
  return nc ? REC_OK : REC_SYSTEM_FAILURE;
}

struct phrase netcdf_local_name(int descriptor) {
  struct phrase name = {""};
  append(name.text, sizeof name.text, "/proc/self/fd/%d", descriptor);
  return name;
}

static struct shared_file *find_open(const char *path) {
  for (struct shared_file *file = files; file < files + COUNT_OF(files); file++) {
    if (file->users > 0 && is_same_file(path, netcdf_local_name(file->descriptor).text)) {
      return file;
    }
  }
  return NULL;
}

/* h5py may have added what is not netCDF: libnetcdf hides booleans, such as a mask, and follows
 * links and storage into other files. */
static herr_t is_beyond_netcdf(hid_t file, const char *name, const H5L_info_t *link,
                               __attribute__((unused)) void *context) {
  const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(file, name, H5P_DEFAULT) : -1;
  if (dataset < 0) {
    return link->type == H5L_TYPE_EXTERNAL;
  }
  const hid_t type = H5Dget_type(dataset);
  const hid_t creation = H5Dget_create_plist(dataset);
  const bool is_beyond =
      (H5Tget_class(type) == H5T_ENUM && H5Tget_member_index(type, "FALSE") >= 0) ||
      H5Pget_layout(creation) == H5D_VIRTUAL || H5Pget_external_count(creation) > 0;
  H5Pclose(creation);
  H5Tclose(type);
  H5Dclose(dataset);
  return is_beyond;
}

static herr_t lacks_dimensions(hid_t file, const char *name, const H5L_info_t *link,
                               void *with_dimensions) {
  const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(file, name, H5P_DEFAULT) : -1;
  if (dataset < 0) {
    return 0;
  }
  const hid_t space = H5Dget_space(dataset);
  const bool has_dimensions = H5Aexists(dataset, "DIMENSION_LIST") > 0;
  const bool needs_none = H5Sget_simple_extent_ndims(space) == 0 || H5Aexists(dataset, "CLASS") > 0;
  *(int *)with_dimensions += has_dimensions;
  H5Sclose(space);
  H5Dclose(dataset);
  return !has_dimensions && !needs_none;
}

/* Before its version 4.4.1 libnetcdf left no mark. But it has always kept the order of creation,
 * and attached dimension scales to every array. */
static bool is_old_netcdf(hid_t file) {
  const hid_t root = H5Gopen2(file, "/", H5P_DEFAULT);
  const hid_t creation = H5Gget_create_plist(root);
  unsigned order = 0;
  H5Pget_link_creation_order(creation, &order);
  H5Pclose(creation);
  H5Gclose(root);
  int with_dimensions = 0;
  return order != 0 &&
         H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, lacks_dimensions, &with_dimensions) == 0 &&
         with_dimensions > 0;
}

bool is_for_libnetcdf(const char *path) {
  if (find_open(path)) {
    return true;
  }
  const hid_t file = H5Fopen(path, H5F_ACC_RDONLY, H5P_DEFAULT);
  const bool is_marked = H5Aexists(file, "_NCProperties") > 0 || H5Aexists(file, "_nc3_strict") > 0;
  const bool is_netcdf = (is_marked || is_old_netcdf(file)) &&
                         H5Lvisit(file, H5_INDEX_NAME, H5_ITER_NATIVE, is_beyond_netcdf, NULL) == 0;
  H5Fclose(file);
  return is_netcdf;
}

// NOLINTNEXTLINE(misc-no-recursion): groups are a tree
void netcdf_each_variable(int group, const char *path, variable_visitor visit, void *context) {
  int count = 0;
  char own[PATH_BYTES];
  nc->inq(group, NULL, &count, NULL, NULL);
  for (int id = 0; id < count; id++) {
    struct variable variable;
    if (netcdf_describe(group, id, &variable)) {
      snprintf(own, sizeof own, "%s/%s", path, variable.name);
      visit(&variable, own, context);
    }
  }
  count = 0;
  nc->inq_grps(group, &count, NULL);
  int *children = count > 0 ? calloc((size_t)count, sizeof(int)) : NULL;
  for (int i = 0; children && i < count && (i > 0 || !nc->inq_grps(group, NULL, children)); i++) {
    char name[NC_MAX_NAME + 1] = "";
    nc->inq_grpname(children[i], name);
    snprintf(own, sizeof own, "%s/%s", path, name);
    netcdf_each_variable(children[i], own, visit, context);
  }
  free(children);
}

static void add_variable(__attribute__((unused)) const struct variable *variable,
                         __attribute__((unused)) const char *path, void *bytes) {
  *(int64_t *)bytes += BYTES_PER_VARIABLE;
}

static rec_status open_first(struct shared_file *file, const char *path, int64_t *bytes) {
  file->descriptor = open(path, O_RDONLY | O_CLOEXEC);
  const int status = file->descriptor < 0 ? errno
                                          : nc->open(netcdf_local_name(file->descriptor).text,
                                                     NC_NOWRITE, &file->root);
  if (status != NC_NOERR) {
    close(file->descriptor);
    return BAD_INPUT("cannot open %s: %s; check that it is whole, or convert it with nccopy", path,
                     nc->strerror(status));
  }
  file->users = 1;
  const int64_t least_bytes = least_classic_bytes(nc, file->root);
  if (lseek(file->descriptor, 0, SEEK_END) < least_bytes) {
    netcdf_close(file->root);
    return BAD_INPUT("%s is truncated: its variables need %lld bytes; copy or save it again", path,
                     (long long)least_bytes);
  }
  *bytes += BYTES_PER_FILE;
  netcdf_each_variable(file->root, "", add_variable, bytes);
  return REC_OK;
}

rec_status netcdf_open(const char *path, int *root, int64_t *bytes) {
  TRY(netcdf_load(bytes));
  struct shared_file *file = find_open(path);
  if (file) {
    file->users++;
  } else {
    for (file = files; file->users > 0;) {
      if (++file == files + COUNT_OF(files)) {
        return BAD_INPUT("%s is one netCDF file too many; put the grids in fewer", path);
      }
    }
    TRY(open_first(file, path, bytes));
  }
  *root = file->root;
  return REC_OK;
}

void netcdf_close(int root) {
  for (struct shared_file *file = files; file < files + COUNT_OF(files); file++) {
    if (file->users > 0 && file->root == root && --file->users == 0) {
      nc->close(root);
      close(file->descriptor);
    }
  }
}

bool netcdf_find_group(int root, const char *path, int *group) {
  *group = root;
  return !path[strspn(path, "/")] || nc->inq_grp_full_ncid(root, path, group) == NC_NOERR;
}

bool netcdf_describe(int group, int id, struct variable *variable) {
  *variable = (struct variable){.group = group, .id = id};
  struct axes *axes = &variable->axes;
  if (nc->inq_var(group, id, variable->name, &variable->type, &axes->ndim, NULL,
                  &variable->attributes) != NC_NOERR ||
      axes->ndim > MOST_AXES) {
    return false;
  }
  nc->inq_var(group, id, NULL, NULL, NULL, variable->dimensions, NULL);
  nc->inq_type(group, variable->type, NULL, &variable->element_bytes);
  for (int i = 0; i < axes->ndim; i++) {
    size_t length = 0;
    nc->inq_dim(group, variable->dimensions[i], NULL, &length);
    axes->shape[i] = length > INT64_MAX ? INT64_MAX : (int64_t)length;
  }
  return true;
}

bool netcdf_find_variable(int root, const char *path, struct variable *variable) {
  const char *name = strrchr(path, '/') + 1;
  char parent[PATH_BYTES];
  snprintf(parent, sizeof parent, "%.*s", (int)(name - 1 - path), path);
  int group = 0;
  int id = 0;
  return netcdf_find_group(root, parent, &group) && nc->inq_varid(group, name, &id) == NC_NOERR &&
         netcdf_describe(group, id, variable);
}

bool netcdf_find_near(int root, const char *from, const char *name, struct variable *variable,
                      char path[PATH_BYTES]) {
  for (int length = (int)strlen(from); length >= 0; length--) {
    if (from[length] == '/') {
      snprintf(path, PATH_BYTES, "%.*s/%s", length, from, name + (*name == '/'));
      if (netcdf_find_variable(root, path, variable)) {
        return true;
      }
    }
  }
  return false;
}

void netcdf_read_text(int group, int id, const char *name, char *text, size_t size) {
  nc_type type = NC_NAT;
  size_t length = 0;
  char *whole = NULL;
  text[0] = '\0';
  nc->inq_att(group, id, name, &type, &length);
  if (type == NC_STRING && length == 1 &&
      nc->get_att(group, id, name, (void *)&whole) == NC_NOERR) {
    append(text, size, "%s", whole ? whole : "");
    nc->free_string(1, &whole);
  } else if (type == NC_CHAR && (whole = calloc(length + 1, 1))) {
    nc->get_att(group, id, name, whole);
    append(text, size, "%s", whole);
    free(whole);
  }
  for (length = strlen(text); length > 0 && text[length - 1] == ' ';) { /* as Fortran pads it */
    text[--length] = '\0';
  }
}

bool is_numeric(nc_type type) { return type >= NC_BYTE && type <= NC_UINT64 && type != NC_CHAR; }
