#include "io/history.h"

enum { ROWS_IN_A_CHUNK = 128 };

/* Seconds are left out, so that a run's datasets are the same every time. */
static hid_t row_type(void) {
  const hid_t type = H5Tcreate(H5T_COMPOUND, sizeof(rec_progress));
#define COLUMN(name, column_type) H5Tinsert(type, #name, offsetof(rec_progress, name), column_type)
  COLUMN(iteration, H5T_NATIVE_INT64);
  COLUMN(ffts, H5T_NATIVE_INT64);
  COLUMN(chi2, H5T_NATIVE_DOUBLE);
  COLUMN(gap, H5T_NATIVE_DOUBLE);
  COLUMN(estimated_error, H5T_NATIVE_DOUBLE);
#undef COLUMN
  return type;
}

hid_t history_create(struct output *output) {
  const hid_t type = row_type();
  H5Tpack(type);
  const hid_t space = H5Screate_simple(1, &(hsize_t){0}, &(hsize_t){H5S_UNLIMITED});
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, 1, &(hsize_t){ROWS_IN_A_CHUNK});
  const hid_t history = output_check(
      output, H5Dcreate2(output->file, "history", type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  H5Pclose(creation);
  H5Sclose(space);
  H5Tclose(type);
  return history;
}

rec_status history_append(struct output *output, hid_t history, const rec_progress *progress) {
  const hsize_t rows = (hsize_t)progress->iteration;
  output_check(output, H5Dset_extent(history, &rows));
  const hid_t type = row_type();
  const hid_t in_memory = H5Screate(H5S_SCALAR);
  const hid_t in_file = H5Dget_space(history);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &(hsize_t){rows - 1}, NULL, &(hsize_t){1}, NULL);
  output_check(output, H5Dwrite(history, type, in_memory, in_file, hdf5_small_buffers(), progress));
  H5Sclose(in_file);
  H5Sclose(in_memory);
  H5Tclose(type);
  return output_status(output);
}
