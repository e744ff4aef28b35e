#include "io/hdf5_arrays.h"

enum { BYTES_PER_FILE = 3 << 19 }; /* a measured upper bound on what HDF5 keeps for an open one */

bool holds_records(hid_t dataset) {
  const hid_t type = H5Dget_type(dataset);
  const bool is_compound = H5Tget_class(type) == H5T_COMPOUND;
  const bool is_complex =
      is_compound && H5Tget_nmembers(type) == 2 &&
      (H5Tget_member_index(type, "i") == 1 || H5Tget_member_index(type, "imag") == 1);
  H5Tclose(type);
  return is_compound && !is_complex;
}

struct visit {
  array_visitor visitor;
  void *context;
};

static herr_t visit_link(hid_t file, const char *name, const H5L_info_t *link, void *context) {
  const struct visit *visit = context;
  const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(file, name, H5P_DEFAULT) : -1;
  if (dataset < 0) {
    return 0;
  }
  char path[PATH_BYTES];
  snprintf(path, sizeof path, "/%s", name);
  const hid_t type = H5Dget_type(dataset);
  const hid_t space = H5Dget_space(dataset);
  struct listed_array array = {.path = path};
  array.axes.ndim = H5Sget_simple_extent_dims(space, (hsize_t *)array.axes.shape, NULL);
  array.content = is_number_class(H5Tget_class(type)) ? OF_NUMBERS
                  : holds_records(dataset)            ? OF_RECORDS
                                                      : OF_OTHER_THINGS;
  H5Sclose(space);
  H5Tclose(type);
  H5Dclose(dataset);
  visit->visitor(&array, visit->context);
  return 0;
}

rec_status hdf5_list_arrays(const char *path, array_visitor visit, void *context, int64_t *bytes) {
  *bytes += BYTES_PER_FILE;
  FILE *lock = NULL;
  hid_t file = H5I_INVALID_HID;
  rec_status status = hdf5_lock_to_read(path, &lock);
  status = status ? status : hdf5_open_file(path, &file);
  if (status == REC_OK) {
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, visit_link, &(struct visit){visit, context});
    H5Fclose(file);
  }
  if (lock) {
    fclose(lock);
  }
  return status;
}
