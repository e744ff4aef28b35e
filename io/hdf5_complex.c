#include "io/hdf5_complex.h"

#include "io/complex.h"
#include "io/hdf5_chunks.h"

#include <string.h>

/* Of the real part and the imaginary one; or NULL. */
static const char *const *names_of_parts(hid_t type) {
  static const char *const spellings[][2] = {{"r", "i"}, {"real", "imag"}};
  for (int i = 0; i < COUNT_OF(spellings); i++) {
    if (H5Tget_member_index(type, spellings[i][0]) >= 0 &&
        H5Tget_member_index(type, spellings[i][1]) >= 0) {
      return spellings[i];
    }
  }
  return NULL;
}

int hdf5_complex_part_bytes(hid_t type) {
  const bool is_complex = H5Tget_class(type) == H5T_COMPOUND && H5Tget_nmembers(type) == 2 &&
                          names_of_parts(type) && H5Tget_member_class(type, 0) == H5T_FLOAT &&
                          H5Tget_member_class(type, 1) == H5T_FLOAT;
  const size_t bytes = H5Tget_size(type) <= 2 * sizeof(float) ? sizeof(float) : sizeof(double);
  return is_complex ? (int)bytes : 0;
}

/* It is the stored type as a rule, so that HDF5 need not convert each record. */
static hid_t type_in_memory(const struct dataset *dataset) {
  const size_t bytes = (size_t)dataset->element.bytes;
  const hid_t stored = H5Dget_type(dataset->id);
  const char *const *names = names_of_parts(stored);
  const hid_t pair = H5Tcreate(H5T_COMPOUND, 2 * bytes);
  for (size_t i = 0; names && i < 2; i++) {
    H5Tinsert(pair, names[i], i * bytes,
              bytes == sizeof(float) ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE);
  }
  H5Tclose(stored);
  return pair;
}

rec_status hdf5_read_complex(struct dataset *dataset, const int64_t *start, const int64_t *count,
                             double *values) {
  enum { BYTE_OF_NAN = 0xff };
  const int64_t cells = flatten_block(&dataset->stored, start, count, &(int64_t){0});
  const struct elements pairs = {room_for_stored_cells(dataset, values), type_in_memory(dataset)};
  rec_status status = REC_OK;
  if (dataset->chunks.all > 0) {
    memset(pairs.room, BYTE_OF_NAN, (size_t)(cells * stored_cell_bytes(dataset)));
    status = chunks_read_written(dataset, start, count, pairs);
  } else {
    const hid_t in_memory = H5Screate_simple(dataset->stored.ndim, (const hsize_t *)count, NULL);
    status = read_selection(dataset->id, start, count, in_memory, pairs);
    H5Sclose(in_memory);
  }
  H5Tclose(pairs.type);
  TRY(status);
  return widen_stored_cells(dataset, cells, values) ? REC_OK : NO_MEMORY(dataset->label);
}
