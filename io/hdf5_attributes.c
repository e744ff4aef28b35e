#include "io/hdf5_attributes.h"

#include <string.h>

static hid_t open_owner(const struct dataset *dataset, const char *group) {
  return H5Oopen(dataset->file, group ? group : dataset->location.dataset, H5P_DEFAULT);
}

int64_t hdf5_numbers(const struct dataset *dataset, const char *group, const char *name,
                     double *numbers, int most) {
  const hid_t owner = open_owner(dataset, group);
  const int64_t count = hdf5_read_attribute(owner, name, numbers, most);
  H5Oclose(owner);
  return count;
}

struct phrase hdf5_text(const struct dataset *dataset, const char *group, const char *name) {
  const hid_t owner = open_owner(dataset, group);
  const struct phrase text = hdf5_read_text(owner, name);
  H5Oclose(owner);
  return text;
}

/* The attribute holds a list of references for each axis. */
static void find_scale(const struct dataset *dataset, int axis, char *path, size_t size) {
  const hid_t attribute = H5Aopen(dataset->id, "DIMENSION_LIST", H5P_DEFAULT);
  const hid_t space = H5Aget_space(attribute);
  const hid_t type = H5Tvlen_create(H5T_STD_REF_OBJ);
  hvl_t scales[MOST_AXES];
  if (H5Sget_simple_extent_npoints(space) == dataset->stored.ndim &&
      H5Aread(attribute, type, scales) >= 0) {
    if (scales[axis].len > 0) {
      H5Rget_name(dataset->id, H5R_OBJECT, scales[axis].p, path, size);
    }
    H5Dvlen_reclaim(type, space, H5P_DEFAULT, scales);
  }
  H5Tclose(type);
  H5Sclose(space);
  H5Aclose(attribute);
}

struct phrase hdf5_name_axis(const struct dataset *dataset, int axis, struct location *coordinate) {
  struct phrase name = {""};
  char path[PATH_BYTES] = "";
  find_scale(dataset, axis, path, sizeof path);
  if (path[0] == '/') {
    location_set(coordinate, dataset->location.file, strlen(dataset->location.file), path);
    append(name.text, sizeof name.text, "%s", strrchr(path, '/') + 1);
  }
  return name;
}
