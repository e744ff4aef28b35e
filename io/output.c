#include "io/output.h"

#include "base/temporary.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { BLOCKS_WORTH_A_WRITE_BACK = 4 };

void output_fail(struct output *output, const char *reason) {
  if (!output->failure.text[0]) {
    append(output->failure.text, sizeof output->failure.text, "%s", *reason ? reason : "I/O error");
  }
}

hid_t output_check(struct output *output, hid_t result) {
  if (result < 0) {
    output_fail(output, hdf5_reason().text);
  }
  return result;
}

rec_status output_status(const struct output *output) {
  if (!output->failure.text[0]) {
    return REC_OK;
  }
  if (output->temporary[0] && access(output->temporary, F_OK) != 0 && errno == ENOENT) {
    return FAIL(REC_SYSTEM_FAILURE, "cannot write %s: %s", output->name, TEMPORARY_REMOVED);
  }
  return FAIL(
      REC_SYSTEM_FAILURE,
      "cannot write %s: %s; make room, or choose another --output (any earlier file of that "
      "name is untouched)",
      output->name, output->failure.text);
}

/* Writes through a symbolic link, and keeps the permissions of a file that it replaces. */
rec_status output_reserve(struct output *output, const char *name) {
  output->name = name;
  struct stat earlier;
  const bool exists = stat(output->name, &earlier) == 0;
  if (exists && !S_ISREG(earlier.st_mode)) {
    return BAD_INPUT("%s is a folder or a device; give --output a file name", output->name);
  }
  if (!exists || !realpath(output->name, output->path)) {
    snprintf(output->path, sizeof output->path, "%s", output->name);
  }
  const int descriptor = temporary_create(output->path, output->checkpoint, output->temporary);
  if (descriptor < 0) {
    const bool wrong_path = errno == ENOENT || errno == ENOTDIR || errno == ENAMETOOLONG;
    return FAIL(wrong_path ? REC_BAD_INPUT : REC_SYSTEM_FAILURE,
                "cannot write %s: %s; give an --output in a folder that you can write to",
                output->name, strerror(errno));
  }
  if (exists) {
    fchmod(descriptor, (earlier.st_mode & 0777) | S_IRUSR | S_IWUSR);
  }
  close(descriptor);
  return REC_OK;
}

rec_status output_create(struct output *output, const char *name) {
  TRY(output_reserve(output, name));
  output->file =
      output_check(output, H5Fcreate(output->temporary, H5F_ACC_TRUNC, H5P_DEFAULT, H5P_DEFAULT));
  return output_status(output);
}

/* Buffered writes can fail as late as a close, so each is checked. */
void output_close(struct output *output) {
  const unsigned kinds = H5F_OBJ_DATASET | H5F_OBJ_GROUP | H5F_OBJ_LOCAL;
  hid_t object = 0;
  while (output->file > 0 && H5Fget_obj_ids(output->file, kinds, 1, &object) > 0) {
    if (output_check(output, H5Oclose(object)) < 0) {
      output->file = 0; /* HDF5 cannot recover; the process is about to end */
    }
  }
  if (output->file > 0) {
    output_check(output, H5Fclose(output->file));
  }
  output->file = 0;
}

rec_status output_commit(struct output *output) {
  output_close(output);
  TRY(output_status(output));
  const int descriptor = open(output->temporary, O_WRONLY | O_CLOEXEC);
  if (descriptor < 0 || fsync(descriptor) != 0 || rename(output->temporary, output->path) != 0) {
    output_fail(output, strerror(errno));
  } else {
    output->temporary[0] = '\0';
  }
  if (descriptor >= 0) {
    close(descriptor);
  }
  return output_status(output);
}

void output_discard(struct output *output) {
  if (!output->is_shared) {
    output_close(output);
  }
  if (output->temporary[0]) {
    unlink(output->temporary);
  }
  output->temporary[0] = '\0';
}

struct phrase numbered_name(const char *name, int index) {
  struct phrase phrase = {""};
  append(phrase.text, sizeof phrase.text, index > 0 ? "%s_%d" : "%s", name, index + 1);
  return phrase;
}

