/* Sizes follow the grammar of the format: names and values are padded to 4 bytes, and a list starts
 * with a tag and a count. */
#include "io/netcdf/classic.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { TAG_BYTES = 4 };

struct file {
  const struct netcdf_functions *nc;
  int root;
  double count_bytes, offset_bytes;
};

static double padded(double bytes) { return 4 * ceil(bytes / 4); }

static double of_name(const struct file *file, const char *name) {
  return file->count_bytes + padded((double)strlen(name));
}

static double of_type(const struct file *file, nc_type type) {
  size_t bytes = 0;
  file->nc->inq_type(file->root, type, NULL, &bytes);
  return (double)bytes;
}

static double of_attributes(const struct file *file, int id, int count) {
  double bytes = TAG_BYTES + file->count_bytes;
  for (int i = 0; i < count; i++) {
    char name[NC_MAX_NAME + 1] = "";
    nc_type type = NC_NAT;
    size_t length = 0;
    file->nc->inq_attname(file->root, id, i, name);
    file->nc->inq_att(file->root, id, name, &type, &length);
    bytes += of_name(file, name) + TAG_BYTES + file->count_bytes +
             padded(of_type(file, type) * (double)length);
  }
  return bytes;
}

/* The padding of its values is left out, since a lone record variable has none. */
static double of_variable(const struct file *file, int id) {
  char name[NC_MAX_NAME + 1] = "";
  nc_type type = NC_NAT;
  int ndim = 0;
  int dimensions[NC_MAX_VAR_DIMS];
  int attributes = 0;
  file->nc->inq_var(file->root, id, name, &type, &ndim, NULL, &attributes);
  if (ndim > NC_MAX_VAR_DIMS ||
      file->nc->inq_var(file->root, id, NULL, NULL, NULL, dimensions, NULL)) {
    return 0;
  }
  double values = of_type(file, type);
  for (int i = 0; i < ndim; i++) {
    size_t length = 0;
    file->nc->inq_dim(file->root, dimensions[i], NULL, &length);
    values *= (double)length;
  }
  return of_name(file, name) + (ndim + 2) * file->count_bytes +
         of_attributes(file, id, attributes) + TAG_BYTES + file->offset_bytes + values;
}

int64_t least_classic_bytes(const struct netcdf_functions *nc, int root) {
  int format = 0;
  nc->inq_format(root, &format);
  if (format == NC_FORMAT_NETCDF4 || format == NC_FORMAT_NETCDF4_CLASSIC) {
    return 0;
  }
  const struct file file = {nc, root, format == NC_FORMAT_CDF5 ? 8 : 4,
                            format == NC_FORMAT_CLASSIC ? 4 : 8};
  int dimensions = 0;
  int variables = 0;
  int attributes = 0;
  nc->inq(root, &dimensions, &variables, &attributes, NULL);
  /* The magic number and the count of records, and the heads of two lists. */
  double bytes = 3 * (TAG_BYTES + file.count_bytes) + of_attributes(&file, NC_GLOBAL, attributes);
  for (int i = 0; i < dimensions; i++) {
    char name[NC_MAX_NAME + 1] = "";
    nc->inq_dim(root, i, name, NULL);
    bytes += of_name(&file, name) + file.count_bytes;
  }
  for (int i = 0; i < variables; i++) {
    bytes += of_variable(&file, i);
  }
  return (int64_t)fmin(bytes, 0x1p62);
}
