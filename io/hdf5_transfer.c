/* Blocks of doubles to and from HDF5 datasets. */
#include "io/dataset.h"

/* HDF5 converts one element at a time. So the common narrow types pass through this as they are
 * stored, and plain loops convert them. */
static union {
  float floats[REC_BLOCK_CELLS];
  int8_t signed_bytes[REC_BLOCK_CELLS];
  uint8_t bytes[REC_BLOCK_CELLS];
} narrow;

static rec_status transfer(hid_t dataset, const int64_t *start, const int64_t *count, hid_t type,
                           hid_t in_memory, void *read, const void *write) {
  const hid_t in_file = H5Dget_space(dataset);
  if (H5Sget_simple_extent_ndims(in_file) > 0) {
    H5Sselect_hyperslab(in_file, H5S_SELECT_SET, (const hsize_t *)start, NULL,
                        (const hsize_t *)count, NULL);
  }
  const herr_t result =
      read ? H5Dread(dataset, type, in_memory, in_file, hdf5_small_buffers(), read)
           : H5Dwrite(dataset, type, in_memory, in_file, hdf5_small_buffers(), write);
  const rec_status status =
      result < 0 ? FAIL(REC_SYSTEM_FAILURE, "%s", hdf5_reason().text) : REC_OK;
  H5Sclose(in_file);
  return status;
}

rec_status read_selection(hid_t dataset, const int64_t *start, const int64_t *count,
                          hid_t in_memory, struct elements elements) {
  return transfer(dataset, start, count, elements.type, in_memory, elements.room, NULL);
}

enum stored_as { FLOATS, SIGNED_BYTES, BYTES, OTHER };

/* h5py stores booleans as an enumeration. */
static enum stored_as classify(hid_t type) {
  const hid_t base = H5Tget_class(type) == H5T_ENUM ? H5Tget_super(type) : H5Tcopy(type);
  const hid_t known[] = {
      [FLOATS] = H5T_NATIVE_FLOAT, [SIGNED_BYTES] = H5T_NATIVE_INT8, [BYTES] = H5T_NATIVE_UINT8};
  enum stored_as kind = FLOATS;
  while (kind != OTHER && H5Tequal(base, known[kind]) <= 0) {
    kind++;
  }
  H5Tclose(base);
  return kind;
}

static void widen(enum stored_as kind, int64_t cells, double *values) {
  for (int64_t i = 0; i < cells; i++) {
    values[i] = kind == FLOATS  ? (double)narrow.floats[i]
                : kind == BYTES ? (double)narrow.bytes[i]
                                : (double)narrow.signed_bytes[i];
  }
}

rec_status transfer_block(hid_t dataset, const int64_t *start, const int64_t *count, double *read,
                          const double *write) {
  const hid_t in_file = H5Dget_space(dataset);
  const hid_t in_memory =
      H5Screate_simple(H5Sget_simple_extent_ndims(in_file), (const hsize_t *)count, NULL);
  H5Sclose(in_file);
  const int64_t cells = H5Sget_simple_extent_npoints(in_memory);
  const hid_t type = H5Dget_type(dataset);
  const enum stored_as kind = type >= 0 && cells <= REC_BLOCK_CELLS ? classify(type) : OTHER;
  rec_status status = REC_OK;
  if (read && kind != OTHER) {
    status = transfer(dataset, start, count, type, in_memory, &narrow, NULL);
    widen(kind, cells, read);
  } else if (kind == FLOATS) {
    for (int64_t i = 0; i < cells; i++) {
      narrow.floats[i] = (float)write[i];
    }
    status = transfer(dataset, start, count, type, in_memory, NULL, &narrow);
  } else {
    status = transfer(dataset, start, count, H5T_NATIVE_DOUBLE, in_memory, read, write);
  }
  H5Tclose(type);
  H5Sclose(in_memory);
  return status;
}
