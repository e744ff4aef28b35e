#include "io/tables/hdf5_records.h"

#include "io/hdf5_arrays.h"

#include <string.h>

struct census {
  int tables;
  char name[PATH_BYTES]; /* of the last */
};

static herr_t count_records(hid_t file, const char *name, const H5L_info_t *link, void *context) {
  struct census *census = context;
  const hid_t dataset = link->type == H5L_TYPE_HARD ? H5Dopen2(file, name, H5P_DEFAULT) : -1;
  if (dataset >= 0) {
    if (holds_records(dataset) && strcmp(name, "history") != 0) {
      census->tables++;
      snprintf(census->name, sizeof census->name, "/%s", name);
    }
    H5Dclose(dataset);
  }
  return 0;
}

static rec_status read_member(struct table *table, hid_t dataset, hid_t type, int member,
                              double *column, const char *label) {
  char *name = H5Tget_member_name(type, (unsigned)member);
  const H5T_class_t class = H5Tget_member_class(type, (unsigned)member);
  const bool is_number = class == H5T_FLOAT || class == H5T_INTEGER;
  const hid_t one = H5Tcreate(H5T_COMPOUND, sizeof(double));
  H5Tinsert(one, name, 0, H5T_NATIVE_DOUBLE);
  const rec_status status =
      is_number && H5Dread(dataset, one, H5S_ALL, H5S_ALL, H5P_DEFAULT, column) < 0
          ? BAD_INPUT("cannot read %s: %s; copy or save it again", label, hdf5_reason().text)
          : REC_OK;
  H5Tclose(one);
  table_set_column(table, member, name ? name : "",
                   is_number && !status ? NULL : "text, arrays or complex numbers");
  H5free_memory(name);
  return status;
}

static rec_status read_members(struct table *table, hid_t dataset, const char *label) {
  const hid_t type = H5Dget_type(dataset);
  const hid_t space = H5Dget_space(dataset);
  double *column = NULL;
  rec_status status = table_allocate(table, H5Sget_simple_extent_npoints(space),
                                     H5Tget_nmembers(type), label, &column);
  /* A chunk may be the whole table, which decoding holds twice; and conversion has two buffers. */
  table->reading_bytes += 2 * table->rows * (int64_t)H5Tget_size(type) + (2 << 20);
  for (int member = 0; status == REC_OK && member < table->columns; member++) {
    status = read_member(table, dataset, type, member, column, label);
  }
  H5Sclose(space);
  H5Tclose(type);
  return status;
}

static rec_status read_from(struct table *table, struct dataset *origin, hid_t file) {
  struct location location = origin->location;
  if (location.is_default && H5Lexists(file, location.dataset, H5P_DEFAULT) <= 0) {
    struct census census = {0};
    H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, count_records, &census);
    if (census.tables != 1) {
      return REC_OK;
    }
    memcpy(location.dataset, census.name, sizeof census.name);
  }
  hid_t dataset = H5I_INVALID_HID;
  rec_status status = REC_OK;
  if (hdf5_open_dataset(file, &location, &dataset) == REC_OK) {
    if (holds_records(dataset)) {
      append(origin->label, sizeof origin->label, ":%s", location.dataset);
      status = read_members(table, dataset, origin->label);
    }
    H5Dclose(dataset);
  }
  return status;
}

rec_status table_read_records(struct table *table, struct dataset *origin) {
  FILE *lock = NULL;
  hid_t file = H5I_INVALID_HID;
  rec_status status = hdf5_lock_to_read(origin->location.file, &lock);
  status = status ? status : hdf5_open_file(origin->location.file, &file);
  if (status == REC_OK) {
    status = read_from(table, origin, file);
    H5Fclose(file);
  }
  if (lock) {
    fclose(lock);
  }
  return status;
}