hid_t output_group(struct output *output, const char *name) {
  return output_check(output,
                      H5Gcreate2(output->file, name, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
}

hid_t output_dataset(struct output *output, const char *name, hid_t type, int ndim,
                     const int64_t *shape) {
  const hid_t space = H5Screate_simple(ndim, (const hsize_t *)shape, NULL);
  const hid_t dataset = output_check(
      output, H5Dcreate2(output->file, name, type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT));
  H5Sclose(space);
  return dataset;
}

hid_t output_stack(struct output *output, const char *name, hid_t type, int ndim,
                   const int64_t *shape, int64_t most) {
  hsize_t sides[MOST_AXES] = {(hsize_t)most};
  hsize_t chunk[MOST_AXES] = {1};
  int64_t cells = 1;
  for (int i = ndim - 1; i >= 0; i--) {
    cells *= shape[i];
    sides[i + 1] = (hsize_t)shape[i];
    chunk[i + 1] = cells <= 1 << 27 ? sides[i + 1] : 1; /* a chunk must stay under 4 GiB */
  }
  const hid_t space = H5Screate_simple(ndim + 1, sides, NULL);
  const hid_t creation = H5Pcreate(H5P_DATASET_CREATE);
  H5Pset_chunk(creation, ndim + 1, chunk);
  H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER);
  const hid_t dataset = output_check(
      output, H5Dcreate2(output->file, name, type, space, H5P_DEFAULT, creation, H5P_DEFAULT));
  H5Pclose(creation);
  H5Sclose(space);
  return dataset;
}

hid_t output_table(struct output *output, const char *name, int count, const char *const *names,
                   int64_t rows) {
  const hid_t row = H5Tcreate(H5T_COMPOUND, sizeof(double) * (size_t)count);
  for (int i = 0; i < count; i++) {
    H5Tinsert(row, names[i], sizeof(double) * (size_t)i, H5T_NATIVE_DOUBLE);
  }
  const hid_t dataset = output_dataset(output, name, row, 1, &rows);
  H5Tclose(row);
  return dataset;
}

void output_column(struct output *output, hid_t table, const char *name, int64_t first,
                   int64_t rows, const double *values) {
  const hsize_t count = (hsize_t)rows;
  const hid_t column = H5Tcreate(H5T_COMPOUND, sizeof(double));
  const hid_t in_memory = H5Screate_simple(1, &count, NULL);
  const hid_t in_file = H5Dget_space(table);
  H5Tinsert(column, name, 0, H5T_NATIVE_DOUBLE);
  H5Sselect_hyperslab(in_file, H5S_SELECT_SET, &(hsize_t){(hsize_t)first}, NULL, &count, NULL);
  output_check(output, H5Dwrite(table, column, in_memory, in_file, hdf5_small_buffers(), values));
  H5Sclose(in_file);
  H5Sclose(in_memory);
  H5Tclose(column);
}

void output_columns(struct output *output, const char *name, int count, const char *const *names,
                    const double *const *columns, int64_t rows) {
  const hid_t table = output_table(output, name, count, names, rows);
  for (int i = 0; i < count; i++) {
    output_column(output, table, names[i], 0, rows, columns[i]);
  }
}

/* Lets the disk work while the rest is written, so that the commit's sync finds little to do. It is
 * only a hint: a failure is still reported there. */
static void start_write_back(struct output *output) {
  if (!output->is_final || output->is_shared || ++output->blocks % BLOCKS_WORTH_A_WRITE_BACK != 0) {
    return;
  }
  const int descriptor = open(output->temporary, O_WRONLY | O_CLOEXEC);
  if (descriptor >= 0) {
    (void)sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
    close(descriptor);
  }
}

rec_status output_block(struct output *output, hid_t dataset, const int64_t *start,
                        const int64_t *count, const double *values) {
  TRY(output_status(output));
  if (transfer_block(dataset, start, count, NULL, values) != REC_OK) {
    output_fail(output, rec_error());
  }
  start_write_back(output);
  return output_status(output);
}

static void write_attribute(struct output *output, hid_t object, const char *name, hid_t type,
                            const void *values, int count) {
  const hid_t space = H5Screate_simple(count > 1, &(hsize_t){(hsize_t)count}, NULL);
  const hid_t attribute =
      output_check(output, H5Acreate2(object, name, type, space, H5P_DEFAULT, H5P_DEFAULT));
  if (attribute >= 0) {
    output_check(output, H5Awrite(attribute, type, values));
    output_check(output, H5Aclose(attribute));
  }
  H5Sclose(space);
}

void output_numbers(struct output *output, hid_t object, const char *name, const double *numbers,
                    int count) {
  write_attribute(output, object, name, H5T_NATIVE_DOUBLE, numbers, count);
}

void output_integer(struct output *output, hid_t object, const char *name, int64_t integer) {
  write_attribute(output, object, name, H5T_NATIVE_INT64, &integer, 1);
}

void output_text(struct output *output, hid_t object, const char *name, const char *text) {
  const hid_t type = H5Tcopy(H5T_C_S1);
  H5Tset_size(type, H5T_VARIABLE);
  H5Tset_cset(type, H5T_CSET_UTF8);
  write_attribute(output, object, name, type, (const void *)&text, 1);
  H5Tclose(type);
}
